/** Mends a setting that a model refuses. Refusals have no codes for this, so their wording must tell. */
import type { Params } from "../trace/message.ts";
import { counted } from "../trace/text.ts";
import { without } from "../wire/json.ts";
import { EFFORT_NAMES, readSettings, STOP_NAMES } from "../wire/settings.ts";

/** A change to the settings, which suits every later request to that model too. */
export type Adjustment = { apply(params: Params): Params; note: string };

// A smaller number in a refusal is a version or a lower bound.
const SMALLEST_LIMIT = 256;

export function capAt(limit: number, reason: string): Adjustment {
  return {
    apply: (params) => ({ ...params, maxOutputTokens: Math.min(params.maxOutputTokens ?? limit, limit) }),
    note: `Limited the output to ${counted(limit, "token")}, ${reason}.`,
  };
}

/** Undefined when the refusal names no setting that could be changed. */
export function adjustmentFor(params: Params, refusal: string): Adjustment | undefined {
  const { effort, topP, stop } = readSettings(params, () => {});
  const { maxOutputTokens: cap, temperature } = params;
  if (cap !== undefined && /max_?(?:completion|output|new)?_?tokens/i.test(refusal)) {
    const named = [...refusal.matchAll(/(\d+)( \(exclusive\))?/g)].map(([, n, open]) => Number(n) - (open ? 1 : 0));
    const limit = Math.max(...named.filter((n) => n >= SMALLEST_LIMIT && n < cap));
    return limit > 0 ? capAt(limit, "the most that this model takes") : dropping("output limit", ["maxOutputTokens"]);
  }
  if (effort !== "none" && /reasoning_effort\W+to\W+none/.test(refusal)) {
    return {
      apply: ({ other = {}, ...rest }) => ({
        ...rest,
        other: { ...without(other, EFFORT_NAMES), reasoning_effort: "none" },
      }),
      note: "Turned reasoning off, without which this model refuses tools.",
    };
  }
  if (effort && /reasoning|thinking/i.test(refusal)) return dropping("reasoning effort", EFFORT_NAMES);
  if (temperature !== undefined && /temperature/.test(refusal)) return dropping("temperature", ["temperature"]);
  if (topP !== undefined && /top_?p\b/i.test(refusal)) return dropping("top-p", ["top_p", "topP"]);
  return stop && /\bstop(?:_?sequences)?\b/i.test(refusal) ? dropping("stop sequences", STOP_NAMES) : undefined;
}

function dropping(setting: string, names: string[]): Adjustment {
  return {
    apply: (params) => ({ ...without(params, names), other: without(params.other ?? {}, names) }),
    note: `Dropped the ${setting}, which this model refused.`,
  };
}
