/** Opens a trace in our own format. Every other format is converted to it first. */

import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { describeEnding } from "../analysis/ending.ts";
import type { Rule } from "../analysis/rule.ts";
import { blobPath, readBlob } from "../trace/blobs.ts";
import type { Database, Index } from "../trace/database.ts";
import { UserError } from "../trace/errors.ts";
import { FORMAT_VERSION, type RunEvent, type Turn } from "../trace/events.ts";
import { catchUp, type TraceState, traceFile } from "../trace/indexer.ts";
import { readEvents } from "../trace/reader.ts";
import { counted } from "../trace/text.ts";
import { createTurnReader } from "../trace/turns.ts";
import { createDiagnosis, partOfRow } from "./diagnosis.ts";
import { digestOf, replaysOf } from "./replays.ts";
import type { Run } from "./run.ts";
import { statusOf, summarise } from "./run.ts";
import { searchTrace } from "./search.ts";

export type Origin = {
  id: string;
  /** The file that the user knows the run by. */
  path: string;
  /** Our own JSONL file: `path`, or its conversion. */
  trace: string;
  warnings?: string[];
  /** That file holds other runs too. */
  isOneOfSeveral?: boolean;
};

export type Progress = (done: number, total: number) => void;

export type ReadOptions = {
  onProgress?: Progress;
  /** A user's own, to run beside the built-in ones. */
  rules?: Rule[];
};

export function openTrace(index: Index, origin: Origin, { onProgress, rules }: ReadOptions = {}): Run {
  const { id, path, trace, warnings = [] } = origin;
  const file = traceFile(index.dir, trace);
  let diagnosis = createDiagnosis(file, rules);
  let reader = createTurnReader(file);
  let indexedIn: Database | undefined;
  let state: TraceState;

  function update(db: Database, progress?: Progress): void {
    state = catchUp(db, file, (line, size) => {
      diagnosis.see(line);
      progress?.(line.offset, size);
    });
    indexedIn = db;
  }

  /** The index may have been replaced by an empty one since the last use. */
  function query<T>(work: (db: Database) => T): T {
    return index.use((db) => {
      if (db !== indexedIn) update(db);
      return work(db);
    });
  }

  index.use((db) => update(db, onProgress));
  let status = query(() => statusOf(state));

  function refresh(): boolean {
    if (!existsSync(trace)) return false;
    const before = { ...state, status };
    index.use((db) => update(db));
    if (state.generation !== before.generation)
      [diagnosis, reader] = [createDiagnosis(file, rules), createTurnReader(file)];
    status = statusOf(state);
    return state.size !== before.size || state.modified !== before.modified || status !== before.status;
  }

  function turn(number: number): Turn {
    if (!(number >= 1 && number <= state.turns)) {
      const cure = state.turns > 0 ? `Give a turn from 1 to ${state.turns}.` : undefined;
      throw new UserError(`There is no turn ${number}: ${id} has ${counted(state.turns, "turn")}.`, cure);
    }
    return query((db) => reader.turn(db, number)) ?? lostTurn(number);
  }

  const events = () => readEvents(trace, state.bytes);
  const findings = () => query((db) => diagnosis.part(db, state, "findings"));

  return {
    id,
    path,
    get header() {
      return state.header ?? lostHeader(id);
    },
    get end() {
      return state.end;
    },
    get turnCount() {
      return state.turns;
    },
    get status() {
      return status;
    },
    get warnings() {
      const isTorn = state.bytes < state.size && status !== "running";
      const torn = isTorn ? [`Skipped line ${state.lines + 1}: it is cut short.`] : [];
      return [...warnings, ...state.warnings, ...torn];
    },
    turn,
    refresh,
    findings,
    summary: () => summarise(id, path, state, findings()),
    ending: () =>
      describeEnding(
        status,
        state.end,
        query((db) => diagnosis.part(db, state, "closing")),
      ),
    identical: () => query((db) => diagnosis.part(db, state, "identical")),
    map: () => query((db) => diagnosis.part(db, state, "map")),
    row: (number) =>
      number >= 1 && number <= state.turns
        ? query((db) => diagnosis.part(db, state, partOfRow(number))).find((row) => row.turn === number)
        : undefined,
    next: (number) => query((db) => reader.next(db, number)),
    requestBody: (number) => query((db) => reader.requestBody(db, number)),
    replays: () => (state.header?.source === "replay" && state.end ? [state.end] : replaysOf(index, origin, events)),
    events,
    digest: () => digestOf(events()),
    search: (text) => searchTrace(trace, state.bytes, text),
    blob: (name) => readBlob(dirname(trace), name),
    blobPath: (name) => blobPath(dirname(trace), name),
  };
}

function lostHeader(id: string): RunEvent {
  const fidelityNote = "the first line of the trace is missing";
  return { type: "run", version: FORMAT_VERSION, id, source: "import", fidelity: "partial", fidelityNote };
}

/** Stands in for a damaged line, so that the turns around it can still be paged through. */
function lostTurn(turn: number): Turn {
  const error = { kind: "unreadable", message: "This turn's line in the trace is damaged or missing." };
  return { turn, previous: turn > 1 ? turn - 1 : null, input: { messages: [] }, error };
}
