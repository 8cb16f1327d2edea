/** The list of recent steps in a request: written for the model, and read back by `offline` and by repair. */
import { describeCall, type ToolCall } from "../trace/message.ts";
import { defused } from "./fence.ts";

export type RecentStep = {
  turn: number;
  /** Absent when the reply held no usable call. */
  call?: Pick<ToolCall, "name" | "args">;
  /** The target's line, and any enclosing state, as the view showed them before the action. */
  before?: string;
  /** The words of the row that held the target. */
  row?: string;
  result: string;
  isError?: boolean;
  /** What came of it: `CHANGED: …` or `UNCHANGED`. Absent when the signal is off. */
  effect?: string;
};

const HEADING = "Recent steps, oldest first:";
const NO_CALL = "(no valid call)";
const STEP =
  /^(\d+)\. (\(no valid call\)|\S+)(?: (.*))?(?:\n {3}target before: (.*))?(?:\n {3}in the row: (.*))?\n {3}(result|error): (.*)(?:\n {3}effect: (.*))?$/gm;

export function writeSteps(steps: RecentStep[]): string {
  if (steps.length === 0) return "You have taken no steps yet.";
  return [HEADING, ...steps.flatMap(linesOf)].join("\n");
}

function linesOf({ turn, call, before, row, result, isError, effect }: RecentStep): string[] {
  const fields = { "target before": before, "in the row": row, [isError ? "error" : "result"]: result, effect };
  return [
    `${turn}. ${call ? oneLine(describeCall(call)) : NO_CALL}`,
    ...Object.entries(fields).flatMap(([label, text]) => (text === undefined ? [] : `   ${label}: ${oneLine(text)}`)),
  ];
}

/** Whatever page text a line quotes, it can start no line of its own and open no fence. */
export function oneLine(text: string): string {
  return defused(text).replace(/[\n\v\f\r\u0085\u2028\u2029]+/g, " ");
}

export function readSteps(text: string): RecentStep[] {
  return [...text.matchAll(STEP)].map(
    ([, turn, name = NO_CALL, args = "{}", before, row, label, result = "", effect]) => ({
      turn: Number(turn),
      call: name === NO_CALL ? undefined : { name, args: parseArguments(args) },
      before,
      row,
      result,
      isError: label === "error",
      effect,
    }),
  );
}

function parseArguments(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
