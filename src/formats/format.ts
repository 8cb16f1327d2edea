/** What a format provides, and what it is given to do its work. */
import * as z from "zod";
import type { Draft, RunDraft } from "../trace/draft.ts";
import type { JsonObject } from "../wire/json.ts";
import type { Ledger } from "./ledger.ts";

export type RunSink = { append(draft: Draft): unknown; close(): void };

export type ReadContext = Ledger & {
  /** The path that is being read, or `-`. */
  source: string;
  /** No file but the source may be opened. */
  isAlone: boolean;
  /** The first records, which `add` will also be given. */
  sample: JsonObject[];
  /** The user's names for the fields of a home-made log, by role. */
  map: Record<string, string>;
  /** A run that is still open when the reading ends is closed. */
  startRun(header: RunDraft): RunSink;
};

export type LogReader = {
  /** A line, a whole document, or an element of the top-level array numbered `list`. */
  add(record: JsonObject, list?: number): void;
  finish?(): void;
};

export type Format = {
  /** As `check` reports it. */
  name: string;
  /** As the list of what we read gives it. */
  title: string;
  /** It goes by common field names, so it also takes files of kinds that it was not written for. */
  isLoose?: boolean;
  recognises(sample: JsonObject[]): boolean;
  open(context: ReadContext): LogReader;
};

export function fits(shape: z.ZodType, value: unknown): boolean {
  // Most shapes are tried on a few records only, and to generate a parser for each would take longer.
  return z.validate(shape, value, { jitless: true });
}

/** For a format that any one record of this shape gives away. */
export function anyRecord(shape: z.ZodType): Format["recognises"] {
  return (sample) => specimensOf(sample).some((record) => fits(shape, record));
}

const MOST_OF_A_KIND = 8;
const specimens = new WeakMap<JsonObject[], JsonObject[]>();

/** A few records of each kind. Every format is tried on them, and a log is mostly one kind over and over. */
export function specimensOf(sample: JsonObject[]): JsonObject[] {
  const counts = new Map<string, number>();
  function isNew(record: JsonObject): boolean {
    const kind = JSON.stringify([Object.keys(record), record.type, record.role]);
    const count = counts.get(kind) ?? 0;
    counts.set(kind, count + 1);
    return count < MOST_OF_A_KIND;
  }
  const few = specimens.get(sample) ?? sample.filter(isNew);
  specimens.set(sample, few);
  return few;
}

/** For a format in which each record stands alone. One that does not fit is skipped, with a warning. */
export function eachRecord<T>(shape: z.ZodType<T>, read: (context: ReadContext, record: T) => void): Format["open"] {
  return (context) => ({
    add(raw) {
      const record = context.parse(shape, raw);
      if (record !== undefined) read(context, record);
    },
  });
}
