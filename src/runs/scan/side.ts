/** The runs of a scan, or of the other side of a comparison, with their outcomes and their totals. */
import { addTokens, NO_TOKENS, type Tokens } from "../../analysis/cost/profile.ts";
import { groupedBy } from "./grouped.ts";
import type { ScannedRun, ScanTotals } from "./result.ts";
import type { ExaminedRun } from "./summary.ts";

export type SideRun = ScannedRun &
  ExaminedRun & {
    /** In milliseconds: the last time in its log, or else its file's. */
    endedAt: number;
    /** The arguments that open it. */
    opener: string[];
    /** Its path from the folder that was given, which may be all that tells its task. */
    place: string;
    /** The turns whose calls an earlier run of the side holds too. */
    copiedTurns: Set<number>;
  };

export type Side = { runs: SideRun[]; totals: ScanTotals };

const ENDS_BADLY = new Set(["failed", "stuck", "limit"]);

/** Completes the runs: marks the calls that are copies, and with no grader, the runs that say that they failed. */
export function sideOf(runs: SideRun[]): Side {
  const isGraded = runs.some(({ passed }) => passed !== undefined);
  if (!isGraded) for (const run of runs) if (ENDS_BADLY.has(run.status)) run.passed = false;
  const failed = runs.filter(({ passed }) => passed === false);
  const priced = runs.flatMap(({ dollars }) => dollars ?? []);
  const copies = markCopies(runs);
  const totals: ScanTotals = {
    runs: runs.length,
    turns: runs.reduce((sum, { turns, copiedTurns }) => sum + turns - copiedTurns.size, 0),
    copiedTurns: runs.reduce((sum, { copiedTurns }) => sum + copiedTurns.size, 0),
    tokens: runs.map(({ tokens }) => tokens).reduce(addTokens, copies.tokens),
    estimated: runs.some(({ estimated }) => estimated) || undefined,
    dollars: priced.length > 0 ? priced.reduce((sum, dollars) => sum + dollars, copies.dollars) : undefined,
    unpriced: runs.length - priced.length,
    judgedBy: isGraded ? "grader" : failed.length > 0 ? "ending" : undefined,
    passed: runs.filter(({ passed }) => passed).length,
    failed: failed.length,
    falseClaims: failed.filter(({ claimedSuccess }) => claimedSuccess).length,
    repeatedTasks: isGraded ? repeatedTasksIn(runs) : undefined,
  };
  return { runs, totals };
}

/** Undefined when it is not known. Without a grader, a run that says that it is done has at least not ended badly. */
export function failureOf(
  { passed, status }: SideRun,
  { judgedBy }: Pick<ScanTotals, "judgedBy">,
): boolean | undefined {
  if (passed !== undefined) return !passed;
  return judgedBy === "ending" && status === "done" ? false : undefined;
}

/** Gives what the copies add to the totals, negated. Of a call's copies, a turn of the longest run is the original. */
function markCopies(runs: SideRun[]): { tokens: Tokens; dollars: number } {
  const longestFirst = runs.toSorted((a, b) => b.turns - a.turns);
  const owners = new Map<number, SideRun>();
  const copies = { tokens: { ...NO_TOKENS }, dollars: 0 };
  for (const isTurn of [true, false]) {
    for (const run of longestFirst) {
      for (const [turn, id, input, output, cacheRead, cacheWrite, dollars] of run.calls) {
        if (turn > 0 !== isTurn) continue;
        if (!owners.has(id)) owners.set(id, run);
        if (owners.get(id) === run) continue;
        if (isTurn) run.copiedTurns.add(turn);
        const negated = { input: -input, output: -output, cacheRead: -cacheRead, cacheWrite: -cacheWrite };
        copies.tokens = addTokens(copies.tokens, negated);
        copies.dollars -= dollars;
      }
    }
  }
  return copies;
}

/** Benchmarks reuse an id for different tasks, and different tasks can open with the same words. */
export function taskOf({ taskId, task }: SideRun): string {
  return [taskId, task].filter(Boolean).join(": ");
}

function repeatedTasksIn(runs: SideRun[]): ScanTotals["repeatedTasks"] {
  const graded = runs.filter(({ passed }) => passed !== undefined);
  const all = [...groupedBy(graded, taskOf).values()];
  const tasks = all.filter(({ length }) => length > 1);
  if (tasks.length === 0 || all.length === 1) return undefined;
  const failing = tasks.filter((own) => own.some(({ passed }) => !passed));
  const alwaysFailed = failing.filter((own) => own.every(({ passed }) => !passed)).length;
  return { tasks: tasks.length, alwaysFailed, sometimesFailed: failing.length - alwaysFailed };
}
