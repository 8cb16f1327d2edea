/** Reads the events of a trace file, in order or by position. */
import { closeSync, openSync, readSync } from "node:fs";
import { createRestorer } from "./copies.ts";
import { UserError } from "./errors.ts";
import { FORMAT_VERSION, TraceEvent } from "./events.ts";

/** Where a line is in its file, in bytes, with its line break. */
export type Span = { offset: number; length: number };

/** A blank line has neither an event nor a problem. */
export type TraceLine = Span & { event?: TraceEvent; problem?: string };

const CHUNK_BYTES = 1 << 20;
const NEWLINE = 0x0a;

export function withFile<T>(path: string, use: (fd: number) => T): T {
  const fd = openSync(path, "r");
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

export function readSpan(fd: number, { offset, length }: Span): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(fd, bytes, 0, length, offset));
}

/** The events between two offsets. An unfinished last line is left out: its writer may still be at it. */
export function* readLines(fd: number, start: number, end: number): Generator<TraceLine> {
  for (const { text, ...span } of readRawLines(fd, start, end)) {
    const parsed = parseLine(text);
    if (text.endsWith("\n") || !parsed.problem) yield { ...span, ...parsed };
  }
}

export function* readRawLines(fd: number, start: number, end: number): Generator<Span & { text: string }> {
  let pieces: Buffer[] = [];
  let offset = start;
  for (let position = start; position < end; position += CHUNK_BYTES) {
    let chunk = readSpan(fd, { offset: position, length: Math.min(CHUNK_BYTES, end - position) });
    for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE)) {
      const tail = chunk.subarray(0, at + 1);
      const line = pieces.length > 0 ? Buffer.concat([...pieces, tail]) : tail;
      yield { offset, length: line.length, text: line.toString() };
      offset += line.length;
      pieces = [];
      chunk = chunk.subarray(at + 1);
    }
    if (chunk.length > 0) pieces.push(chunk);
  }
  const rest = Buffer.concat(pieces);
  if (rest.length > 0) yield { offset, length: rest.length, text: rest.toString() };
}

export function parseLine(line: string): Pick<TraceLine, "event" | "problem"> {
  const text = line.trim();
  if (text === "") return {};
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return { problem: "it is not valid JSON" };
  }
  return parseEvent(json);
}

/** Throws for a newer format, of which no line can be trusted to mean what it seems to. */
export function parseEvent(json: unknown): Pick<TraceLine, "event" | "problem"> {
  const { type, version } = (json ?? {}) as { type?: unknown; version?: unknown };
  if (type === "run" && typeof version === "number" && version > FORMAT_VERSION) {
    throw new UserError(
      `This trace has format version ${version}, and this Turnscope reads up to version ${FORMAT_VERSION}.`,
      "Update Turnscope to open it.",
    );
  }
  const parsed = TraceEvent.safeParse(json);
  if (parsed.success) return { event: parsed.data };
  const [issue] = parsed.error.issues;
  return { problem: `it is not a trace event (${issue?.path.join(".") || "line"}: ${issue?.message})` };
}

/** Takes a trace's events in order. Gives each with what it copies put back, and nothing for a turn out of order. */
export function createEventRestorer(): (event: TraceEvent | undefined) => TraceEvent | undefined {
  const { restore } = createRestorer();
  let lastTurn = 0;
  return (event) => {
    if (event?.type !== "turn") return event;
    if (event.turn <= lastTurn) return undefined;
    lastTurn = event.turn;
    return { ...event, input: restore(event.turn, event.input) };
  };
}

/** The restored events in the first `bytes` of a trace. */
export function* readEvents(path: string, bytes: number): Generator<TraceEvent> {
  const fd = openSync(path, "r");
  const restore = createEventRestorer();
  try {
    for (const line of readLines(fd, 0, bytes)) {
      const event = restore(line.event);
      if (event) yield event;
    }
  } finally {
    closeSync(fd);
  }
}
