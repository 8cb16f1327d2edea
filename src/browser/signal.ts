/** The change signal: judges what was seen after an action, and remembers what that taught. */
import { changesBetween, isAnotherPage } from "../page/compare.ts";
import { briefChanges, effectOf, type Happening, noticesOf, stateAfter } from "../page/effect.ts";
import type { Evidence } from "../page/evidence.ts";
import { createNotes } from "../page/notes.ts";
import { createRefs } from "../page/refs.ts";
import type { Snapshot } from "../page/snapshot.ts";
import type { Effect } from "../trace/events.ts";
import type { Memory, Sighting } from "./capture/capture.ts";
import type { Secrets } from "./secrets.ts";
import { type Scene, settle } from "./settle.ts";

export type Signal = {
  memory: Memory;
  /** Lets the page settle, and says what has happened to it since `before`. */
  follow(before: Snapshot, scene: Scene, happenings: () => Happening[], gesture?: Evidence["gesture"]): Promise<Effect>;
  /** `samples` were taken since `before`, and the last is the page as it is now. */
  judge(before: Snapshot, samples: Sighting[], happenings: Happening[], gesture?: Evidence["gesture"]): Effect;
  /** Adds to a snapshot what actions have shown about the page. */
  annotate(snapshot: Snapshot): Snapshot;
};

export function createSignal(secrets: Secrets): Signal {
  const notes = createNotes();
  let notices: string[] = [];
  let state: number | undefined;

  const judge: Signal["judge"] = (before, samples, events, gesture) => {
    const { snapshot: after = before, evidence, complaints = [] } = samples.at(-1) ?? {};
    // The last word on causes stands, but each sample has its own on what its edits did.
    const restyles = new Map(samples.flatMap((sample) => [...sample.evidence.restyles]));
    const changesIn = (snapshot: Snapshot) =>
      evidence ? changesBetween(before, snapshot, { ...evidence, restyles, gesture }) : [];
    const lasting = changesIn(after);
    const earlier = isAnotherPage(before, after) ? [] : samples.slice(0, -1).map(({ snapshot }) => snapshot);
    // A page that is being loaded again is empty for a moment, and that is no message.
    const onTheWay = earlier.filter(({ root }) => root.ref === before.root.ref).flatMap(changesIn);
    const happenings = [...events, ...[...new Set(complaints)].map((text) => ({ what: "validation", text }))];
    const outcome = { lasting, brief: briefChanges(onTheWay, lasting), happenings };
    notes.learn(lasting);
    const pages = [after, before, ...earlier];
    notices = noticesOf(outcome, pages);
    state = stateAfter(state, before, after, lasting);
    return { ...effectOf(outcome, pages), state: state.toString(16) };
  };

  return {
    memory: { refs: createRefs(), secrets, passwordFields: new Set() },
    judge,
    async follow(before, scene, takeHappenings, gesture) {
      const happenings: Happening[] = [];
      const samples = await settle(scene, ({ snapshot, evidence }) => {
        happenings.push(...takeHappenings());
        return happenings.length > 0 || changesBetween(before, snapshot, { ...evidence, gesture }).length > 0;
      });
      return judge(before, samples, [...happenings, ...takeHappenings()], gesture);
    },
    annotate(snapshot) {
      notes.annotate(snapshot);
      return notices.length > 0 ? { ...snapshot, notices } : snapshot;
    },
  };
}
