/** What went wrong, and where: in brief above the timeline, and in full on a sheet. */
import { describeTurns, type Finding, headlineOf, isCauseIn, isFault } from "../../analysis/report.ts";
import type { Run } from "../../runs/run.ts";
import { counted } from "../../trace/text.ts";
import { faint, good, type Line, line, strong, warn } from "../text/cells.ts";
import { atMost, type Rows, wrap } from "../text/flow.ts";
import { kindLabel, severitySign, warningRow } from "./marks.ts";

/** `signature` is that of a finding to prefer. */
type Place = { turn: number; signature?: string };

/** The fault at a turn, or else the nearest. A loop comes before its cause, and a note only where no fault is. */
function findingAt(findings: Finding[], { turn, signature }: Place): Finding | undefined {
  const distance = ({ firstTurn, lastTurn }: Finding) => Math.max(firstTurn - turn, turn - lastTurn, 0);
  const rank = (finding: Finding) =>
    finding.signature === signature ? -1 : finding.cause ? 0 : isFault(finding) ? 1 : 2;
  const candidates = findings.filter((finding) => !isCauseIn(findings, finding));
  return candidates.toSorted((a, b) => distance(a) - distance(b) || rank(a) - rank(b) || b.firstTurn - a.firstTurn)[0];
}

function sentence(finding: Finding, width: number, among: Finding[] = []): Rows {
  const { cause } = finding;
  const kind = kindLabel(finding);
  const title = { ...kind, text: kind.text.toUpperCase() };
  const place = faint(among.length > 1 ? ` (${among.indexOf(finding) + 1} of ${among.length})` : "");
  const why = cause ? ["  ", { ...kind, text: `${cause.kind.replaceAll("-", " ").toUpperCase()}:` }, " "] : ["  "];
  return wrap([title, " ", strong(describeTurns(finding)), place, ...why, headlineOf(finding)], width, [
    severitySign(finding),
  ]);
}

function withoutFaults(run: Run, width: number): Rows {
  const { isWell, sentences } = run.ending();
  if (!isWell) return wrap([warn(sentences[0] ?? ""), "  ", sentences.slice(1).join("  ")], width, [warn("✗ ")]);
  const verdict = run.status === "running" ? "No faults so far." : "No faults found.";
  // Too little of such a log's inputs is there for most faults to show.
  const caveat = warn(run.header.notReplayable ? `  ${run.header.notReplayable}` : "");
  return wrap([good(verdict), caveat, "  ", sentences.join(" ")], width, [good("✓ ")]);
}

/** At most `height` rows. A cause has first call on them. */
export function diagnosis(run: Run, place: Place, width: number, height: number, withAdvice: boolean): Line[] {
  const findings = run.findings();
  const finding = findingAt(findings, place);
  const rows: Line[] = [];
  const warning = warningRow(run.warnings, width);
  const add = (more: Rows, most: number) => {
    const room = Math.min(most, height - warning.length - rows.length);
    if (room > 0) rows.push(...atMost(more, room, width));
  };
  if (!findings.some(isFault)) add(withoutFaults(run, width), finding ? Math.max(height - 2, 1) : height);
  if (finding)
    add(
      sentence(
        finding,
        width,
        findings.filter((each) => !isCauseIn(findings, each)),
      ),
      height,
    );
  if (finding?.cause) add(wrap(finding.summary, width, line("  ")), 2);
  if (finding && withAdvice) add(wrap(faint(finding.advice), width, [faint("→ ")]), 2);
  return [...rows, ...warning].slice(0, height);
}

const FINDINGS_MEASURED = 8;

/** The same at every turn, so that the timeline does not jump about under the cursor. */
export function diagnosisHeight(run: Run, width: number, most: number, withAdvice: boolean): number {
  const starts = run
    .findings()
    .slice(0, FINDINGS_MEASURED)
    .map(({ firstTurn }) => firstTurn);
  return Math.max(...[1, ...starts].map((turn) => diagnosis(run, { turn }, width, most, withAdvice).length));
}

export function* findingsSheet(run: Run, width: number): Rows {
  const { task, fidelity, fidelityNote } = run.header;
  const margin = line("  ");
  for (const finding of run.findings()) {
    yield* sentence(finding, width);
    for (const { turn, text } of finding.cause?.quotes ?? [])
      yield* wrap(text, width, line(faint(`    turn ${turn}: `)));
    if (finding.cause) yield* wrap(finding.summary, width, margin);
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
