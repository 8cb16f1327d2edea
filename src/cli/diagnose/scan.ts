import { isFault } from "../../analysis/report.ts";
import { groupedBy } from "../../runs/scan/grouped.ts";
import type { ProblemGroup, ScanComparison, ScanOptions, ScanResult } from "../../runs/scan/result.ts";
import { scan as scanPaths, shownPath } from "../../runs/scan/scan.ts";
import * as words from "../../runs/scan/wording.ts";
import { counted, excerpt } from "../../trace/text.ts";
import type { JsonFlag } from "../arguments.ts";
import { note, print, printJson, printTable, progressBar, type Style, styled } from "../output.ts";
import { type GateFlags, gateOf, writeJunit } from "./gate.ts";

type ScanFlags = JsonFlag &
  GateFlags &
  Omit<ScanOptions, "dir" | "mayRead" | "onProgress" | "signal"> & { all?: boolean };

// What fits on a first screen.
const MOST = { inFull: 4, onOneLine: 6, compared: 10, skipped: 5 };

const COLOURS: Record<words.ComparisonRow["verdict"], Style> = { better: "green", worse: "red", chance: "dim" };

export async function scan(paths: string[], flags: ScanFlags): Promise<void> {
  const rules = flags.rules ? await (await import("../../runs/scan/own-rules.ts")).loadRules(flags.rules) : [];
  const gate = await gateOf(flags.failOn, rules);
  const progress = progressBar("Scanning");
  const result = await scanPaths(paths, { ...flags, onProgress: progress.update }).finally(progress.clear);
  if (flags.junit) writeJunit(flags.junit, result.runs, gate, result.skipped);
  if (result.runs.some(({ findings }) => findings.some(gate))) process.exitCode = 1;
  for (const warning of result.warnings) note(styled("yellow", warning));
  if (flags.json) return printJson(result);

  const most = flags.all ? { inFull: Infinity, onOneLine: 0, compared: Infinity, skipped: Infinity } : MOST;
  if (result.against) await printComparison(result.against, most.compared);
  else await printProblems(result, most);
  printSkipped(result, most.skipped);
}

async function printProblems({ totals, groups }: ScanResult, most: typeof MOST): Promise<void> {
  const [size = "", ...outcomes] = words.describeTotals(totals);
  print(styled("bold", size));
  for (const line of outcomes) print(line);
  if (groups.length === 0) return print(styled("green", "\nNo problems found."));

  groups.slice(0, most.inFull).forEach(printProblem);
  const brief = groups.slice(most.inFull, most.inFull + most.onOneLine);
  if (brief.length > 0) print();
  await printTable(
    brief.map((group, at) => [
      `${most.inFull + at + 1}.`,
      styled(colourOf(group), excerpt(group.title, 60)),
      words.describeSize(group) + (group.risk ? `; ${group.failed} failed` : ""),
    ]),
  );
  const rest = groups.length - most.inFull - most.onOneLine;
  if (brief.length > 0) print(styled("dim", `${rest > 0 ? `And ${rest} more. ` : ""}--all shows each in full.`));
}

function colourOf(group: ProblemGroup): Style {
  return isFault(group) || group.risk?.verdict === "worse" ? "red" : "yellow";
}

function printProblem(group: ProblemGroup, at: number): void {
  const { title, summary, advice, example } = group;
  const risk = words.describeRisk(group);
  print(`\n${at + 1}. `, styled(colourOf(group), title), styled("bold", `  ${words.describeSize(group)}`));
  if (risk) print(`   ${risk}`);
  print(styled("dim", "   For example: "), excerpt(summary, 400));
  print(styled("cyan", "   Try: "), advice);
  print(styled("cyan", `   ${example.command}`));
}

async function printComparison(comparison: ScanComparison, most: number): Promise<void> {
  const [compared = "", answer = ""] = words.describeComparison(comparison);
  print(compared);
  print(styled("bold", answer), "\n");
  const rows = [...words.figureRows(comparison), ...comparison.problems.slice(0, most).map(words.problemRow)];
  await printTable([
    ["", "before", "after", "change (95% interval)", ""].map((heading) => styled("dim", heading)),
    ...rows.map(({ name, before, after, change, says, verdict }) => [
      excerpt(name, 48),
      before,
      after,
      change,
      styled(COLOURS[verdict], says),
    ]),
  ]);
  const rest = comparison.problems.length - most;
  if (rest > 0) print(styled("dim", `And ${counted(rest, "more problem")} that changed less. --all shows each.`));
  for (const [label, tasks] of [
    ["Broken", comparison.broken],
    ["Fixed", comparison.fixed],
  ] as const) {
    if (tasks.length > 0) print(styled("bold", `\n${label}`));
    for (const task of tasks.slice(0, most / 2)) print(`  ${excerpt(task, 110)}`);
    if (tasks.length > most / 2) print(styled("dim", `  and ${tasks.length - most / 2} more`));
  }
}

function printSkipped({ skipped, runs }: ScanResult, most: number): void {
  const damaged = runs.flatMap(({ id, warnings = [] }) => warnings.slice(0, 1).map((reason) => ({ path: id, reason })));
  const lists = { "Not read": skipped, "Read with warnings": damaged };
  for (const [heading, files] of Object.entries(lists)) {
    if (files.length > 0) print(styled("yellow", `\n${heading}: ${counted(files.length, "file")}`));
    const reasons = groupedBy(files, ({ reason }) => reason);
    const lines =
      files.length <= most
        ? files.map(({ path, reason }) => [shownPath(path), reason])
        : [...reasons].map(([reason, [first, ...alike]]) => [
            shownPath(first?.path ?? "") + (alike.length > 0 ? ` and ${alike.length} more` : ""),
            reason,
          ]);
    for (const [name, reason = ""] of lines.slice(0, most)) print(`  ${name}: `, styled("dim", excerpt(reason, 160)));
    if (lines.length > most) print(styled("dim", "  --all lists the rest."));
  }
}
