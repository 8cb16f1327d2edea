/** The list of runs. */
import { Box } from "ink";
import type { ReactNode } from "react";
import { oneOfEachKind } from "../../analysis/report.ts";
import { labelOf } from "../../model/label.ts";
import type { RunSummary } from "../../runs/run.ts";
import { age, compact, counted, excerpt } from "../../trace/text.ts";
import { Rows } from "../components/rows.tsx";
import { type Column, Table } from "../components/table.tsx";
import { blank, form } from "../state/forms.ts";
import { roomOf, tableHeight } from "../state/layout.ts";
import { cursorOf, type Listed, listed, moveInList, selectedRun } from "../state/run-list.ts";
import type { Change, State } from "../state/state.ts";
import { accent, clip, faint, joined, type Line, line, spread, strong } from "../text/cells.ts";
import { wrap } from "../text/flow.ts";
import { kindLabel, statusLabel } from "../views/marks.ts";
import { ask, askForTask, compareWith, moving, type Screen, say, unlessBusy } from "./screen.ts";

function findingsOf({ findings }: RunSummary): Line {
  const kinds = oneOfEachKind(findings).map((kind) => [kindLabel(kind)]);
  return joined(kinds, faint(", "));
}

function taskOf({ task = "", parent, source }: RunSummary): Line {
  const fork = parent?.turn ? `fork from turn ${parent.turn}: ` : "fork: ";
  return line(faint(source === "replay" ? "replay: " : parent ? fork : ""), excerpt(task, 300));
}

const COLUMNS: Column<Listed>[] = [
  { title: "Run", cell: ({ run, depth }) => line(faint(depth > 0 ? `${"  ".repeat(depth - 1)}└ ` : ""), run.id) },
  { title: "Status", cell: ({ run }) => [statusLabel(run.status)] },
  { title: "Findings", cell: ({ run }) => findingsOf(run) },
  { title: "Turns", cell: ({ run }) => line(String(run.turns)), isNumber: true },
  { title: "Tokens", cell: ({ run }) => line(run.tokens === undefined ? "" : compact(run.tokens)), isNumber: true },
  { title: "Age", cell: ({ run }) => line(faint(age(run.timestamp))), isNumber: true },
];
const WIDE_COLUMNS: Column<Listed>[] = [
  ...COLUMNS,
  { title: "Model", cell: ({ run }) => line(faint(labelOf(run.model ?? ""))) },
  { title: "Task", cell: ({ run }) => taskOf(run) },
];

const NARROWEST_FOR_ONE_ROW = 130;

/** On a narrow screen, a run's task and model go on a row of their own. */
function taskAndModel({ run, depth }: Listed, width: number): Line[] {
  const model = clip(line(faint(` ${labelOf(run.model ?? "")}`)), Math.floor(width / 3));
  return [spread([...line("  ".repeat(depth + 1)), ...taskOf(run).map(({ text }) => faint(text))], model, width)];
}

const WAYS_TO_START = {
  "turnscope demo": "watch an agent loop, and see why; needs no key",
  "turnscope run TASK --url URL": "give the browser agent a task, or press a",
  "turnscope record -- COMMAND": "record your own agent, in any language",
  "turnscope view FILE": "open a log that you already have",
};

function Welcome({ width }: { width: number }): ReactNode {
  return (
    <Box flexDirection="column" marginLeft={2} flexShrink={0}>
      <Rows>{[line(strong("No runs yet."), " Make one, and it will appear here:")]}</Rows>
      {Object.entries(WAYS_TO_START).map(([command, purpose]) => (
        <Box key={command} flexDirection="column" marginTop={1} marginLeft={2}>
          <Rows>{[[accent(command)], ...wrap(faint(purpose), width - 4)]}</Rows>
        </Box>
      ))}
    </Box>
  );
}

function RunList(state: State): ReactNode {
  const { runs, filter, origin, marked } = state.list;
  const { width } = roomOf(state);
  const items = listed(state.list);
  const total = counted(runs?.length ?? 0, "run");
  const count = filter ? `${items.length} of ${total} match "${filter}"` : total;
  const isWide = width >= NARROWEST_FOR_ONE_ROW;
  return (
    <>
      <Rows>{[line(strong("Turnscope"), "  ", runs ? count : "", faint(`  ${origin}`)), []]}</Rows>
      {runs?.length === 0 && <Welcome width={width} />}
      {filter && items.length === 0 && <Rows>{[line(faint("  Esc clears the filter."))]}</Rows>}
      {items.length > 0 && (
        <Table
          columns={isWide ? WIDE_COLUMNS : COLUMNS}
          below={isWide ? undefined : { height: 1, rows: taskAndModel }}
          items={items}
          cursor={cursorOf(items, state.list)}
          isMarked={({ run }) => run.id === marked}
          width={width}
          height={tableHeight(state)}
        />
      )}
    </>
  );
}

function onSelected(handle: (run: RunSummary, state: State) => Change): (state: State) => Change {
  return (state) => {
    const run = selectedRun(state.list);
    return run ? handle(run, state) : {};
  };
}

function mark({ id }: RunSummary, { list }: State): Change {
  if (id === list.marked) return { list: { ...list, marked: undefined } };
  return { list: { ...list, marked: id }, ...say(`Marked ${id}. Press v on another run to compare them.`) };
}

function remove({ id, status, turns }: RunSummary): Change {
  if (status === "running") return say(`${id} is still being written.`);
  return ask(`Delete ${id} and its ${counted(turns, "turn")} for good?`, { type: "remove", id });
}

const narrow = (filter: string, { list }: State): Change => ({ list: { ...list, filter } });

export const listScreen: Screen = {
  isOpen: () => true,
  Body: RunList,
  hints: ({ list }) =>
    list.runs?.length === 0
      ? [["new task", "task"]]
      : [
          ["open", "open"],
          ["filter", "search"],
          ["problems", "scan"],
          ["new task", "task"],
          ["compare", "compare"],
          ["delete", "remove"],
          ["mark", "mark"],
        ],
  commands: {
    ...moving(({ list }, by) => ({ list: moveInList(list, by) }), tableHeight),
    open: onSelected(({ id }) => ({ effect: { type: "open", id } })),
    search: ({ list }) => form([{ ...blank("Filter"), before: list.filter }], () => ({}), narrow),
    mark: onSelected(mark),
    compare: onSelected(({ id, parent }, state) => compareWith(state, id, parent?.run)),
    scan: (state) => unlessBusy(state, { effect: { type: "scan" } }),
    task: askForTask,
    copy: onSelected(({ id }) => ({ effect: { type: "copy", text: id } })),
    remove: onSelected(remove),
    back: ({ list }) => ({ list: list.filter ? { ...list, filter: "" } : { ...list, marked: undefined } }),
  },
};
