/** What went wrong, and where: in brief above the timeline, and in full on a sheet. */
import { describeTurns, type Finding, isFault } from "../../analysis/report.ts";
import type { Run } from "../../runs/run.ts";
import { counted } from "../../trace/text.ts";
import { clip, faint, good, type Line, line, type Piece, strong, warn } from "../text/cells.ts";
import { atMost, type Rows, wrap } from "../text/flow.ts";
import { kindLabel } from "./marks.ts";

const overlap = (a: Finding, b: Finding) => a.firstTurn <= b.lastTurn && b.firstTurn <= a.lastTurn;

/** The finding at a turn, or else the nearest, with one that goes with it: a loop, then its cause. */
function findingsAt(findings: Finding[], turn: number): Finding[] {
  const distance = ({ firstTurn, lastTurn }: Finding) => Math.max(firstTurn - turn, turn - lastTurn, 0);
  const byRelevance = findings.toSorted(
    (a, b) => distance(a) - distance(b) || Number(isFault(b)) - Number(isFault(a)) || b.firstTurn - a.firstTurn,
  );
  const [nearest] = byRelevance;
  const companion = nearest && byRelevance.find((other) => other.kind !== nearest.kind && overlap(nearest, other));
  const pair = [nearest, companion].filter((finding) => finding !== undefined);
  return companion?.kind === "loop" ? pair.reverse() : pair;
}

function sentence(finding: Finding, width: number, among: Finding[] = []): Rows {
  const kind = kindLabel(finding.kind);
  const title = { ...kind, text: kind.text.toUpperCase() };
  const sign = { ...kind, text: isFault(finding) ? "✗ " : "· " };
  const place = faint(among.length > 0 ? ` (${among.indexOf(finding) + 1} of ${among.length})` : "");
  return wrap([title, " ", strong(describeTurns(finding)), place, "  ", finding.summary], width, [sign]);
}

function ending({ end, status }: Run): Piece[] {
  if (status === "interrupted") return [warn("Its writer stopped before the run ended.")];
  return end?.answer ? [faint("Answer: "), end.answer] : [end?.reason ?? ""];
}

function withoutFaults(run: Run, width: number): Rows {
  const wentWell = ["done", "running", "unknown"].includes(run.status);
  if (!wentWell) return wrap([warn(run.status.toUpperCase()), "  ", ...ending(run)], width, [warn("✗ ")]);
  const verdict = run.status === "running" ? "No faults so far." : "No faults found.";
  return wrap([good(verdict), "  ", ...ending(run)], width, [good("✓ ")]);
}

function warningRow({ warnings }: Run, width: number): Line[] {
  const more = warnings.length > 1 ? `${warnings.length} warnings (w). ` : "";
  return warnings.slice(0, 1).map((first) => clip(line(warn(`! ${more}${first}`)), width));
}

/** At most `height` rows. A cause has first call on them. */
export function diagnosis(run: Run, turn: number, width: number, height: number, withAdvice: boolean): Line[] {
  const findings = run.findings();
  const shown = findingsAt(findings, turn);
  const among = shown.length < findings.length ? findings : [];
  const [cause, loop] = shown.toReversed();
  const outcome = findings.some(isFault) ? [] : atMost(withoutFaults(run, width), cause ? 1 : 2, width);
  const warning = warningRow(run, width);
  const room = height - outcome.length - warning.length;

  const causeRows = cause ? atMost(sentence(cause, width, among), Math.max(loop ? room - 2 : room, 1), width) : [];
  const loopRows = loop ? atMost(sentence(loop, width, among), room - causeRows.length, width) : [];
  const spare = withAdvice ? room - causeRows.length - loopRows.length : 0;
  const advice = cause ? atMost(wrap(faint(cause.advice), width, [faint("→ ")]), Math.min(spare, 2), width) : [];
  return [...outcome, ...loopRows, ...causeRows, ...advice, ...warning].slice(0, height);
}

const FINDINGS_MEASURED = 8;

/** The same at every turn, so that the timeline does not jump about under the cursor. */
export function diagnosisHeight(run: Run, width: number, most: number, withAdvice: boolean): number {
  const starts = run
    .findings()
    .slice(0, FINDINGS_MEASURED)
    .map(({ firstTurn }) => firstTurn);
  return Math.max(...[1, ...starts].map((turn) => diagnosis(run, turn, width, most, withAdvice).length));
}

export function* findingsSheet(run: Run, width: number): Rows {
  const { task, fidelity, fidelityNote } = run.header;
  const margin = line("  ");
  for (const finding of run.findings()) {
    yield* sentence(finding, width);
    for (const evidence of finding.evidence) yield* wrap(evidence, width, line(faint("    · ")));
    if (finding.tokensWasted) yield line(faint(`    · ${counted(finding.tokensWasted, "token")} brought nothing new.`));
    yield* wrap([strong("Try: "), finding.advice], width, margin);
    yield [];
  }
  if (!run.findings().some(isFault)) yield* [...withoutFaults(run, width), []];
  for (const warning of run.warnings) yield* wrap(warn(warning), width, [warn("! ")]);

  const facts = {
    Task: task,
    Answer: run.end?.answer,
    Ended: run.end?.reason,
    Inputs: [fidelity, fidelityNote].filter(Boolean).join(": "),
    File: run.path,
  };
  for (const [name, text] of Object.entries(facts)) if (text) yield* wrap(text, width, [faint(`  ${name}`.padEnd(10))]);
}
