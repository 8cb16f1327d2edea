/** Gives each run its outcome. The user's table wins over a file beside the log, and that over the log itself. */
import type { Reach } from "../files.ts";
import type { ScannedRun } from "../result.ts";
import { outcomesBeside } from "./beside.ts";
import { matchOutcomes, type OutcomeTable } from "./table.ts";

type Warn = (text: string) => void;

export function judgeByFiles(runs: ScannedRun[], mayRead: Reach, warn: Warn): void {
  const outcomes = outcomesBeside(runs, mayRead, warn);
  for (const [at, run] of runs.entries()) {
    const { task, taskId, ...outcome } = outcomes[at] ?? {};
    Object.assign(run, outcome, { taskId: run.taskId ?? taskId });
    // A harness wraps the task in words of its own, such as the address that this run was given.
    if (task && task !== taskId && run.task?.includes(task) !== false) run.task = task;
  }
}

/** Without a table of its own, the side of `--against` is looked up in the other side's. */
export function judgeByTables(
  [after = [], before = []]: ScannedRun[][],
  [table, otherTable]: (OutcomeTable | undefined)[],
  warn: Warn,
): void {
  if (otherTable) {
    const outcomes = matchOutcomes(otherTable, before, warn);
    for (const [at, run] of before.entries()) Object.assign(run, outcomes[at]);
  }
  if (!table) return;
  const runs = otherTable ? after : [...after, ...before];
  const outcomes = matchOutcomes(table, runs, warn);
  const taken = new Set(outcomes.slice(0, after.length).filter(Boolean));
  // A row that names only a task fits both sides, and cannot be true of both.
  const isShared = (at: number) => at >= after.length && taken.has(outcomes[at]);
  for (const [at, run] of runs.entries()) if (!isShared(at)) Object.assign(run, outcomes[at]);
  if (runs.some((_, at) => isShared(at)))
    warn(`${table.path} does not tell the two sides apart. Give the other side's outcomes with --against-outcomes.`);
}
