/** What a format provides, and what it is given to do its work. */
import type { z } from "zod";
import type { Draft, RunDraft } from "../trace/draft.ts";
import type { JsonObject } from "../wire/json.ts";
import type { Ledger } from "./ledger.ts";

export type RunSink = { append(draft: Draft): unknown; close(): void };

export type ReadContext = Ledger & {
  /** The path that is being read, or `-`. */
  source: string;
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
  return shape.safeParse(value).success;
}

/** For a format that any one record of this shape gives away. */
export function anyRecord(shape: z.ZodType): Format["recognises"] {
  return (sample) => sample.some((record) => fits(shape, record));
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
