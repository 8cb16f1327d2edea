/** A scan in the words that every front end shows. Runs in a browser too. */
import { totalOf } from "../../analysis/cost/profile.ts";
import { describeDollars, describeSpend, percent } from "../../analysis/cost/wording.ts";
import { compact, counted } from "../../trace/text.ts";
import type { Difference, ProblemDifference, ProblemGroup, Rate, ScanComparison, ScanTotals } from "./result.ts";

/** The size of the scan, then its outcomes. */
export function describeTotals(totals: ScanTotals): string[] {
  const { runs, turns, tokens, dollars, unpriced, estimated, judgedBy, passed, failed, falseClaims } = totals;
  const partly = dollars !== undefined && unpriced > 0 ? ` (no price for ${counted(unpriced, "run")})` : "";
  const size = `${counted(runs, "run")}, ${counted(turns, "turn")}, ${describeSpend(totalOf(tokens), dollars, estimated)}`;
  const lines = [size + partly];
  if (totals.copiedTurns) lines.push(`Left out ${counted(totals.copiedTurns, "turn")} that more than one file holds.`);
  if (judgedBy === "ending") lines.push(`${failed} ended badly, by their own account. No run has a grader's outcome.`);
  if (judgedBy === "grader") {
    const graded = passed + failed;
    const claims = failed > 0 ? `, and ${falseClaims} of those claimed success` : "";
    const rest = totals.unexplained ? ` No finding explains ${totals.unexplained} of the failures.` : "";
    const ungraded = graded < runs ? ` No outcome for ${counted(runs - graded, "run")}.` : "";
    lines.push(`${failed} of ${graded} failed (${percent(failed / graded)})${claims}.${rest}${ungraded}`);
  }
  const { tasks = 0, alwaysFailed = 0, sometimesFailed = 0 } = totals.repeatedTasks ?? {};
  if (alwaysFailed + sometimesFailed > 0)
    lines.push(
      `Of ${counted(tasks, "task")} run more than once, ${alwaysFailed} always failed and ${sometimesFailed} only sometimes.`,
    );
  for (const { kind, risk } of totals.riskyKinds ?? [])
    lines.push(`Of all runs with a ${kind} finding, ${describeRisk({ risk })}.`);
  return lines;
}

/** `12 runs, 1.2M tokens, $3.10 wasted`. */
export function describeSize({ runs, tokensWasted, cost, estimated }: ProblemGroup): string {
  const waste = tokensWasted > 0 ? `, ${describeSpend(tokensWasted, cost, estimated)} wasted` : "";
  return counted(runs.length, "run") + waste;
}

/** `9 of 12 (75%, 47-91%)`. */
function describeRate({ hits, of, interval: [low, high] }: Rate): string {
  return `${hits} of ${of} (${percent(hits / of)}, ${Math.round(low * 100)}-${Math.round(high * 100)}%)`;
}

const RISKS = { worse: "goes with failure", better: "goes with passing", unclear: "within chance" };

/** How its runs fared against the others. Undefined when that is not known. */
export function describeRisk({ risk }: Pick<ProblemGroup, "risk">): string | undefined {
  if (!risk) return undefined;
  const others = risk.without.of > 0 ? `, against ${percent(risk.without.hits / risk.without.of)} of the others` : "";
  return `${describeRate(risk.with)} failed${others}${others && `: ${RISKS[risk.verdict]}`}`;
}

/** One line of a comparison's table. `change` holds the interval, and `says` the verdict in words. */
export type ComparisonRow = Record<"name" | "before" | "after" | "change" | "says", string> &
  Pick<Difference, "verdict">;

const points = (share: number) => String(Math.round(share * 100));
const VERDICTS = { better: "better", worse: "worse", chance: "within chance" };

function rowOf(name: string, difference: Difference, shown: (value: number) => string, step = shown): ComparisonRow {
  const { before, after, interval, verdict } = difference;
  const signed = (value: number) => (value < 0 && step(-value) !== step(0) ? "-" : "+") + step(Math.abs(value));
  const range = interval ? ` (${interval.map(signed).join(" to ")})` : "";
  const says = before === after ? "the same" : VERDICTS[verdict];
  return { name, before: shown(before), after: shown(after), change: signed(after - before) + range, says, verdict };
}

export function figureRows({ passRate, turns, tokens, dollars, after }: ScanComparison): ComparisonRow[] {
  return [
    passRate && rowOf(after.judgedBy === "grader" ? "pass rate" : "ended well", passRate, percent, points),
    turns && rowOf("turns a run", turns, (value) => value.toFixed(1)),
    tokens && rowOf("tokens a run", tokens, (value) => compact(Math.round(value))),
    dollars && rowOf("cost a run", dollars, describeDollars),
  ].filter((row) => row !== undefined);
}

export function problemRow(problem: ProblemDifference): ComparisonRow {
  const row = rowOf(problem.title, problem, percent, points);
  return problem.change === "both" ? row : { ...row, says: `${problem.change}, ${row.says}` };
}

/** What was compared, then the answer to "did my change help?". */
export function describeComparison(comparison: ScanComparison): string[] {
  const { before, after, pairedTasks, fixed, broken, problems } = comparison;
  const pairing = pairedTasks > 0 ? `paired on ${counted(pairedTasks, "task")}` : "not paired by task";
  const flips = fixed.length + broken.length > 0 ? `: ${fixed.length} fixed, ${broken.length} broken` : "";
  const changed = (verdict: Difference["verdict"]) => {
    const figures = figureRows(comparison).flatMap((row) => (row.verdict === verdict ? row.name : []));
    const count = problems.filter((problem) => problem.verdict === verdict).length;
    return [...figures, ...(count > 0 ? [counted(count, "problem")] : [])].join(", ");
  };
  const [better, worse] = [changed("better"), changed("worse")];
  const answer = [better && `Better: ${better}.`, worse && `Worse: ${worse}.`].filter(Boolean).join(" ");
  return [
    `${counted(after.runs, "run")} against ${before.runs} before, ${pairing}${flips}.`,
    answer || "Every difference is within chance: these runs do not show that anything changed.",
  ];
}
