import { type Command, InvalidArgumentError } from "commander";
import { commandOnRun, wholeNumber } from "../arguments.ts";

export function addDiagnoseCommands(program: Command): void {
  commandOnRun(
    program,
    "check <run>",
    "name what went wrong in a run, and why; exits 1 if there is a fault",
    "check last",
    "check logs/llm_calls.jsonl --json",
  )
    .option("--rules <file>", "a JavaScript module with rules of your own")
    .action(async (run, flags) => (await import("../check.ts")).check(run, flags));

  commandOnRun(
    program,
    "diff",
    "show how one turn's input differs from another's",
    "diff last 12",
    "diff last 3 9 --masked",
  )
    .argument("<run>")
    .argument("<n>", "a turn, from 1", wholeNumber)
    .argument("[m]", "the turn to compare it with (default: the next in its conversation)", wholeNumber)
    .option("--masked", "hide ids, clocks, step numbers and durations, and list what was hidden")
    .option("--context <lines>", "unchanged lines to show around each change, or `all`", lineCount, 3)
    .action(async (run, n, m, flags) => (await import("../diff.ts")).diff(run, n, m, flags));

  commandOnRun(
    program,
    "compare <run> <other>",
    "align two runs, and show where and why they diverge",
    "compare checkout-7f3a last",
  )
    .option("--other-run <n>", "which run of the second file, if not the same as --run", wholeNumber)
    .action(async (run, other, flags) => (await import("../compare.ts")).compare(run, other, flags));
}

function lineCount(text: string): number {
  if (text === "all") return Number.MAX_SAFE_INTEGER;
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number, or `all`.");
  return Number(text);
}
