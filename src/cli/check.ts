import { describeTurns, type Finding, type IdenticalGroup, isFault } from "../analysis/report.ts";
import type { Run } from "../runs/run.ts";
import { compact, counted } from "../trace/text.ts";
import type { RunFlags } from "./arguments.ts";
import { openRun } from "./open.ts";
import { print, printJson, styled } from "./output.ts";

const MOST_FINDINGS = 30;
const MOST_GROUPS = 5;
const MOST_SPANS = 6;

export async function check(ref: string, flags: RunFlags): Promise<void> {
  const run = await openRun(ref, flags);
  const findings = run.findings();
  if (findings.some(isFault)) process.exitCode = 1;
  if (!flags.json) return printDiagnosis(run, ref, flags);

  const { format, status, turns, toolCalls, tokens } = run.summary();
  const { fidelity, fidelityNote } = run.header;
  const identical = run.identical();
  printJson({
    run: run.id,
    format,
    fidelity,
    fidelityNote,
    status,
    turns,
    toolCalls,
    tokens,
    identical,
    findings,
    warnings: run.warnings,
  });
}

function printDiagnosis(run: Run, ref: string, flags: RunFlags): void {
  const { format, status, turns, toolCalls, tokens } = run.summary();
  const { fidelity, fidelityNote } = run.header;
  const facts = [
    format,
    status !== "unknown" && status,
    counted(turns, "turn"),
    counted(toolCalls, "tool call"),
    tokens && `${compact(tokens)} tokens`,
  ];
  print(styled("bold", run.id), `  ${facts.filter(Boolean).join(", ")}`);
  print(styled("dim", `Inputs are ${fidelity}${fidelityNote ? `: ${fidelityNote}` : "."}`));

  const findings = run.findings();
  const faults = findings.filter(isFault);
  printFindings([...faults, ...findings.filter((finding) => !isFault(finding))].slice(0, MOST_FINDINGS));
  if (findings.length > MOST_FINDINGS) print(`\n${findings.length - MOST_FINDINGS} more findings are in --json.`);
  printIdentical(run.identical());

  if (faults.length === 0) print(styled("green", "\nNo faults found."));
  else
    print("\n", styled("red", `${counted(faults.length, "fault")}.`), turns > 1 ? pointerTo(faults, ref, flags) : "");
}

/** The command that shows the cause. A name that a shell would need quoted is left for the user to fill in. */
function pointerTo(faults: Finding[], ref: string, { run, map }: RunFlags): string {
  const { kind, firstTurn = 1, establishedAt } = faults.find((fault) => fault.kind === "blind-spot") ?? faults[0] ?? {};
  const turn = kind === "blind-spot" ? firstTurn : Math.max((establishedAt ?? firstTurn) - 1, 1);
  const target = /^[\w./][\w./-]*$/.test(ref) ? ref : "RUN";
  return ` Look closer with: turnscope diff ${target} ${turn}${run ? ` --run ${run}` : ""}${map ? " --map …" : ""}`;
}

/** Each after a blank line. */
export function printFindings(findings: Finding[], say: typeof print = print): void {
  for (const finding of findings) {
    const { kind, summary, evidence, advice, tokensWasted, estimated } = finding;
    const cost = tokensWasted ? `, ${estimated ? "about " : ""}${compact(tokensWasted)} tokens wasted` : "";
    say("\n", styled(isFault(finding) ? "red" : "yellow", kind), styled("bold", `  ${describeTurns(finding)}`), cost);
    say(`  ${summary}`);
    for (const line of evidence) say(styled("dim", `    ${line}`));
    say(styled("cyan", "  Try: "), advice);
  }
}

function printIdentical(groups: IdenticalGroup[]): void {
  if (groups.length > 0) print(styled("bold", "\nIdentical inputs"));
  const largest = new Set(groups.toSorted((a, b) => b.turns.length - a.turns.length).slice(0, MOST_GROUPS));
  for (const group of groups)
    if (largest.has(group)) print(`  ${group.level.padEnd(11)}  turns ${spansOf(group.turns)}`);
  if (groups.length > MOST_GROUPS)
    print(styled("dim", `  ${counted(groups.length - MOST_GROUPS, "smaller group")} in --json`));
}

/** `2-8, 11, 13`. */
function spansOf(turns: number[]): string {
  const spans: [number, number][] = [];
  for (const turn of turns) {
    const last = spans.at(-1);
    if (last && last[1] + 1 === turn) last[1] = turn;
    else spans.push([turn, turn]);
  }
  const shown = spans.slice(0, MOST_SPANS).map(([first, last]) => (first === last ? first : `${first}-${last}`));
  return shown.join(", ") + (spans.length > MOST_SPANS ? `, … (${turns.length} in all)` : "");
}
