/** The last line: the keys that matter here or the field being typed in, and at its right what is going on. */
import { type Action, keyFor } from "../keys.ts";
import { currentHit } from "../state/run-view.ts";
import type { Field, Job, RunView, State, Tab } from "../state/state.ts";
import { accent, clip, faint, joined, type Line, line, strong, textWidth, widthOf } from "../text/cells.ts";

type Hint = [label: string, ...actions: Action[]];

const TAB_HINTS: Record<Tab, Hint[]> = {
  "Input diff": [
    ["split", "sideBySide"],
    ["context", "moreContext", "lessContext"],
    ["masks", "masks"],
  ],
  Input: [
    ["pager", "pager"],
    ["copy", "copy"],
  ],
  Reply: [
    ["pager", "pager"],
    ["copy", "copy"],
  ],
  Page: [["screenshot", "screenshot"]],
  Replay: [],
};

function runHints({ focus, tab, search }: RunView): Hint[] {
  const matches: Hint[] = search ? [["match", "nextMatch", "previousMatch"]] : [];
  const tabs: Hint = ["tab", "previousTab", "nextTab"];
  if (focus === "turn") {
    return [
      ...matches,
      ["scroll", "down", "up"],
      ["back", "back"],
      tabs,
      ...TAB_HINTS[tab],
      ["turn", "otherDown", "otherUp"],
    ];
  }
  return [
    ...matches,
    ["turn", "down", "up"],
    tabs,
    ["read", "open"],
    ["why", "findings"],
    ["replay", "replay"],
    ["finding", "nextFinding", "previousFinding"],
    ["search", "search"],
    ["mark", "mark"],
    ["runs", "back"],
    ...TAB_HINTS[tab],
  ];
}

/** The most useful first, since a narrow screen drops the last. */
function hintsFor({ sheet, view, list }: State): Hint[] {
  if (sheet)
    return [
      ["scroll", "down", "up"],
      ["back", "back"],
      ["copy", "copy"],
      ["pager", "pager"],
    ];
  if (view) return runHints(view);
  if (list.runs?.length === 0) return [["new task", "task"]];
  return [
    ["open", "open"],
    ["filter", "search"],
    ["new task", "task"],
    ["compare", "compare"],
    ["delete", "remove"],
    ["mark", "mark"],
  ];
}

const hintRow = ([label, ...actions]: Hint) => line(accent(keyFor(...actions)), faint(` ${label}`));

function keyHints(state: State, width: number): Line {
  const always: Hint[] = state.sheet
    ? []
    : [
        ["help", "help"],
        ["quit", "quit"],
      ];
  const hints = hintsFor(state);
  const rowOf = (count: number) => joined([...hints.slice(0, count), ...always].map(hintRow), "  ");
  const last = hints.findLastIndex((_, at) => widthOf(rowOf(at + 1)) <= width);
  return rowOf(last + 1);
}

function fieldRow({ label, before, after, fallback = "" }: Field, width: number): Line {
  const isEmpty = before + after === "";
  const [underCaret = " ", ...rest] = isEmpty ? fallback : after;
  // The start of a long answer scrolls away, so that the caret stays in sight.
  const visible = [...before].slice(-width);
  while (visible.length > 0 && textWidth(visible.join("")) > width - label.length - 8) visible.shift();
  const start = visible.join("");
  const tail = isEmpty ? faint(rest.join("")) : rest.join("");
  return line(strong(`${label}: `), start === before ? start : `…${start}`, { text: underCaret, isMarked: true }, tail);
}

const BAR_CELLS = 10;

function progress({ label, done = 0, total }: Job): Line {
  const bar = total
    ? ` ${"█".repeat(Math.round((done / total) * BAR_CELLS)).padEnd(BAR_CELLS, "░")} ${done}/${total}`
    : "";
  return [...line(label, bar, "  "), ...hintRow(["cancel", "cancel"])];
}

function activity({ job, view, dialog }: State): Line {
  if (dialog) return [];
  if (job) return progress(job);
  if (!view?.search) return [];
  const [at, count] = [currentHit(view), view.search.hits.length];
  return line(at >= 0 ? `match ${at + 1} of ${count}` : `${count} found`);
}

export function footer(state: State): { left: Line; right: Line } {
  const { dialog, columns } = state;
  const right = clip(activity(state), columns - 2);
  const room = columns - 2 - (right.length > 0 ? widthOf(right) + 2 : 0);
  const field = dialog?.kind === "form" ? dialog.fields[dialog.at] : undefined;
  const choices = dialog && line(accent("y"), faint(" yes  "), accent("n"), faint(" no"));
  return { left: clip(field ? fieldRow(field, room) : (choices ?? keyHints(state, room)), room), right };
}
