/** The runs that have one problem, the best example first. Each opens at the turn where it shows. */
import type { ReactNode } from "react";
import { totalOf } from "../../analysis/cost/profile.ts";
import { describeDollars } from "../../analysis/cost/wording.ts";
import { describeTurns } from "../../analysis/report.ts";
import type { ScanFinding, ScannedRun } from "../../runs/scan/result.ts";
import { compact, counted, excerpt } from "../../trace/text.ts";
import { Rows } from "../components/rows.tsx";
import { type Column, Table } from "../components/table.tsx";
import { blank, form } from "../state/forms.ts";
import { roomOf, tableHeight } from "../state/layout.ts";
import { holdsWords } from "../state/run-list.ts";
import type { Change, InScan, ScanView, State } from "../state/state.ts";
import { bad, faint, good, type Line, line, type Span, strong } from "../text/cells.ts";
import { severitySign, statusLabel } from "../views/marks.ts";
import { moving, type Screen, within } from "./screen.ts";

type Open = InScan & { scan: Required<Pick<ScanView, "runs">> };
type Item = { run: ScannedRun; finding?: ScanFinding };

function itemsOf({ result, cursor, runs: { filter } }: Open["scan"]): Item[] {
  const group = result.groups[cursor];
  const byId = new Map(result.runs.map((run) => [run.id, run]));
  const items = (group?.runs.flatMap((id) => byId.get(id) ?? []) ?? result.runs).map((run) => ({
    run,
    finding: run.findings.find((finding) => !group || finding.group === group.signature),
  }));
  return items.filter(({ run, finding }) =>
    holdsWords([run.id, outcomeOf(run).text, run.task, run.model, run.verdict, finding?.summary], filter),
  );
}

function outcomeOf({ passed, status }: ScannedRun): Span {
  return passed === undefined ? statusLabel(status) : passed ? good("passed") : bad("failed");
}

/** Runs of one folder differ at the end of their paths, so it is the start that gives way. */
function nameOf({ id }: ScannedRun, width: number): Line {
  const characters = [...id];
  return characters.length > width ? line(faint("…"), characters.slice(1 - width).join("")) : line(id);
}

const WIDTH_OF_PLACE = 24;
const WIDTH_OF_FIGURES = 48;
const NARROWEST_FOR_FIGURES = 70;

function columnsFor(width: number, isPriced: boolean): Column<Item>[] {
  const cost = ({ run }: Item) => line(run.dollars === undefined ? "" : describeDollars(run.dollars));
  const hasFigures = width >= NARROWEST_FOR_FIGURES;
  const place: Column<Item>[] = [
    { title: "Run", cell: ({ run }) => nameOf(run, width - (hasFigures ? WIDTH_OF_FIGURES : WIDTH_OF_PLACE)) },
    { title: "Outcome", cell: ({ run }) => [outcomeOf(run)] },
    { title: "Where", cell: ({ finding }) => line(finding ? describeTurns(finding) : "") },
  ];
  if (!hasFigures) return place;
  return [
    ...place,
    { title: "Turns", cell: ({ run }) => line(String(run.turns)), isNumber: true },
    {
      title: "Tokens",
      cell: ({ run }) => line(`${run.estimated ? "~" : ""}${compact(totalOf(run.tokens))}`),
      isNumber: true,
    },
    ...(isPriced ? [{ title: "Cost", cell: cost, isNumber: true }] : []),
  ];
}

function story({ run, finding }: Item, width: number): Line[] {
  const outcome = finding?.summary ?? (run.verdict ? `Grader: ${run.verdict}` : "");
  return [run.task ?? "", outcome].map((text) => line(faint(`  ${excerpt(text, width)}`)));
}

function ProblemRuns(state: Open): ReactNode {
  const { result, cursor, runs } = state.scan;
  const { width } = roomOf(state);
  const [group, items] = [result.groups[cursor], itemsOf(state.scan)];
  const total = counted((group ?? result).runs.length, "run");
  const count = runs.filter ? `${items.length} of ${total} match "${runs.filter}"` : total;
  return (
    <>
      <Rows>{[group ? line(`${count}  `, severitySign(group), strong(group.title)) : line(count), []]}</Rows>
      <Table
        columns={columnsFor(width, result.totals.dollars !== undefined)}
        below={{ height: 2, rows: story }}
        items={items}
        cursor={runs.cursor}
        width={width}
        height={tableHeight(state)}
      />
    </>
  );
}

function move({ scan }: Open, by: number): Change {
  return { scan: { ...scan, runs: { ...scan.runs, cursor: within(scan.runs.cursor + by, itemsOf(scan).length) } } };
}

function open({ scan }: Open): Change {
  const item = itemsOf(scan)[scan.runs.cursor];
  if (!item) return {};
  const { run, finding } = item;
  const isEnding = scan.result.groups[scan.cursor]?.kind === "ending";
  const at = isEnding ? { kind: "ending", firstTurn: run.turns } : finding;
  return { effect: { type: "open", id: run.path, run: run.run, at } };
}

const narrow = (filter: string, { scan }: State): Change => ({
  scan: scan && { ...scan, runs: { cursor: 0, filter } },
});

export const problemRunsScreen: Screen<Open> = {
  isOpen: ({ scan }) => scan?.runs !== undefined,
  Body: ProblemRuns,
  hints: () => [
    ["open", "open"],
    ["run", "down", "up"],
    ["problems", "back"],
    ["filter", "search"],
    ["copy path", "copy"],
  ],
  commands: {
    ...moving<Open>(move, (state) => Math.floor(tableHeight(state) / 3)),
    open,
    search: ({ scan }) => form([{ ...blank("Filter"), before: scan.runs.filter }], () => ({}), narrow),
    copy: ({ scan }) => ({ effect: { type: "copy", text: itemsOf(scan)[scan.runs.cursor]?.run.path ?? scan.origin } }),
    back: (state) => (state.scan.runs.filter ? narrow("", state) : { scan: { ...state.scan, runs: undefined } }),
  },
};
