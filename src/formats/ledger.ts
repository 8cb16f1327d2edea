/** Accounts for everything in a file that did not become part of a run. */
import type * as z from "zod";
import { counted, excerpt } from "../trace/text.ts";
import { asText } from "../wire/json.ts";
import { describeCensus, takeCensus } from "./shared/census.ts";

/** `where` is a place inside the record in hand, such as `step 4`. */
export type Ledger = {
  warn(text: string): void;
  /** Warns that the record in hand, or a part of it, was left out. */
  skip(reason: string, where?: string): void;
  /** Skips a value that does not fit, and says which field is at fault. */
  parse<T>(schema: z.ZodType<T>, value: unknown, where?: string): T | undefined;
  /** The same for a list inside the record. `noun` names its elements: `step`. */
  parseEach<T>(schema: z.ZodType<T>, values: unknown[], noun: string): T[];
  /**
   * For a value of a kind that the importer has no use for. Tools add kinds with each version, so it goes unmentioned
   * unless it looks like a reply, a call or a result. Those are counted, in one warning at the end.
   */
  passOver(value: unknown, where?: string): void;
};

const MOST_WARNINGS = 100;
const MOST_PLACES = 5;

export function openLedger(
  emit: (warning: string) => void,
  placeInHand: () => string,
): Ledger & { first(): string | undefined; close(): void } {
  const unread = takeCensus(undefined);
  const places = new Set<string>();
  let warnings = 0;
  let first: string | undefined;

  const placeOf = (where?: string) => (where ? `${where} of the record at ${placeInHand()}` : placeInHand());

  function warn(text: string): void {
    first ??= text;
    if (++warnings <= MOST_WARNINGS) emit(text);
  }

  function skip(reason: string, where?: string): void {
    warn(`Skipped ${placeOf(where)}: ${reason}.`);
  }

  function parse<T>(schema: z.ZodType<T>, value: unknown, where?: string): T | undefined {
    const { data, error } = schema.safeParse(value);
    if (!error) return data;
    const lost = describeCensus(takeCensus(value));
    skip(describeMisfit(error.issues[0]?.path ?? [], value) + (lost && ` (it holds ${lost})`), where);
    return undefined;
  }

  function describeUnread(): string | undefined {
    if (places.size === 0) return undefined;
    const shown = [...places].slice(0, MOST_PLACES).join(", ");
    const more = places.size > MOST_PLACES ? ` and ${counted(places.size - MOST_PLACES, "more place")}` : "";
    return `Left out ${describeCensus(unread)}, in a form that Turnscope does not read, at ${shown}${more}.`;
  }

  return {
    warn,
    skip,
    parse,
    parseEach: (schema, values, noun) =>
      values.map((value, at) => parse(schema, value, `${noun} ${at + 1}`)).filter((value) => value !== undefined),
    passOver(value, where) {
      const before = unread.replies + unread.calls + unread.results;
      const { replies, calls, results } = takeCensus(value, unread);
      if (replies + calls + results > before) places.add(placeOf(where));
    },
    first: () => first ?? describeUnread(),
    close() {
      if (warnings > MOST_WARNINGS) emit(`Left out ${counted(warnings - MOST_WARNINGS, "more warning")}.`);
      const summary = describeUnread();
      if (summary) emit(summary);
    },
  };
}

function describeMisfit(path: PropertyKey[], value: unknown): string {
  if (path.length === 0) return "it is not a record of this format";
  const found = path.reduce((holder, key) => Object(holder)[key], value);
  if (found === undefined) return `it has no ${path.join(".")}`;
  return `its ${path.join(".")} cannot be ${excerpt(asText([found]).slice(1, -1), 40)}`;
}
