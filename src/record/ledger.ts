/** Writes captured calls into one run, each tied to the turn that it continues. */

import { dirname } from "node:path";
import { joinEffects } from "../page/effect.ts";
import { openIndex } from "../trace/database.ts";
import type { Effect, Turn } from "../trace/events.ts";
import { catchUp, traceFile } from "../trace/indexer.ts";
import { createRedactor, keysIn } from "../trace/redact.ts";
import { createTurnReader } from "../trace/turns.ts";
import type { RunWriter } from "../trace/writer.ts";
import type { Capture, Scene } from "./capture.ts";
import { createServerHistory } from "./server-history.ts";
import { createSynopsis, type Synopsis } from "./synopsis.ts";
import { readCall } from "./turn.ts";

/** Its functions throw when the run cannot be written. */
export type Ledger = {
  readonly writer: RunWriter;
  readonly turns: number;
  readonly synopsis: Synopsis;
  add(capture: Capture): void;
  /** Of the latest turn's action. */
  addEffect(effect: Effect): void;
};

export function createLedger(writer: RunWriter, warn: (text: string) => void): Ledger {
  const serverHistory = createServerHistory((turn) => readBack(writer, turn));
  const synopsis = createSynopsis();
  const effects = createEffects();
  const secrets = new Set(keysIn(process.env));
  let redact = createRedactor(secrets);
  let turns = 0;

  function addSecret(secret: string): void {
    if (secrets.has(secret)) return;
    writer.addSecret(secret);
    redact = createRedactor(secrets.add(secret));
  }

  function addEffect(effect: Effect | undefined, turn = turns): void {
    if (!effect || turn === 0) return;
    writer.append({ type: "outcome", turn, timestamp: new Date().toISOString(), results: [], effect });
  }

  function add(capture: Capture): void {
    const { request, scene } = capture;
    for (const secret of [...request.secrets, ...(scene?.secrets ?? [])]) addSecret(secret);
    const { draft: asSent, link, unreadable, lacksItems } = readCall(capture, redact, serverHistory);
    const draft = link ? serverHistory.restore(asSent, link) : asSent;

    if (scene?.look) {
      const previous = draft.previous ?? writer.predecessorOf(draft.input);
      if (previous !== null) addEffect(effects.since(previous, scene.look), previous);
    }
    turns = writer.append({ ...draft, world: scene?.world }).turn;
    if (scene?.look) effects.remember(turns, scene.look);
    synopsis.add(draft);
    if (link) serverHistory.remember(draft, link, turns);

    if (unreadable) warn(`Turn ${turns}: the ${unreadable} could not be decoded. Its raw bytes are in the trace.`);
    if (lacksItems || (link?.previous && draft === asSent)) {
      warn(`Turn ${turns} continues a response that is not in this recording, so its input lacks that history.`);
    }
  }

  return {
    writer,
    synopsis,
    get turns() {
      return turns;
    },
    add,
    addEffect,
  };
}

function readBack({ path }: RunWriter, turn: number): Turn | undefined {
  const dir = dirname(dirname(path));
  const [index, file] = [openIndex(dir), traceFile(dir, path)];
  try {
    return index.use((db) => {
      catchUp(db, file);
      return createTurnReader(file).turn(db, turn);
    });
  } finally {
    index.close();
  }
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
