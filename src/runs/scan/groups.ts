/** Turns the findings of many runs into a list of problems, the worst first. */
import { type BreakCause, totalOf } from "../../analysis/cost/profile.ts";
import { BREAK_CAUSES } from "../../analysis/cost/wording.ts";
import { isFault } from "../../analysis/report.ts";
import { excerpt } from "../../trace/text.ts";
import { endingOf } from "./endings.ts";
import { groupedBy } from "./grouped.ts";
import type { ProblemGroup, ScanFinding, ScanTotals } from "./result.ts";
import { assessorOf } from "./risk.ts";
import type { Side, SideRun } from "./side.ts";

type Member = { run: SideRun; findings: ScanFinding[] };

// A note on ten runs weighs as much as a fault on one.
const WEIGHTS = { note: 0.1, ending: 0.5 };

/** Also gives the totals what only the groups show. */
export function groupsOf(side: Side): { groups: ProblemGroup[]; totals: ScanTotals } {
  const { runs, totals } = side;
  const assess = assessorOf(side);
  const problems = membersBy(runs, ({ group }) => group).map(([signature, members]) => {
    const { risk, excess } = assess(members.map(({ run }) => run));
    return { group: { ...problemOf(signature, members), risk }, excess };
  });
  const telling = problems.filter(({ group }) => isFault(group) || group.risk?.verdict === "worse");
  const explained = new Set(telling.flatMap(({ group }) => group.runs));
  const unexplained = runs.filter(({ id, passed }) => passed === false && !explained.has(id));

  // A kind may go with failure although it is spread over too many signatures for any one to show that.
  const riskyKinds = membersBy(runs, ({ kind }) => kind)
    .map(([kind, members]) => {
      const signatures = new Set(members.flatMap(({ findings }) => findings.map(({ group }) => group))).size;
      return { kind, signatures, ...assess(members.map(({ run }) => run)) };
    })
    .sort((a, b) => b.excess - a.excess)
    .flatMap(({ kind, signatures, risk }) =>
      risk?.verdict === "worse" && signatures > 1 ? { kind, signatures, risk } : [],
    );

  const groups = [...problems, ...endingsOf(unexplained).map((group) => ({ group, excess: 0 }))]
    .map(({ group, excess }) => ({ group, ...rankOf(group, excess, totals) }))
    .sort((a, b) => a.tier - b.tier || b.weight - a.weight)
    .map(({ group }) => group);
  return { groups, totals: { ...totals, riskyKinds, unexplained: unexplained.length } };
}

function membersBy(runs: SideRun[], keyOf: (finding: ScanFinding) => string): [string, Member[]][] {
  const members = new Map<string, Member[]>();
  for (const run of runs) {
    for (const finding of run.findings) {
      const own = members.get(keyOf(finding)) ?? [];
      if (own.at(-1)?.run !== run) own.push({ run, findings: [] });
      own.at(-1)?.findings.push(finding);
      members.set(keyOf(finding), own);
    }
  }
  return [...members];
}

/** First what goes with failure, by the failures that it adds. Last what goes with passing, even by chance. */
function rankOf(group: ProblemGroup, excess: number, totals: ScanTotals): { tier: number; weight: number } {
  const { kind, runs, risk, tokensWasted, cost } = group;
  if (risk?.verdict === "worse") return { tier: 0, weight: excess };
  const waste = cost && totals.dollars ? cost / totals.dollars : tokensWasted / (totalOf(totals.tokens) || 1);
  const gravity = isFault(group) ? 1 : kind === "ending" ? WEIGHTS.ending : WEIGHTS.note;
  return { tier: excess < 0 ? 2 : 1, weight: ((runs.length + Math.max(excess, 0)) * gravity) / totals.runs + waste };
}

function problemOf(signature: string, members: Member[]): ProblemGroup {
  const scored = members.map(({ run, findings }) => {
    const [finding] = findings.toSorted(byImportance) as [ScanFinding];
    return { run, finding, ...wasteOf(run, findings) };
  });
  const [best] = scored.sort(
    (a, b) => Number(b.run.passed === false) - Number(a.run.passed === false) || byImportance(a.finding, b.finding),
  ) as [(typeof scored)[number]];
  const findings = members.flatMap((member) => member.findings);
  const faults = findings.filter(isFault);
  const { kind, severity } = faults.find((each) => each.signature === signature) ?? faults[0] ?? best.finding;
  const priced = scored.flatMap(({ cost }) => cost ?? []);
  return {
    signature,
    kind,
    severity,
    title: titleOf(signature, kind, members),
    summary: best.finding.summary,
    advice: best.finding.advice,
    ...membership(scored.map(({ run }) => run)),
    example: exampleOf(best.run, best.finding.firstTurn, kind === "cache-break" ? "cost" : "check"),
    tokensWasted: scored.reduce((sum, { tokens }) => sum + tokens, 0),
    estimated: findings.some(({ estimated }) => estimated) || undefined,
    cost: priced.length > 0 ? priced.reduce((sum, cost) => sum + cost, 0) : undefined,
  };
}

function byImportance(a: ScanFinding, b: ScanFinding): number {
  return Number(isFault(b)) - Number(isFault(a)) || (b.tokensWasted ?? 0) - (a.tokensWasted ?? 0);
}

/** A loop and its cause waste the same turns, so the kind that wasted most stands for both. */
function wasteOf({ copiedTurns }: SideRun, findings: ScanFinding[]): { tokens: number; cost?: number } {
  const own = findings.filter(({ lastTurn }) => !copiedTurns.has(lastTurn));
  const sums = [...new Set(own.map(({ kind }) => kind))].map((kind) => {
    const ofKind = own.filter((finding) => finding.kind === kind);
    const costs = ofKind.flatMap(({ cost }) => cost ?? []);
    return {
      tokens: ofKind.reduce((sum, { tokensWasted = 0 }) => sum + tokensWasted, 0),
      cost: costs.length > 0 ? costs.reduce((sum, cost) => sum + cost, 0) : undefined,
    };
  });
  return sums.sort((a, b) => b.tokens - a.tokens)[0] ?? { tokens: 0 };
}

function titleOf(signature: string, kind: string, members: Member[]): string {
  const cause = kind === "cache-break" ? BREAK_CAUSES[signature.slice(kind.length + 2) as BreakCause] : undefined;
  if (cause) return `${kind}: ${cause.title}`;
  const looping = members.filter(({ findings }) => findings.some((finding) => finding.kind === "loop")).length;
  if (looping === 0 || signature.startsWith("loop")) return signature;
  return looping === members.length ? `loop: ${signature}` : `${signature} (a loop in ${looping})`;
}

function endingsOf(runs: SideRun[]): ProblemGroup[] {
  // The shortest run is the quickest to read.
  const groups = groupedBy(
    runs.toSorted((a, b) => a.turns - b.turns),
    (run) => endingOf(run).signature,
  );
  return [...groups.values()].map((own) => {
    const [run] = own as [SideRun];
    const { summary, ...ending } = endingOf(run);
    const verdict = run.verdict ? ` The grader: ${excerpt(run.verdict, 160)}` : "";
    const example = exampleOf(run, run.turns, "view");
    return {
      ...ending,
      kind: "ending",
      severity: "note",
      summary: summary + verdict,
      ...membership(own),
      example,
      tokensWasted: 0,
    };
  });
}

function membership(runs: SideRun[]): Pick<ProblemGroup, "runs" | "failed" | "passed"> {
  const count = (outcome: boolean) => runs.filter(({ passed }) => passed === outcome).length;
  return { runs: runs.map(({ id }) => id), failed: count(false), passed: count(true) };
}

function exampleOf({ id, opener }: SideRun, turn: number, command: string): ProblemGroup["example"] {
  const quoted = opener.map((word) => (/^[\w./:,=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`));
  return { run: id, turn, command: ["turnscope", command, ...quoted].join(" ") };
}
