/** What goes wrong across many runs: the problems, worst first, over the evidence for the selected one. */
import { Box } from "ink";
import type { ReactNode } from "react";
import { describeDollars, percent } from "../../analysis/cost/wording.ts";
import type { ProblemGroup, ScanComparison, ScanResult, ScanTotals } from "../../runs/scan/result.ts";
import {
  describeComparison,
  describeRisk,
  describeSize,
  describeTotals,
  figureRows,
  problemRow,
} from "../../runs/scan/wording.ts";
import { compact, counted } from "../../trace/text.ts";
import { Rows, Rule } from "../components/rows.tsx";
import { type Column, Table } from "../components/table.tsx";
import { roomOf } from "../state/layout.ts";
import type { Change, InScan } from "../state/state.ts";
import { accent, bad, faint, good, type Line, line, strong, warn } from "../text/cells.ts";
import { atMost, type Rows as LaidOut, wrap } from "../text/flow.ts";
import { severitySign, warningRow } from "../views/marks.ts";
import { moving, type Screen, unlessBusy, within } from "./screen.ts";

/** The last row of the table stands for every run, so that those with no problem can be reached too. */
type Item = ProblemGroup | undefined;

function failures(group: Item, totals: ScanTotals): Line {
  const { failed, passed } = group ?? totals;
  // Without a grader, a run that does not say how it ended has not failed.
  const judged = totals.judgedBy === "ending" ? (group?.runs.length ?? totals.runs) : failed + passed;
  if (judged === 0) return [];
  const [share, risk] = [percent(failed / judged), group?.risk];
  return [
    risk?.verdict === "worse" ? bad(`↑ ${share}`) : risk?.verdict === "better" ? good(`↓ ${share}`) : faint(share),
  ];
}

const NARROWEST_FOR_WASTE = 60;

function columnsFor({ groups, totals }: ScanResult, width: number): Column<Item>[] {
  const wasteful = width < NARROWEST_FOR_WASTE ? [] : groups;
  const columns: (Column<Item> | false)[] = [
    { title: "Problem", cell: (group) => (group ? line(severitySign(group), group.title) : line(faint("  All runs"))) },
    { title: "Runs", cell: (group) => line(String(group?.runs.length ?? totals.runs)), isNumber: true },
    totals.judgedBy !== undefined && { title: "Failed", cell: (group) => failures(group, totals), isNumber: true },
    wasteful.some(({ tokensWasted }) => tokensWasted > 0) && {
      title: "Wasted",
      cell: (group) => line(group?.tokensWasted ? `${group.estimated ? "~" : ""}${compact(group.tokensWasted)}` : ""),
      isNumber: true,
    },
    wasteful.some(({ cost }) => cost) && {
      title: "Cost",
      cell: (group) => line(group?.cost ? describeDollars(group.cost) : ""),
      isNumber: true,
    },
  ];
  return columns.filter((column) => column !== false);
}

function* evidence(group: ProblemGroup, width: number): LaidOut {
  const risk = describeRisk(group);
  yield* wrap([strong(group.title), faint(`  ${describeSize(group)}`)], width, [severitySign(group)]);
  if (risk) yield* wrap(risk, width, line("  "));
  yield* wrap([faint("For example: "), group.summary], width, line("  "));
  yield* wrap(faint(group.advice), width, [faint("→ ")]);
}

function caveats({ warnings, skipped, runs }: ScanResult): string[] {
  return [
    ...warnings,
    ...skipped.map(({ path, reason }) => `Skipped ${path}: ${reason}`),
    ...runs.flatMap(({ id, warnings = [] }) => warnings.slice(0, 1).map((warning) => `${id}: ${warning}`)),
  ];
}

const VERDICT_TONES = { better: good, worse: bad, chance: faint };

function* comparison(against: ScanComparison, width: number): LaidOut {
  yield* [[], ...wrap(describeComparison(against).join(" "), width)];
  for (const row of [...figureRows(against), ...against.problems.map(problemRow)]) {
    const { name, before, after, change, says, verdict } = row;
    const phrases = [strong(name), `  ${before} → ${after}  `, faint(`${change}  `), VERDICT_TONES[verdict](says)];
    yield* wrap(phrases, width, line("  "), line("    "));
  }
}

function* report(result: ScanResult, width: number): LaidOut {
  for (const sentence of describeTotals(result.totals)) yield* wrap(sentence, width);
  if (result.against) yield* comparison(result.against, width);
  for (const group of result.groups)
    yield* [[], ...evidence(group, width), ...wrap(accent(group.example.command), width, line("  "))];
  yield [];
  for (const caveat of caveats(result)) yield* wrap(warn(caveat), width, [warn("! ")]);
}

function overview(state: InScan): Line[] {
  const { result, origin } = state.scan;
  const { width, height } = roomOf(state);
  const change = result.against ? `${describeComparison(result.against).join(" ")}\n` : "";
  const [size = "", ...outcomes] = describeTotals(result.totals);
  const most = Math.floor(height / 5);
  // A row for each sentence if there is room, or else a paragraph.
  const [apart = [], together = []] = ["\n", " "].map((gap) => [
    ...wrap([strong(change), [`${size}.`, ...outcomes].join(gap)], width),
  ]);
  return [
    line(strong("Turnscope"), `  ${counted(result.groups.length, "problem")}`, faint(`  ${origin}`)),
    ...atMost(apart.length <= most ? apart : together, most, width),
    ...warningRow(caveats(result), width),
    [],
  ];
}

const evidenceHeight = (state: InScan) => Math.min(Math.floor(roomOf(state).height / 3), 8);
const rankingHeight = (state: InScan) => roomOf(state).height - overview(state).length - evidenceHeight(state) - 1;

function Problems(state: InScan): ReactNode {
  const { result, cursor } = state.scan;
  const { groups, totals } = result;
  const { width } = roomOf(state);
  const group = groups[cursor];
  const verdict = groups.length === 0 ? [good(`✓ No problem was found in ${counted(totals.runs, "run")}.`)] : [];
  return (
    <>
      <Rows>{overview(state)}</Rows>
      <Box flexDirection="column" height={Math.min(rankingHeight(state), groups.length + 3)}>
        <Table
          columns={columnsFor(result, width)}
          items={[...groups, undefined]}
          cursor={cursor}
          width={width}
          height={rankingHeight(state)}
        />
      </Box>
      <Rule>{group ? line(faint("─ "), `Problem ${cursor + 1} of ${groups.length} `) : []}</Rule>
      <Rows>{group ? atMost(evidence(group, width), evidenceHeight(state), width) : [verdict]}</Rows>
    </>
  );
}

function move({ scan }: InScan, by: number): Change {
  return { scan: { ...scan, cursor: within(scan.cursor + by, scan.result.groups.length + 1) } };
}

export const problemsScreen: Screen<InScan> = {
  isOpen: ({ scan }) => scan !== undefined,
  Body: Problems,
  hints: () => [
    ["its runs", "open"],
    ["problem", "down", "up"],
    ["in full", "findings"],
    ["scan again", "scan"],
    ["copy command", "copy"],
  ],
  commands: {
    ...moving(move, rankingHeight),
    open: ({ scan }) => ({ scan: { ...scan, runs: { cursor: 0, filter: "" } } }),
    findings: ({ scan }) => ({ sheet: { title: "Problems", rows: ({ width }) => report(scan.result, width), top: 0 } }),
    copy: ({ scan: { result, cursor, origin } }) => ({
      effect: { type: "copy", text: result.groups[cursor]?.example.command ?? origin },
    }),
    scan: (state) => unlessBusy(state, { effect: { type: "scan" } }),
    back: ({ scan }) => (scan.hasList ? { scan: undefined, effect: { type: "list" } } : {}),
  },
};
