/** One action from start to finish: get ready, look, do it, watch it settle, and say what was done. */
import type { PageAction } from "../../page/actions.ts";
import type { Happening } from "../../page/effect.ts";
import { whyUnchanged } from "../../page/reasons.ts";
import type { Snapshot } from "../../page/snapshot.ts";
import { quoted } from "../../page/tree.ts";
import type { Effect } from "../../trace/events.ts";
import { ignore } from "../errors.ts";
import { settle } from "../settle.ts";
import type { Signal } from "../signal.ts";
import { type Gesture, prepareGesture } from "./gestures.ts";
import { prepare } from "./moves.ts";
import type { Stage } from "./stage.ts";

/** `text` says what was done. What came of it is in `effect` alone, so that an agent can be run without it. */
export type ActResult = { text: string; isError: boolean; effect: Effect };

export type Setting = Pick<Stage, "tabs" | "fence" | "secrets" | "uploads"> & {
  signal: Signal;
  recover(error: unknown): Promise<string>;
};

/** `seen` is the page as the model last saw it. */
export async function act(setting: Setting, action: PageAction | Gesture, seen: Snapshot): Promise<ActResult> {
  const { tabs, signal, secrets } = setting;
  const happenings: Happening[] = [];
  let baseline = seen;

  function takeHappenings(): Happening[] {
    const fresh = tabs.takeHappenings();
    happenings.push(...fresh);
    return fresh;
  }

  async function perform() {
    const watched = tabs.watched();
    if (watched.dialog() && action.name !== "dialog") throw new Error("A dialog blocks the page. Answer it first.");
    // A wait is for whatever has come since the model last looked, not only for what comes during it.
    const isWait = action.name === "wait";
    async function lookAfresh() {
      await watched.begin(isWait);
      const sighting = await tabs.look({ withEvidence: false });
      if (!isWait) baseline = sighting.snapshot;
      return sighting;
    }
    const stage: Stage = {
      ...setting,
      page: watched.page,
      before: await lookAfresh(),
      async lookAgain() {
        await settle(tabs, () => true);
        stage.before = await lookAfresh();
      },
    };
    const move = await watched.unlessBlocked("args" in action ? prepare(stage, action) : prepareGesture(stage, action));
    if (!move) throw new Error("A dialog opened first, and blocks the page.");
    await watched.open();
    await (isWait || action.name === "dialog" ? move.run() : watched.unlessBlocked(move.run())).catch((error) => {
      // A pop-up may close itself before the click on it has been acknowledged.
      if (tabs.watched() === watched) throw error;
    });
    const effect = await signal.follow(baseline, tabs, takeHappenings, move.gesture);
    const reason = effect.changed || !("args" in action) ? undefined : whyUnchanged(action, baseline);
    return { text: move.text, isError: false, effect: reason ? { ...effect, reason } : effect };
  }

  async function fail(error: unknown): Promise<ActResult> {
    const text = await setting.recover(error);
    const now = await tabs.look().catch(ignore);
    return { text, isError: true, effect: signal.judge(baseline, now ? [now] : [], takeHappenings()) };
  }

  tabs.takeRefusals();
  const { text, isError, effect } = await perform().catch(fail);
  const refusals = tabs.takeRefusals();
  const dialog = isError ? undefined : tabs.watched().dialog();
  const remarks = [
    ...refusals,
    ...happenings.map(({ what, text }) => `There was ${what === "alert" ? "an" : "a"} ${what}: ${quoted(text, 200)}.`),
    ...(dialog ? [`A ${dialog.type} dialog is open: ${quoted(dialog.message, 200)}.`] : []),
  ];
  return { text: secrets.conceal([text, ...remarks].join(" ")), isError: isError || refusals.length > 0, effect };
}
