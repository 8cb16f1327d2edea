/** A browser for an agent to look at and act in. */
import { statSync } from "node:fs";
import type { Action } from "../page/actions.ts";
import type { Happening } from "../page/effect.ts";
import type { Snapshot } from "../page/snapshot.ts";
import { quoted } from "../page/tree.ts";
import { UserError } from "../trace/errors.ts";
import type { Effect } from "../trace/events.ts";
import { BrowserGone, ignore, reasonOf, Unresponsive, within } from "./errors.ts";
import { blankSighting, LOAD_PATIENCE_MS } from "./eye.ts";
import { createFence, enforce, startUrlOf } from "./fence.ts";
import { type LaunchOptions, launch } from "./launch.ts";
import { prepare } from "./moves.ts";
import { PROBE_SCRIPT } from "./probe/script.ts";
import { screencast, screenshot } from "./screen.ts";
import { createSecrets } from "./secrets.ts";
import { settle } from "./settle.ts";
import { createSignal } from "./signal.ts";
import type { Stage } from "./stage.ts";
import { openTabs } from "./tabs.ts";

export { BrowserGone };

export type BrowserOptions = LaunchOptions & {
  /** A URL, or the path of a file. */
  url: string;
  /** When given, the only hosts whose pages may be opened. */
  allowHosts?: string[];
  /** The only files that may be uploaded. */
  uploads?: string[];
  /** Values by name, which are typed for `{{NAME}}` and never read back. */
  secrets?: Record<string, string>;
  downloadDir?: string;
  /** Told each value that is read from a password field, before anything that could hold it is returned. */
  onSecret?(value: string): void;
};

/** `text` says what was done. What came of it is in `effect` alone, so that an agent can be run without it. */
export type ActResult = { text: string; isError: boolean; effect: Effect };

/** Only `BrowserGone` is ever thrown: trouble with a page is a result. */
export type Session = {
  snapshot(): Promise<Snapshot>;
  screenshot(): Promise<Buffer | undefined>;
  act(action: Action): Promise<ActResult>;
  /** Subscribes to JPEG frames, until the returned function is called. */
  onFrame(listener: (jpeg: Buffer) => void): () => void;
  close(): Promise<void>;
};

export async function openBrowser(options: BrowserOptions): Promise<Session> {
  const url = startUrlOf(options.url);
  const fence = createFence(url, options.allowHosts);
  const objection = fence(url);
  if (objection) throw new UserError(`${url} cannot be opened: ${objection}.`, "Add its host with --allow-host.");
  const { uploads = [] } = options;
  const missing = uploads.find((path) => !statSync(path, { throwIfNoEntry: false })?.isFile());
  if (missing) throw new UserError(`There is no file ${missing} to upload.`, "Check the path.");

  const secrets = createSecrets(options.secrets, options.onSecret);
  const signal = createSignal(secrets);
  const { browser, context } = await launch(options);
  const viewers = new Set<(jpeg: Buffer) => void>();
  const refusals: string[] = [];
  let stopCasting: (() => void) | undefined;
  let seen = blankSighting(url).snapshot;

  // In a browser that the user lent us, their other tabs are left alone.
  if (!options.cdp) await context.addInitScript(PROBE_SCRIPT);
  const tabs = await openTabs(context, signal.memory, { downloadDir: options.downloadDir, onSwitch: cast });

  const show = (jpeg: Buffer) => {
    for (const viewer of viewers) viewer(jpeg);
  };

  /** Frames cannot be masked, so once there is a secret the viewers get screenshots instead. */
  function cast(eye = tabs.eye()): void {
    stopCasting?.();
    stopCasting = viewers.size > 0 ? screencast(eye, (jpeg) => secrets.isEmpty() && show(jpeg)) : undefined;
  }

  async function close(): Promise<void> {
    if (options.cdp) await within(5000, Promise.all(tabs.all().map(({ page }) => page.close()))).catch(ignore);
    await browser.close();
  }

  /** Gets a usable tab back after a failure, and says what went wrong. */
  async function recover(error: unknown): Promise<string> {
    const eye = tabs.eye();
    const isHung = error instanceof Unresponsive;
    const hasCrashed = tabs.hasCrashed(eye) || /crashed/i.test(reasonOf(error));
    if (!browser.isConnected()) throw new BrowserGone();
    if (!isHung && !hasCrashed && !eye.page.isClosed()) return reasonOf(error);
    if (isHung && !hasCrashed) {
      const stop = async () => {
        await Promise.all([eye.main.cdp.send("Page.stopLoading"), eye.main.cdp.send("Runtime.terminateExecution")]);
        await eye.status();
      };
      const isFreed = await within(3000, stop()).then(() => true, ignore);
      if (isFreed) return `${reasonOf(error)} What it was doing has been stopped.`;
    }
    const address = eye.page.url();
    await tabs.replace(eye).catch(() => Promise.reject(new BrowserGone()));
    const what = hasCrashed ? "crashed" : isHung ? "stopped responding" : "was closed";
    return `The tab with ${quoted(address, 200)} ${what}, and a blank one has taken its place.`;
  }

  async function snapshot(): Promise<Snapshot> {
    try {
      seen = signal.annotate((await tabs.look()).snapshot);
    } catch (error) {
      const notice = secrets.conceal(await recover(error));
      seen = { ...((await tabs.look().catch(ignore))?.snapshot ?? seen), notices: [notice] };
    }
    return seen;
  }

  async function perform(action: Action, stage: Stage, takeHappenings: () => Happening[]) {
    const eye = tabs.eye();
    if (eye.dialog() && action.name !== "dialog") throw new Error("A dialog blocks the page. Answer it first.");
    // A wait is for whatever has come since the model last looked, not only for what comes during it.
    const isWait = action.name === "wait";
    await eye.begin(isWait ? Number.POSITIVE_INFINITY : 0);
    stage.before = await tabs.look();
    const move = await eye.unlessBlocked(prepare(stage, action));
    if (!move) throw new Error("A dialog opened first, and blocks the page.");
    await eye.open();
    await (isWait || action.name === "dialog" ? move.run() : eye.unlessBlocked(move.run()));
    const effect = await signal.follow(isWait ? seen : stage.before.snapshot, tabs, takeHappenings, move.gesture);
    return { text: move.text, effect };
  }

  async function act(action: Action): Promise<ActResult> {
    const happenings: Happening[] = [];
    const takeHappenings = () => {
      const fresh = tabs.takeHappenings();
      happenings.push(...fresh);
      return fresh;
    };
    const stage: Stage = {
      page: tabs.eye().page,
      before: { ...blankSighting(url), snapshot: seen },
      tabs,
      fence,
      secrets,
      uploads,
      async lookAgain() {
        await settle(tabs, () => true);
        await tabs.eye().begin();
        stage.before = await tabs.look();
      },
    };
    refusals.length = 0;
    tabs.expectNothing();
    const outcome = await perform(action, stage, takeHappenings).then(
      (done) => ({ ...done, isError: refusals.length > 0 }),
      async (error) => {
        const text = await recover(error);
        const now = await tabs.look().catch(ignore);
        return { text, isError: true, effect: signal.judge(stage.before.snapshot, now ? [now] : [], takeHappenings()) };
      },
    );
    const dialog = outcome.isError ? undefined : tabs.eye().dialog();
    const remarks = [
      ...new Set(refusals),
      ...happenings.map(
        ({ what, text }) => `There was ${what === "alert" ? "an" : "a"} ${what}: ${quoted(text, 200)}.`,
      ),
      ...(dialog ? [`A ${dialog.type} dialog is open: ${quoted(dialog.message, 200)}.`] : []),
    ];
    return { ...outcome, text: secrets.conceal([outcome.text, ...remarks].join(" ")) };
  }

  function onBlocked(blocked: string, frameId: string): void {
    // A frame that a page loads for itself, such as an advertisement, is kept out without a word.
    const isTab = frameId === tabs.eye().main.frameId || tabs.isExpecting();
    if (isTab) refusals.push(`${quoted(blocked, 200)} was blocked: ${fence(blocked)}.`);
    tabs.expectNothing();
  }

  async function arrive(): Promise<void> {
    if (options.allowHosts?.length || url.startsWith("file:")) await enforce(browser, fence, onBlocked);
    await tabs
      .eye()
      .page.goto(url, { waitUntil: "commit", timeout: LOAD_PATIENCE_MS })
      .catch((error) => {
        const reason = refusals[0] ?? reasonOf(error).replace(/ at \S+$/, "");
        const cure = refusals[0]
          ? "Add that host with --allow-host."
          : "Check the address, and that its server is running.";
        throw new UserError(`${url} did not load: ${reason}`, cure);
      });
    await settle(tabs, () => true).catch(recover);
  }

  await arrive().catch(async (error) => {
    await close();
    throw error;
  });
  return {
    snapshot,
    act,
    close,
    async screenshot() {
      const jpeg = await screenshot(tabs.eye(), secrets).catch(ignore);
      if (jpeg && !secrets.isEmpty()) show(jpeg);
      return jpeg;
    },
    onFrame(listener) {
      viewers.add(listener);
      cast();
      return () => {
        viewers.delete(listener);
        cast();
      };
    },
  };
}
