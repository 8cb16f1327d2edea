/** What the agent carries from one request to the next. All of it is bounded, so requests stay the same size. */
import { quoted } from "../page/tree.ts";
import type { Context } from "../prompt/layout.ts";
import type { RecentStep } from "../prompt/steps.ts";
import type { ResultDraft } from "../trace/draft.ts";
import type { Effect } from "../trace/events.ts";
import { counted, excerpt } from "../trace/text.ts";
import type { Acted, Intention } from "./act.ts";

export type Memory = Pick<Context, "plan" | "notes" | "steps" | "change" | "found"> & { wantsScreenshot?: boolean };

export const NO_MEMORY: Memory = { notes: [], steps: [] };

const RECENT_STEPS = 8;
const MOST_NOTES = 30;
const LONGEST_PLAN = 1000;
const LONGEST_NOTE = 400;
const LONGEST_RESULT = 600;
const LONGEST_ROW = 80;
const LONGEST_EFFECT = 160;
const LONGEST_CHANGE = 1000;

/** These results are page text: shown whole and fenced, but for one turn only. */
const isReading = ({ name, isError }: ResultDraft) => (name === "read" || name === "find") && !isError;

export type Happened = Acted & { turn: number; intentions: Intention[] };

/** With `signal`, the model is also told what its actions changed. */
export function remember(memory: Memory, happened: Happened, signal: boolean): Memory {
  const { intentions, results, effect } = happened;
  const decisions = intentions.map(({ decision }) => decision);
  const plan = decisions.findLast((each) => each.plan)?.plan;
  const notes = decisions.flatMap(({ note }) => (note ? excerpt(note, LONGEST_NOTE) : []));
  const steps = stepsOf(happened).map((step) => (signal ? step : { ...step, effect: undefined }));
  return {
    plan: plan ? excerpt(plan, LONGEST_PLAN) : memory.plan,
    notes: [...new Set([...memory.notes, ...notes])].slice(-MOST_NOTES),
    steps: [...steps.slice(0, -RECENT_STEPS).map(inBrief), ...[...memory.steps, ...steps].slice(-RECENT_STEPS)],
    change: signal ? excerpt(effect?.summary ?? "UNCHANGED", LONGEST_CHANGE) : undefined,
    found: results.flatMap((result) => (isReading(result) ? result.text : [])).join("\n\n") || undefined,
    wantsScreenshot: results.some(({ name, isError }) => name === "look" && !isError),
  };
}

/** Every call of a long reply is answered, but only the last few in full. */
function inBrief({ turn, call, result, effect }: RecentStep): RecentStep {
  return { turn, call, result: excerpt(effect ?? result, LONGEST_ROW) };
}

/** The last step also carries our own words: the guard's warning, and why the calls after it were not run. */
function stepsOf({ turn, intentions, results, warning }: Happened): RecentStep[] {
  const skipped = results.filter((result) => result.skipped);
  const taken = results.slice(0, results.length - skipped.length);
  const remarks = [
    warning,
    skipped[0] && `${counted(skipped.length, "call")} followed in this reply. ${skipped[0].text}`,
  ];
  return taken.map((result, at) => {
    const { decision, before, row } = intentions[at] ?? {};
    const said = isReading(result)
      ? "The text is in the found block, for one turn."
      : excerpt(result.text, LONGEST_RESULT);
    const isTelling = result.effect?.changed || !(result.isError || isReading(result) || result.name === "look");
    return {
      turn,
      call: decision?.type === "act" ? decision.action : undefined,
      before,
      row: row && quoted(row.words, LONGEST_ROW),
      result: [said, ...(at === taken.length - 1 ? remarks : [])].filter(Boolean).join(" "),
      isError: result.isError,
      effect: isTelling && result.effect ? describeEffect(result.effect) : undefined,
    };
  });
}

function describeEffect({ summary, reason }: Effect): string {
  return excerpt(reason ? `${summary} (${reason})` : summary, LONGEST_EFFECT);
}
