/** What the agent carries from one request to the next. All of it is bounded, so requests stay the same size. */
import type { Context } from "../prompt/layout.ts";
import type { ToolResult } from "../trace/events.ts";
import { excerpt } from "../trace/text.ts";
import type { Decision } from "./tools.ts";

export type Memory = Pick<Context, "plan" | "notes" | "steps" | "change" | "found">;

export const NO_MEMORY: Memory = { notes: [], steps: [] };

const RECENT_STEPS = 8;
const MOST_NOTES = 30;
const LONGEST_PLAN = 1000;
const LONGEST_NOTE = 400;
const LONGEST_RESULT = 600;

/** These results are page text: shown whole and fenced, but for one turn only. */
const READING = new Set(["read", "find"]);

export type Happened = {
  turn: number;
  decision: Decision;
  /** The target as the view showed it. */
  before?: string;
  result: ToolResult;
  /** Our own words to the model about this step. */
  remarks: (string | undefined)[];
  change?: string;
};

export function remember(memory: Memory, { turn, decision, before, result, remarks, change }: Happened): Memory {
  const { plan, note } = decision;
  const call = decision.type === "act" ? decision.action : undefined;
  const isReading = READING.has(call?.name ?? "") && !result.isError;
  const said = isReading ? "The text is in the found block, for one turn." : excerpt(result.text, LONGEST_RESULT);
  const step = { turn, call, before, result: [said, ...remarks].filter(Boolean).join(" "), isError: result.isError };
  const notes = note ? [...new Set([...memory.notes, excerpt(note, LONGEST_NOTE)])] : memory.notes;
  return {
    plan: plan ? excerpt(plan, LONGEST_PLAN) : memory.plan,
    notes: notes.slice(-MOST_NOTES),
    steps: [...memory.steps, step].slice(-RECENT_STEPS),
    change,
    found: isReading ? result.text : undefined,
  };
}
