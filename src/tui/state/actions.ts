/** What each action of the key table does. */
import type { TurnRow } from "../../analysis/report.ts";
import { counted } from "../../trace/text.ts";
import type { Action } from "../keys.ts";
import { faint } from "../text/cells.ts";
import { isSideBySide, shownText } from "../views/reading.ts";
import { currentId, openForm } from "./forms.ts";
import { move, moveIn, pageSize, showHit } from "./moves.ts";
import { selectedRun } from "./run-list.ts";
import { atTurn, type Direction, findingFrom, grown, hitFrom, rowFrom } from "./run-view.ts";
import { type Change, type Effect, type RunView, type State, TABS } from "./state.ts";

type Act = (state: State, key: string) => Change;

const say = (text: string): Change => ({ notice: faint(text) });
const ask = (text: string, onYes: Effect): Change => ({ dialog: { kind: "question", text, onYes } });

function inRun(act: (view: RunView, state: State, key: string) => Change): Act {
  return (state, key) => (state.view ? act(state.view, state, key) : {});
}

function jump(
  what: string,
  direction: Direction,
  find: (view: RunView, direction: Direction) => number | undefined,
): Act {
  return inRun((view) => {
    const turn = find(view, direction);
    return turn ? { view: atTurn(view, turn) } : say(`No ${direction > 0 ? "later" : "earlier"} ${what}.`);
  });
}

const rowWhere = (isWanted: (row: TurnRow) => boolean) => (view: RunView, direction: Direction) =>
  rowFrom(view, direction, isWanted);
const identicalFrom = rowWhere(({ identical }) => identical !== undefined);
const changeFrom = rowWhere(({ mark }) => mark === "changed");

function toMatch(direction: Direction): Act {
  return inRun((view, state) => {
    const hit = hitFrom(view, direction);
    return hit ? showHit(hit, view, state) : say("Press / to search first.");
  });
}

function toTab(index: (view: RunView, key: string) => number): Act {
  return inRun((view, _, key) => ({
    view: { ...view, tab: TABS.at(index(view, key) % TABS.length) ?? view.tab, top: 0 },
  }));
}

const otherPane = ({ focus }: RunView) => (focus === "turn" ? "timeline" : "turn");

const CONTEXT_STEPS = [0, 1, 2, 5, 10, 25, Number.POSITIVE_INFINITY];

function changeContext(direction: Direction): Act {
  return ({ diff }) => {
    const context = CONTEXT_STEPS[CONTEXT_STEPS.indexOf(diff.context) + direction] ?? diff.context;
    const text = Number.isFinite(context)
      ? `${counted(context, "unchanged line")} around each change.`
      : "Nothing is folded.";
    return { diff: { ...diff, context }, ...say(text) };
  };
}

function screenshotOf(when: "before" | "after"): Act {
  return inRun(({ run, turn }) => {
    const number = when === "before" ? turn : run.next(turn);
    const name = number && run.turnCount > 0 && run.turn(number).world?.screenshot;
    if (!name) return say(`No screenshot was recorded ${when} this action.`);
    // A trace chooses the name, and a desktop chooses the program by the name's ending.
    const path = /\.(png|jpg|gif|webp)$/.test(name) ? run.blobPath(name) : undefined;
    return path ? { effect: { type: "screenshot", path } } : say("The screenshot's file is missing.");
  });
}

function open({ view, list }: State): Change {
  if (view) return { view: { ...view, focus: "turn" } };
  const id = selectedRun(list)?.id;
  return id ? { effect: { type: "open", id } } : {};
}

function mark({ view, list }: State): Change {
  if (view) {
    if (view.marked === view.turn) return { view: { ...view, marked: undefined } };
    const marked: RunView = { ...view, marked: view.turn, tab: "Input diff", top: 0 };
    return { view: marked, ...say(`Marked turn ${view.turn}. Move to another to diff against it.`) };
  }
  const id = selectedRun(list)?.id;
  if (!id || id === list.marked) return { list: { ...list, marked: undefined } };
  return { list: { ...list, marked: id }, ...say(`Marked ${id}. Press v on another run to compare them.`) };
}

function compare(state: State): Change {
  const [marked, id] = [state.list.marked, currentId(state)];
  if (!id) return {};
  return marked && marked !== id ? { effect: { type: "compare", refs: [marked, id] } } : openForm("compare", state);
}

function remove({ list }: State): Change {
  const run = selectedRun(list);
  if (!run) return {};
  if (run.status === "running") return say(`${run.id} is still being written.`);
  return ask(`Delete ${run.id} and its ${counted(run.turns, "turn")} for good?`, { type: "remove", id: run.id });
}

function back({ sheet, view, list }: State): Change {
  if (sheet) return { sheet: undefined };
  if (!view) return { list: list.filter ? { ...list, filter: "" } : { ...list, marked: undefined } };
  if (view.focus === "turn") return { view: { ...view, focus: "timeline" } };
  if (view.search) return { view: { ...view, search: undefined } };
  if (view.marked) return { view: { ...view, marked: undefined, top: 0 } };
  return { view: undefined, list: { ...list, selected: view.run.id } };
}

function quit({ sheet, job }: State): Change {
  if (sheet) return { sheet: undefined };
  return job ? ask(`${job.label}. Cancel it and quit?`, { type: "quit" }) : { effect: { type: "quit" } };
}

function startJob(purpose: "task" | "replay", state: State): Change {
  return state.job ? say(`${state.job.label}. Wait for it, or press X to cancel it.`) : openForm(purpose, state);
}

export const ACTIONS: Record<Action, Act> = {
  down: (state) => move(state, 1),
  up: (state) => move(state, -1),
  pageDown: (state) => move(state, pageSize(state)),
  pageUp: (state) => move(state, -pageSize(state)),
  halfDown: (state) => move(state, Math.ceil(pageSize(state) / 2)),
  halfUp: (state) => move(state, -Math.ceil(pageSize(state) / 2)),
  top: (state) => move(state, Number.NEGATIVE_INFINITY),
  bottom: (state) => move(state, Number.POSITIVE_INFINITY),
  open,
  switchPane: inRun((view) => ({ view: { ...view, focus: otherPane(view) } })),
  otherDown: inRun((view, state) => moveIn(otherPane(view), view, state, 1)),
  otherUp: inRun((view, state) => moveIn(otherPane(view), view, state, -1)),
  nextTab: toTab(({ tab }) => TABS.indexOf(tab) + 1),
  previousTab: toTab(({ tab }) => TABS.indexOf(tab) - 1),
  tab: toTab((_, key) => Number(key) - 1),

  nextFinding: jump("finding", 1, findingFrom),
  previousFinding: jump("finding", -1, findingFrom),
  nextIdentical: jump("identical turn", 1, identicalFrom),
  previousIdentical: jump("identical turn", -1, identicalFrom),
  nextChange: jump("change", 1, changeFrom),
  previousChange: jump("change", -1, changeFrom),
  goTo: (state) => openForm("goTo", state),
  search: (state) => openForm(state.view ? "search" : "filter", state),
  nextMatch: toMatch(1),
  previousMatch: toMatch(-1),
  findings: inRun(({ run }) => ({ sheet: { kind: "findings", run, top: 0 } })),

  mark,
  compare,
  sideBySide: (state) => ({ diff: { ...state.diff, isSideBySide: !isSideBySide(state) } }),
  moreContext: changeContext(1),
  lessContext: changeContext(-1),
  masks: ({ diff }) => ({
    diff: { ...diff, isMasked: !diff.isMasked },
    ...say(
      diff.isMasked ? "Showing the text as it was sent." : "Masking call ids, clocks, step numbers and durations.",
    ),
  }),
  fold: ({ areLoopsFolded }) => ({ areLoopsFolded: !areLoopsFolded }),

  replay: inRun(({ run: { header } }, state) =>
    header.notReplayable ? say(`This run cannot be replayed: ${header.notReplayable}`) : startJob("replay", state),
  ),
  task: (state) => startJob("task", state),
  follow: inRun((view) => ({ view: grown({ ...view, isFollowing: !view.isFollowing }) })),
  cancel: ({ job }) => (job ? { effect: { type: "cancel" } } : say("Nothing is in progress.")),
  screenshot: screenshotOf("before"),
  screenshotAfter: screenshotOf("after"),
  copy: (state) => ({ effect: { type: "copy", text: shownText(state) ?? currentId(state) ?? "" } }),
  pager: (state) => ({ effect: { type: "pager", text: shownText(state) ?? "" } }),
  editor: (state) => ({ effect: { type: "editor", text: shownText(state) ?? "" } }),
  remove,

  back,
  help: ({ sheet }) => ({ sheet: sheet?.kind === "help" ? undefined : { kind: "help", top: 0 } }),
  quit,
  interrupt: () => ({ effect: { type: "quit" } }),
  suspend: () => ({ effect: { type: "suspend" } }),
  redraw: () => ({ effect: { type: "redraw" } }),
};
