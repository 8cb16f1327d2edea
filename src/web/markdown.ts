/** A run's diagnosis or a scan's problems, short enough to paste into an issue or hand to a coding assistant. */
import { type DiffLine, foldLines, SIGNS } from "../analysis/diff/lines.ts";
import type { Change, TurnDiff } from "../analysis/diff/turn-diff.ts";
import { sharedEnds } from "../analysis/diff/word-marks.ts";
import { describeTurns, type Finding, isFault } from "../analysis/report.ts";
import { describeModel, describeTrials } from "../replay/wording.ts";
import type { Run } from "../runs/run.ts";
import type { ScanComparison, ScanResult } from "../runs/scan/result.ts";
import * as words from "../runs/scan/wording.ts";
import { compact, counted, excerpt, printable } from "../trace/text.ts";
import type { Overview, Replay } from "./protocol.ts";
import { keyRemover, overviewOf, turnViewOf } from "./views.ts";
import { causeTest, factsOf, headlineOf, remarksOn, verdictOf } from "./wording.ts";

// Together these keep any run's report well inside the 65,536 characters that a GitHub issue takes.
const MOST = { findings: 6, warnings: 5, evidence: 8, changes: 4, lines: 10, width: 160, prose: 600 };

export function markdownReport(run: Run): string {
  const withoutKeys = keyRemover();
  const overview = withoutKeys(overviewOf(run));
  const isCause = causeTest(overview.findings);
  const findings = overview.findings.filter((finding) => isFault(finding) || !isCause(finding));
  const diffed = new Set<number>();

  /** A loop and its cause start at the same turn, and one diff serves both. */
  function diffAt(turn: number): string[] {
    if (diffed.has(turn) || turn > run.turnCount) return [];
    diffed.add(turn);
    const { diff, row } = withoutKeys(turnViewOf(run, turn));
    return diff ? diffBlocks(diff, row?.action) : [];
  }

  const blocks = [
    `# Turnscope: ${plain(run.id)}`,
    factList(overview),
    ...findings
      .slice(0, MOST.findings)
      .flatMap((finding) => [...findingBlocks(finding), ...(isFault(finding) ? diffAt(finding.firstTurn) : [])]),
    ...more(findings, MOST.findings, "finding").map((line) => `${line}: \`turnscope check\` lists them all.`),
    ...(overview.ending.isWell ? [] : ["## How it ended", ...overview.ending.sentences.map(plain)]),
    ...(overview.ending.isWell && !findings.some(isFault) ? ["No loop or other fault was found."] : []),
    ...overview.replays.slice(0, 1).flatMap(replayBlocks),
  ];
  return `${blocks.join("\n\n")}\n`;
}

export function markdownScanReport(result: ScanResult): string {
  const { totals, groups, warnings, skipped, against } = keyRemover()({ ...result, runs: [] });
  const unread = skipped.length > 0 ? [`${counted(skipped.length, "file")} could not be read.`] : [];
  const blocks = [
    "# Turnscope scan",
    ...[...words.describeTotals(totals), ...warnings, ...unread].map(plain),
    ...(against ? comparisonBlocks(against) : []),
    ...groups
      .slice(0, MOST.findings)
      .flatMap((group) => [
        `## ${plain(group.kind)}: ${plain(group.title)}`,
        plain(`${words.describeSize(group)}. ${words.describeRisk(group) ?? ""}`),
        `**For example:** ${plain(group.summary)}`,
        fenced("text", [group.example.command]),
        `**Try next:** ${plain(group.advice)}`,
      ]),
    ...more(groups, MOST.findings, "problem").map((line) => `${line}: \`turnscope scan --all\` lists them all.`),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function comparisonBlocks(comparison: ScanComparison): string[] {
  const rows = [...words.figureRows(comparison), ...comparison.problems.slice(0, MOST.lines).map(words.problemRow)];
  const lines = rows.map(({ name, before, after, change, says }) => [name, before, after, change, says].map(plain));
  const table = [["What", "Before", "After", "Change (95%)", "Verdict"], Array(5).fill("---"), ...lines];
  return [
    "## Did the change help?",
    plain(words.describeComparison(comparison).join(" ")),
    table.map((cells) => `| ${cells.join(" | ")} |`).join("\n"),
  ];
}

function factList(run: Overview): string {
  const facts = [
    ["Task", run.task],
    ["Run", [...(run.status === "unknown" ? [] : [run.status]), ...factsOf(run)].join(", ")],
    ["Ended", run.reason],
    ["Answer", run.answer],
    ["Inputs", run.fidelity === "exact" ? undefined : [run.fidelity, run.fidelityNote].filter(Boolean).join(": ")],
    ...capped(run.warnings, MOST.warnings, "warning").map((warning) => ["Warning", warning]),
  ];
  return facts.flatMap(([name, text]) => (text ? `- **${name}:** ${plain(text)}` : [])).join("\n");
}

function findingBlocks(finding: Finding): string[] {
  const { kind, cause, summary, advice, tokensWasted } = finding;
  const evidence = [...(cause?.quotes ?? []).map(({ turn, text }) => `Turn ${turn}: ${text}`), ...finding.evidence];
  const waste = tokensWasted ? `, ${compact(tokensWasted)} tokens wasted` : "";
  return [
    `## ${kind} (${describeTurns(finding)}${waste})`,
    ...(cause ? [`**Cause, ${cause.kind}:** ${plain(cause.summary)}`] : []),
    plain(summary),
    ...(evidence.length > 0 ? [fenced("text", capped(evidence, MOST.evidence, "line"))] : []),
    `**Try next:** ${plain(advice)}`,
  ];
}

function replayBlocks(replay: Replay): string[] {
  // A conclusion states its own counts.
  const counts = replay.models.flatMap((model) =>
    model.trials.length > 0 && !model.conclusion ? `${describeModel(model)} repeats ${describeTrials(model)}.` : [],
  );
  const lines = capped([...counts, ...remarksOn(replay)], MOST.lines, "line");
  return [
    `## Latest replay${replay.verdict ? `: ${replay.verdict}` : ""}`,
    plain(headlineOf(replay)),
    ...(lines.length > 0 ? [lines.map((line) => `- ${plain(line)}`).join("\n")] : []),
  ];
}

function diffBlocks(diff: TurnDiff, action: string | undefined): string[] {
  const verdict = verdictOf(diff);
  const same = diff.sections.filter(({ counts }) => Object.keys(counts).length === 0).map(({ section }) => section);
  const lines = [...diff.changes.slice(0, MOST.changes).flatMap(hunkOf), ...more(diff.changes, MOST.changes, "change")];
  const sentences = [
    action && `Turn ${diff.from} did: ${plain(action)}.`,
    verdict && plain(`${verdict.title} ${verdict.detail}`),
    same.length > 0 && `Unchanged: ${same.join(", ")}.`,
  ];
  return [
    `### Input of turn ${diff.from} against turn ${diff.to}`,
    sentences.filter(Boolean).join(" "),
    ...(lines.length > 0 ? [fenced("diff", lines)] : []),
  ];
}

function hunkOf({ label, kind, lines }: Change): string[] {
  const rows = foldLines(lines, 1).map((row) =>
    row.kind === "fold" ? "  …" : `${SIGNS[row.kind]} ${fromChange(row)}`,
  );
  return [`@@ ${label}: ${kind} @@`, ...capped(rows, MOST.lines, "line")];
}

/** A long line starts near its first difference, which cutting its end would otherwise hide. */
function fromChange({ text, counterpart }: DiffLine): string {
  const start = counterpart === undefined ? 0 : sharedEnds(text, counterpart).start - MOST.width / 2;
  return start > 0 ? `…${[...text.slice(start)].slice(1).join("")}` : text;
}

function capped(lines: string[], most: number, noun: string): string[] {
  return [...lines.slice(0, most), ...more(lines, most, noun)];
}

function more(items: unknown[], shown: number, noun: string): string[] {
  return items.length > shown ? [`… and ${counted(items.length - shown, `more ${noun}`)}`] : [];
}

/** The fence is longer than any run of backticks inside, so nothing from the trace can close it. */
function fenced(language: string, lines: string[]): string {
  const clip = (line: string) =>
    line.length > MOST.width ? `${[...line.slice(0, MOST.width)].slice(0, -1).join("")}…` : line;
  const body = lines.map((line) => clip(printable(line).replaceAll("\n", " "))).join("\n");
  const fence = "`".repeat(Math.max(2, ...(body.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}${language}\n${body}\n${fence}`;
}

/** Trace text as one line that Markdown reads as no markup, link, image or HTML. */
function plain(text: string): string {
  return printable(excerpt(text, MOST.prose))
    .replace(/[\\`*[\]~|$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#>+=-]|(?<=^\d+)[.)]|&(?=#?\w+;)/gu, "\\$&")
    .replaceAll("<", "&lt;");
}
