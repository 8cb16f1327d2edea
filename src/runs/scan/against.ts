/** Whether a change helped: the runs from before it against those from after it. */
import { totalOf } from "../../analysis/cost/profile.ts";
import { likeness, wordsOf } from "../../analysis/digest.ts";
import { groupedBy } from "./grouped.ts";
import type { Difference, ProblemDifference, ProblemGroup, ScanComparison } from "./result.ts";
import { failureOf, type Side, type SideRun, taskOf } from "./side.ts";
import { contrast } from "./statistics.ts";

type Pair = { task: string; before: SideRun[]; after: SideRun[] };

type Grouped = Side & { groups: ProblemGroup[] };

const FEWEST_SHARED_WORDS = 0.5;

// The change may be to the very words of the task, and a log may have no task at all.
const TASK_KEYS: ((run: SideRun) => string | undefined)[] = [
  taskOf,
  ({ taskId }) => taskId,
  ({ task }) => task,
  ({ task, taskId, place }) => (task || taskId ? undefined : place),
];

export function compareSides(before: Grouped, after: Grouped): ScanComparison {
  const paired = pairsOf(before.runs, after.runs);
  const pairs = paired ?? [{ task: "", before: before.runs, after: after.runs }];

  /** `better` is the sign of a change for the better. */
  function differenceIn(figure: (run: SideRun) => number | boolean | undefined, better: 1 | -1, isShare = false) {
    const figures = (runs: SideRun[]) => runs.flatMap((run) => figure(run) ?? []).map(Number);
    const found = contrast(
      pairs.map((pair) => ({ before: figures(pair.before), after: figures(pair.after) })),
      isShare,
    );
    if (!found) return undefined;
    const { sign, ...means } = found;
    return { ...means, verdict: sign === 0 ? "chance" : sign === better ? "better" : "worse" } satisfies Difference;
  }

  // A grader's outcomes on one side say nothing beside the runs' own word on the other.
  const [isGraded, wasGraded] = [after, before].map(({ totals }) => totals.judgedBy === "grader");
  function hasPassed(run: SideRun): boolean | undefined {
    const failure = isGraded === wasGraded ? failureOf(run, { judgedBy: isGraded ? "grader" : "ending" }) : undefined;
    return failure === undefined ? undefined : !failure;
  }
  const always = (runs: SideRun[], outcome: boolean) => runs.every((run) => hasPassed(run) === outcome);
  const flipped = (to: boolean) =>
    (paired ?? []).filter((pair) => always(pair.before, !to) && always(pair.after, to)).map(({ task }) => task);

  const groups = new Map([...before.groups, ...after.groups].map((group) => [group.signature, group]));
  const problems = [...groups.values()].flatMap(({ signature, kind, severity, title }): ProblemDifference | [] => {
    const has = ({ findings }: SideRun) => findings.some(({ group }) => group === signature);
    const count = (side: "before" | "after") => pairs.reduce((sum, pair) => sum + pair[side].filter(has).length, 0);
    const [runsBefore, runsAfter] = [count("before"), count("after")];
    const difference = runsBefore + runsAfter > 0 && differenceIn(has, -1, true);
    const change = runsBefore === 0 ? "new" : runsAfter === 0 ? "gone" : "both";
    return difference ? { signature, kind, severity, title, change, runsBefore, runsAfter, ...difference } : [];
  });
  const size = (problem: ProblemDifference) =>
    Number(problem.verdict !== "chance") + Math.abs(problem.after - problem.before);

  return {
    before: before.totals,
    after: after.totals,
    pairedTasks: paired?.length ?? 0,
    passRate: differenceIn(hasPassed, 1, true),
    turns: differenceIn(({ turns }) => turns, -1),
    tokens: differenceIn(({ tokens }) => totalOf(tokens), -1),
    dollars: differenceIn(({ dollars }) => dollars, -1),
    problems: problems.sort((a, b) => size(b) - size(a)),
    fixed: flipped(true),
    broken: flipped(false),
  };
}

/** By whichever key finds the most tasks. Undefined when that would leave out most of the smaller side. */
function pairsOf(before: SideRun[], after: SideRun[]): Pair[] | undefined {
  const choices = TASK_KEYS.map((keyOf) => {
    const earlier = groupedBy(before, keyOf);
    return [...groupedBy(after, keyOf)].flatMap(([task, runs]) => {
      const others = earlier.get(task);
      return others && isOneTask([...others, ...runs]) ? { task, before: others, after: runs } : [];
    });
  });
  const [pairs = []] = choices.sort((a, b) => b.length - a.length);
  const covered = pairs.reduce((sum, pair) => sum + Math.min(pair.before.length, pair.after.length), 0);
  return pairs.length > 1 && covered * 2 >= Math.min(before.length, after.length) ? pairs : undefined;
}

/** Benchmarks reuse an id such as `task_1`, so tasks that share one must also be worded alike. */
function isOneTask(runs: SideRun[]): boolean {
  const [first = "", ...others] = new Set(runs.flatMap(({ task }) => task ?? []));
  return others.every((task) => likeness(wordsOf(first), wordsOf(task)) >= FEWEST_SHARED_WORDS);
}
