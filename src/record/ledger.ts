/** Writes captured calls into one run, each tied to the turn that it continues. */

import { joinEffects } from "../page/effect.ts";
import type { Effect } from "../trace/events.ts";
import type { RunWriter } from "../trace/writer.ts";
import type { Capture, Scene } from "./capture.ts";
import { createServerHistory } from "./server-history.ts";
import { readCall } from "./turn.ts";

/** Its functions throw when the run cannot be written. */
export type Ledger = {
  readonly writer: RunWriter;
  readonly turns: number;
  add(capture: Capture): void;
  /** Of the latest turn's action. */
  addEffect(effect: Effect): void;
};

export function createLedger(writer: RunWriter, warn: (text: string) => void): Ledger {
  const serverHistory = createServerHistory();
  const effects = createEffects();
  let turns = 0;

  function addEffect(effect: Effect | undefined, turn = turns): void {
    if (!effect || turn === 0) return;
    writer.append({ type: "outcome", turn, timestamp: new Date().toISOString(), results: [], effect });
  }

  function add(capture: Capture): void {
    const { request, scene } = capture;
    for (const secret of [...request.secrets, ...(scene?.secrets ?? [])]) writer.addSecret(secret);
    const { draft: asSent, link, unreadable } = readCall(capture);
    const draft = link ? serverHistory.restore(asSent, link) : asSent;

    if (scene?.look) {
      const previous = draft.previous ?? writer.predecessorOf(draft.input);
      if (previous !== null) addEffect(effects.since(previous, scene.look), previous);
    }
    turns = writer.append({ ...draft, world: scene?.world }).turn;
    if (scene?.look) effects.remember(turns, scene.look);
    if (link) serverHistory.remember(draft, link, turns);

    if (unreadable) warn(`Turn ${turns}: the ${unreadable} could not be decoded. Its raw bytes are in the trace.`);
    if (link?.previous && draft === asSent) {
      warn(`Turn ${turns} continues a response that is not in this recording, so its input lacks that history.`);
    }
  }

  return {
    writer,
    get turns() {
      return turns;
    },
    add,
    addEffect,
  };
}

type Look = NonNullable<Scene["look"]>;

/** Works out what a turn's action did, from the looks at the browser between that turn and the one that continues it. */
type Effects = {
  remember(turn: number, look: Look): void;
  /** Undefined when too little was seen to say. */
  since(turn: number, look: Look): Effect | undefined;
};

function createEffects(): Effects {
  const lookOfTurn = new Map<number, number>();
  const effectAtLook = new Map<number, Effect | undefined>();
  return {
    remember(turn, { number, effect }) {
      lookOfTurn.set(turn, number);
      effectAtLook.set(number, effect);
    },
    since(turn, { number, effect }) {
      const first = lookOfTurn.get(turn);
      if (first === undefined || first >= number) return undefined;
      // A side call in between has a look of its own, which may be the one that saw the change.
      const between = Array.from({ length: number - first - 1 }, (_, step) => effectAtLook.get(first + 1 + step));
      return joinEffects([...between, effect]);
    },
  };
}
