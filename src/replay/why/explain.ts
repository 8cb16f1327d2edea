/** One model's whole search: bring the decision back, find what it rests on, and confirm that on fresh samples. */
import type { Input } from "../../trace/message.ts";
import type { Count } from "../result.ts";
import { countOf, repeats } from "../statistics.ts";
import { describePlaces, lookalikes, type Part } from "./parts.ts";
import type { BlamedPart, WhyOutcome } from "./result.ts";
import { findGroup, type Search } from "./search.ts";
import { type Observe, ODDS, startTrials, type Trials } from "./trials.ts";

export type Explanation = {
  outcome: WhyOutcome;
  recorded: Count;
  causes: Omit<BlamedPart, "model">[];
  /** Why other lines that the decision needs were not looked for, if there are any. */
  leftOff?: "calls" | "enough";
};

export type Subject = { input: Input; parts: Part[]; observe: Observe; callsLeft(): number };

/** What `observe` rejects with when no more samples can be had. */
export class SearchStopped extends Error {}

const MOST_GROUPS = 3;
// Generous for a model that answers at random a tenth of the time.
const CALLS_TO_CONFIRM = 25;
const CALLS_TO_HALVE = 4;

export async function explain(subject: Subject): Promise<Explanation> {
  const explanation: Explanation = { outcome: "stopped", recorded: countOf([]), causes: [] };
  try {
    explanation.outcome = await investigate(subject, explanation);
  } catch (error) {
    if (!(error instanceof SearchStopped)) throw error;
    if (explanation.causes.length > 0) return { ...explanation, outcome: "found", leftOff: "calls" };
  }
  return explanation;
}

/** Writes what it learns into `explanation` as it goes, so that a search that is stopped keeps it. */
async function investigate(subject: Subject, explanation: Explanation): Promise<WhyOutcome> {
  const { input, parts, observe } = subject;
  const trials = await startTrials(input, observe);
  explanation.recorded = trials.recorded;
  if (!repeats(trials.recorded)) return "not-reproduced";

  const { first, pool } = await findFirstGroup(parts, trials);
  if (typeof first === "string") return first === "erratic" ? "unconfirmed" : first;
  const groups = [first];
  explanation.leftOff = await addOtherGroups(groups, pool, trials, subject);

  const blameless = parts.filter((part) => !part.isInBrief && !groups.flat().includes(part));
  for (const group of groups) {
    const { isClear, with: each, without, placebo } = await trials.confirm(group, lookalikes(group, blameless));
    if (!isClear) continue;
    const number = (explanation.causes.at(-1)?.group ?? 0) + 1;
    for (const [at, part] of group.entries()) {
      const { text, kind, places } = part;
      const counts = { with: each[at] ?? countOf([]), without, placebo };
      explanation.causes.push({ text, kind, where: describePlaces(part, input), places, group: number, ...counts });
    }
  }
  return explanation.causes.length > 0 ? "found" : "unconfirmed";
}

/**
 * What would stop nearly any decision comes into it only when nothing else does: first whole calls and tools, since a
 * model left with one tool must call that, and then the rest of the user's brief. `pool` is where to look for more.
 */
async function findFirstGroup(parts: Part[], trials: Trials): Promise<{ first: Search; pool: Part[] }> {
  const unasked = parts.filter(({ isInBrief }) => !isInBrief);
  const texts = unasked.filter(({ kind }) => kind === "text" || kind === "image");
  for (const candidates of [texts, unasked, parts]) {
    const first = await findGroup(candidates, trials);
    if (first !== "no-cause") return { first, pool: candidates === texts ? texts : [] };
  }
  return { first: "no-cause", pool: [] };
}

/** A decision may need two lines together. Then it also stops when the first is kept and all else is taken out. */
async function addOtherGroups(
  groups: Part[][],
  pool: Part[],
  trials: Trials,
  { callsLeft }: Subject,
): Promise<Explanation["leftOff"]> {
  for (;;) {
    const rest = pool.filter((part) => !groups.flat().includes(part));
    if (!(await trials.stops(rest, ODDS.hasty))) return undefined;
    if (groups.length === MOST_GROUPS) return "enough";
    const needed = CALLS_TO_HALVE * Math.log2(rest.length) + CALLS_TO_CONFIRM * (groups.length + 1);
    if (callsLeft() < needed) return "calls";
    const next = await findGroup(rest, trials);
    if (typeof next === "string") return next === "no-cause" ? undefined : "enough";
    groups.push(next);
  }
}
