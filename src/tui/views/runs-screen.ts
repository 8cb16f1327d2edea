/** The list of runs. */
import { oneOfEachKind } from "../../analysis/report.ts";
import { labelOf } from "../../model/label.ts";
import type { RunSummary } from "../../runs/run.ts";
import { age, compact, counted, excerpt } from "../../trace/text.ts";
import { cursorOf, type Listed, listed } from "../state/run-list.ts";
import type { RunList } from "../state/state.ts";
import { accent, clip, faint, fit, joined, type Line, line, spread, strong, widthOf } from "../text/cells.ts";
import { type Rows, wrap } from "../text/flow.ts";
import type { Layout } from "./layout.ts";
import { kindLabel, statusLabel } from "./marks.ts";
import { selected } from "./timeline.ts";

type Column = { title: string; cell(row: Listed, now: number): Line; isNumber?: boolean };

function nameOf({ run, depth }: Listed): Line {
  return line(faint(depth > 0 ? `${"  ".repeat(depth - 1)}└ ` : ""), run.id);
}

function findingsOf({ findings }: RunSummary): Line {
  const kinds = oneOfEachKind(findings);
  return joined(
    kinds.map((kind) => [kindLabel(kind)]),
    faint(", "),
  );
}

function taskOf({ task = "", parent, source }: RunSummary): Line {
  const fork = parent?.turn ? `fork from turn ${parent.turn}: ` : "fork: ";
  return line(faint(source === "replay" ? "replay: " : parent ? fork : ""), excerpt(task, 300));
}

const COLUMNS: Column[] = [
  { title: "Run", cell: nameOf },
  { title: "Status", cell: ({ run }) => [statusLabel(run.status)] },
  { title: "Findings", cell: ({ run }) => findingsOf(run) },
  { title: "Turns", cell: ({ run }) => line(String(run.turns)), isNumber: true },
  { title: "Tokens", cell: ({ run }) => line(run.tokens === undefined ? "" : compact(run.tokens)), isNumber: true },
  { title: "Age", cell: ({ run }, now) => line(faint(age(run.timestamp, now))), isNumber: true },
];
const WIDE_COLUMNS: Column[] = [
  { title: "Model", cell: ({ run }) => line(faint(labelOf(run.model ?? ""))) },
  { title: "Task", cell: ({ run }) => taskOf(run) },
];

const NARROWEST_FOR_ONE_ROW = 130;
const GAP = "  ";

/** Each column is as wide as its content; while they do not fit, the widest gives way. */
function table(columns: Column[], rows: Listed[], now: number, width: number): Line[] {
  const cells = [
    columns.map(({ title }) => line(faint(title))),
    ...rows.map((row) => columns.map(({ cell }) => cell(row, now))),
  ];
  const widths = columns.map((_, at) => Math.max(...cells.map((row) => widthOf(row[at] ?? []))));
  const total = widths.reduce((sum, each) => sum + each + GAP.length, -GAP.length);
  for (let excess = total - width; excess > 0; excess--) {
    const widest = Math.max(...widths);
    widths[widths.lastIndexOf(widest)] = widest - 1;
  }
  const place = (cell: Line, at: number) =>
    columns[at]?.isNumber ? spread([], cell, widths[at] ?? 0) : fit(cell, widths[at] ?? 0);
  return cells.map((row) => joined(row.map(place), GAP));
}

/** On a narrow screen, a run's model and task go on a row of their own. */
function secondRow({ run, depth }: Listed, width: number): Line {
  const model = clip(line(faint(` ${labelOf(run.model ?? "")}`)), Math.floor(width / 3));
  return spread([...line("  ".repeat(depth + 1)), ...taskOf(run).map(({ text }) => faint(text))], model, width);
}

function runRows(list: RunList, rows: Listed[], { width, bodyHeight }: Layout, now: number): Line[] {
  const isWide = width >= NARROWEST_FOR_ONE_ROW;
  const count = Math.floor(bodyHeight / (isWide ? 1 : 2));
  const cursor = cursorOf(rows, list);
  const top = Math.max(Math.min(cursor - Math.floor(count / 2), rows.length - count), 0);
  const visible = rows.slice(top, top + count);
  const [titles = [], ...cells] = table(isWide ? [...COLUMNS, ...WIDE_COLUMNS] : COLUMNS, visible, now, width - 2);
  const drawn = visible.flatMap((row, at) => {
    const isSelected = top + at === cursor;
    const sign = row.run.id === list.marked ? "* " : isSelected ? "▸ " : "  ";
    const first = fit([accent(sign), ...(cells[at] ?? [])], width);
    return [isSelected ? selected(first) : first, ...(isWide ? [] : [[...line("  "), ...secondRow(row, width - 2)]])];
  });
  return [[...line("  "), ...titles], ...drawn];
}

const WAYS_TO_START = {
  "turnscope demo": "watch an agent loop, and see why; needs no key",
  "turnscope run TASK --url URL": "give the browser agent a task, or press a",
  "turnscope record -- COMMAND": "record your own agent, in any language",
  "turnscope view FILE": "open a log that you already have",
};

function* welcome(width: number): Rows {
  yield line(strong("  No runs yet."), " Make one, and it will appear here:");
  for (const [command, purpose] of Object.entries(WAYS_TO_START)) {
    yield [];
    yield line("    ", accent(command));
    yield* wrap(faint(purpose), width, line("    "));
  }
}

export function runsScreen(list: RunList, layout: Layout, now: number): Line[] {
  const rows = listed(list);
  const total = counted(list.runs?.length ?? 0, "run");
  const count = list.filter ? `${rows.length} of ${total} match "${list.filter}"` : total;
  const title = line(strong("Turnscope"), "  ", list.runs ? count : "", faint(`  ${list.origin}`));
  if (!list.runs) return [title];
  if (list.runs.length === 0) return [title, [], ...welcome(layout.width)];
  return [
    title,
    [],
    ...(rows.length > 0 ? runRows(list, rows, layout, now) : [line(faint("  Esc clears the filter."))]),
  ];
}
