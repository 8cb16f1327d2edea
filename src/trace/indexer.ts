/** Brings the index up to date with a trace file. Writers and readers both call it, so there is one way in. */
import { fstatSync, type Stats, statSync } from "node:fs";
import { basename, dirname, isAbsolute, relative } from "node:path";
import { sourcesOf } from "./copies.ts";
import { type Database, fromCached, toCached } from "./database.ts";
import { type EndEvent, previousOf, type RunEvent, TRACE_FILE, type TraceEvent, type TurnEvent } from "./events.ts";
import { hashOf } from "./hash.ts";
import { isRange, lastNumber } from "./input.ts";
import { readLines, readSpan, type Span, type TraceLine, withFile } from "./reader.ts";

/** A trace file, and the key of its rows. */
export type TraceFile = { key: string; path: string };

/** What the first `bytes` of a trace add up to. */
export type TraceState = {
  header?: RunEvent;
  end?: EndEvent;
  turns: number;
  toolCalls: number;
  messages: number;
  tokens?: number;
  /** The model of the first turn that names one. */
  model?: string;
  warnings: string[];
  lines: number;
  bytes: number;
  /** The hash of the last bytes read, which tells a file that grew from one that was replaced. */
  tail: string;
  size: number;
  modified: number;
  /** Goes up each time the file is found replaced. */
  generation: number;
};

const BATCH_ROWS = 2000;
const TAIL_BYTES = 512;
const MOST_WARNINGS = 100;

/** A run in the trace folder is keyed by its id, so that the folder can move. Any other file is keyed by its path. */
export function traceFile(dir: string, path: string): TraceFile {
  const folder = relative(dir, dirname(path));
  const isInside = basename(path) === TRACE_FILE && folder !== "" && !folder.startsWith("..") && !isAbsolute(folder);
  return { key: isInside ? folder : path, path };
}

export function isFresh(state: TraceState, { size, mtimeMs }: Stats): boolean {
  return state.size === size && state.modified === mtimeMs;
}

/** `onLine` sees each line that had to be read, so that a first reading can serve a second purpose. */
export function catchUp(db: Database, file: TraceFile, onLine?: (line: TraceLine, size: number) => void): TraceState {
  const row = db
    .sql<{ state: string; checksum: string }>("SELECT state, checksum FROM runs WHERE run = ?")
    .get(file.key);
  const known = row && fromCached<TraceState>(row.state, row.checksum);
  if (known && isFresh(known, statSync(file.path))) return known;

  return withFile(file.path, (fd) => {
    const { size, mtimeMs } = fstatSync(fd);
    const hasGrown = known && size > known.size && tailOf(fd, known.bytes) === known.tail;
    if (known && !hasGrown) db.transaction(() => forgetRun(db, file.key));
    const state = hasGrown ? known : emptyState((known?.generation ?? 0) + 1);

    // Rows depend only on the file, so two processes that catch up at once write the same ones.
    let writes: (() => void)[] = [];
    const commit = (upTo: number) =>
      db.transaction(() => {
        for (const write of writes) write();
        writes = [];
        saveState(db, file.key, Object.assign(state, { tail: tailOf(fd, state.bytes), size: upTo, modified: mtimeMs }));
      });

    for (const line of readLines(fd, state.bytes, size)) {
      if (advance(state, line) && line.event) writes.push(rowWriter(db, file.key, line.event, line));
      onLine?.(line, size);
      if (writes.length >= BATCH_ROWS) commit(state.bytes);
    }
    commit(size);
    return state;
  });
}

export function forgetRun(db: Database, key: string): void {
  for (const table of ["runs", "turns", "cache"]) db.sql(`DELETE FROM ${table} WHERE run = ?`).run(key);
}

function emptyState(generation: number): TraceState {
  const nothingRead = { lines: 0, bytes: 0, tail: "", size: 0, modified: 0 };
  return { turns: 0, toolCalls: 0, messages: 0, warnings: [], ...nothingRead, generation };
}

function tailOf(fd: number, end: number): string {
  const length = Math.min(end, TAIL_BYTES);
  return hashOf(readSpan(fd, { offset: end - length, length }));
}

/** Adds a line to the state, and says whether it counts. */
function advance(state: TraceState, { event, problem, offset, length }: TraceLine): boolean {
  state.lines++;
  state.bytes = offset + length;
  const isOutOfOrder = event?.type === "turn" && event.turn <= state.turns;
  const fault = isOutOfOrder ? `turn ${event.turn} comes after turn ${state.turns}` : problem;
  if (fault) {
    if (state.warnings.length < MOST_WARNINGS) state.warnings.push(`Skipped line ${state.lines}: ${fault}.`);
    return false;
  }
  if (event?.type === "run") state.header ??= event;
  if (event?.type === "end") state.end = event;
  if (event?.type === "turn") addTurn(state, event);
  return true;
}

function addTurn(state: TraceState, { turn, reply, usage, model, input }: TurnEvent): void {
  state.turns = turn;
  state.toolCalls += reply?.toolCalls.length ?? 0;
  state.model ??= model;
  // An interrupted run that is taken up again has not ended after all.
  state.end = undefined;
  state.messages = lastNumber(input) ?? state.messages;
  if (usage?.input !== undefined || usage?.output !== undefined) {
    state.tokens = (state.tokens ?? 0) + (usage.input ?? 0) + (usage.output ?? 0);
  }
}

function saveState(db: Database, key: string, state: TraceState): void {
  const { header, end, model, turns, toolCalls, tokens } = state;
  db.sql("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)").run(
    [key, header?.source, header?.task, model ?? header?.model, end?.status, header?.timestamp],
    [turns, toolCalls, tokens, ...toCached(state)],
  );
}

/** Takes the values now and writes them later, so that a batch does not hold its events in memory. */
function rowWriter(db: Database, key: string, event: TraceEvent, { offset, length }: Span): () => void {
  const later = (text: string, values: unknown[]) => () => void db.sql(text).run(values);
  if (event.type === "turn") {
    const values = [key, ...turnColumns(event), offset, length];
    return later(`INSERT OR IGNORE INTO turns VALUES (${"?, ".repeat(values.length)}NULL, NULL)`, values);
  }
  if (event.type !== "outcome") return () => {};
  const values = [event.effect && Number(event.effect.changed), offset, length, key, event.turn];
  return later(
    "UPDATE turns SET changed = ?, outcome_offset = ?, outcome_length = ? WHERE run = ? AND turn = ?",
    values,
  );
}

function turnColumns(event: TurnEvent): unknown[] {
  const { turn, timestamp, provider, model, reply, usage, latencyMs, error, input } = event;
  const firstMessage = lastNumber(input) && input.firstMessage;
  const calls = JSON.stringify(reply?.toolCalls.map(({ name, args }) => ({ name, args })) ?? []);
  const standsAlone = !input.messages.some(isRange) && sourcesOf(input).length === 0;
  const inputHash = standsAlone ? hashOf(JSON.stringify(input.messages)) : undefined;
  return [
    ...[turn, previousOf(event), timestamp, provider, model, inputHash, hashOf(calls), calls],
    ...[usage?.input, usage?.output, latencyMs, error?.kind, undefined, firstMessage],
  ];
}
