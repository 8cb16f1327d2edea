/** What each key does in an open run. */
import type { TurnRow } from "../../analysis/report.ts";
import { actionsOf, answerIn } from "../../analysis/steps/action.ts";
import { counted } from "../../trace/text.ts";
import { blank, form } from "../state/forms.ts";
import { runLayout } from "../state/layout.ts";
import {
  atTurn,
  type Direction,
  findingFrom,
  grown,
  hitFrom,
  moveIn,
  rowFrom,
  showBlamed,
  showHit,
} from "../state/run-view.ts";
import type { Change, InRun, RunView, State } from "../state/state.ts";
import { TAB_NAMES } from "../tabs/table.ts";
import { bad } from "../text/cells.ts";
import { findingsSheet } from "../views/diagnosis.ts";
import { askForTask, type Commands, compareWith, MODELS, moving, reading, say, unlessBusy } from "./screen.ts";

type Handler = (state: InRun) => Change;

function jump(what: string, by: Direction, find: (view: RunView, by: Direction) => number | undefined): Handler {
  return ({ view }) => {
    const turn = find(view, by);
    return turn ? { view: atTurn(view, turn) } : say(`No ${by > 0 ? "later" : "earlier"} ${what}.`);
  };
}

const rowWhere = (isWanted: (row: TurnRow) => boolean) => (view: RunView, by: Direction) => rowFrom(view, by, isWanted);
const identicalFrom = rowWhere(({ identical }) => identical !== undefined);
const changeFrom = rowWhere(({ mark }) => mark === "changed");
const otherPane = ({ focus }: RunView) => (focus === "turn" ? "timeline" : "turn");

function toMatch(state: InRun, by: Direction): Change {
  const hit = hitFrom(state.view, by);
  return hit ? showHit(hit, state) : (showBlamed(state, by) ?? say("Press / to search first."));
}

function toTab(view: RunView, index: number): Change {
  const tab = TAB_NAMES.at(index);
  return tab ? { view: { ...view, tab, top: 0 } } : {};
}

function goTo([answer]: string[], { view }: State): Change {
  if (!view) return {};
  const [turn, { turnCount }] = [Number(answer), view.run];
  if (Number.isInteger(turn) && turn >= 1 && turn <= turnCount) return { view: atTurn(view, turn) };
  return { notice: bad(`There is no turn ${answer}: this run has ${counted(turnCount, "turn")}.`) };
}

function mark({ view }: InRun): Change {
  if (view.marked === view.turn) return { view: { ...view, marked: undefined } };
  const marked: RunView = { ...view, marked: view.turn, tab: "Input diff", top: 0 };
  return { view: marked, ...say(`Marked turn ${view.turn}. Move to another to diff against it.`) };
}

function screenshot({ run, turn }: RunView, when: "before" | "after"): Change {
  const here = run.turnCount > 0 ? run.turn(turn) : undefined;
  const next = here && run.next(turn);
  const after = () => (next ? run.turn(next) : here?.outcome?.results.findLast(({ world }) => world));
  const name = (when === "before" ? here : after())?.world?.screenshot;
  if (!name) return say(`No screenshot was recorded ${when} this action.`);
  // A trace chooses the name, and a desktop chooses the program by the name's ending.
  const path = /\.(png|jpg|gif|webp)$/.test(name) ? run.blobPath(name) : undefined;
  return path ? { effect: { type: "screenshot", path } } : say("The screenshot's file is missing.");
}

const SEVERAL_MODELS = `With commas between: ${MODELS}.`;
const REPLAY_TURNS = `7, 3-9 or all: set the decisions side by side, turn by turn.
loop: sample the looping turn, for a verdict.
repair: the same, and also with what the model missed put back.`;

/** From the mark to the cursor; without a mark, the loop that the cursor is in, or else just its turn. */
function turnsToReplay({ run, turn, marked }: RunView): string {
  if (marked && marked !== turn) return `${Math.min(marked, turn)}-${Math.max(marked, turn)}`;
  const isLooping = run
    .findings()
    .some(({ kind, firstTurn, lastTurn }) => kind === "loop" && firstTurn <= turn && turn <= lastTurn);
  return isLooping ? "loop" : String(turn);
}

function replay(state: InRun): Change {
  const { view, defaults } = state;
  const { run } = view;
  if (run.header.notReplayable) return say(`This run cannot be replayed: ${run.header.notReplayable}`);
  const fields = [
    blank("Replay turns", REPLAY_TURNS, turnsToReplay(view)),
    blank("On models", SEVERAL_MODELS, defaults.models),
  ];
  const start = ([turns = "", models = ""]: string[]): Change => ({
    defaults: { ...defaults, models },
    effect: { type: "replay", run, turns, models },
  });
  return unlessBusy(state, form(fields, start));
}

const SAME_ANSWER = "A few words that make it the same answer. If you give none, only the very same words count.";

function why(state: InRun): Change {
  const { view, defaults } = state;
  const { run, turn } = view;
  if (run.header.notReplayable) return say(`This run cannot be replayed: ${run.header.notReplayable}`);
  const reply = run.turnCount > 0 && run.turn(turn).reply;
  if (!reply) return say(`Turn ${turn} has no reply, so there is no decision to explain.`);
  const purpose = `Finds the lines of turn ${turn}'s input that its decision rests on, by sending it with parts taken out.`;
  const fields = [
    blank("Ask why, on models", `${purpose}\n${SEVERAL_MODELS}`, defaults.models),
    ...(answerIn(actionsOf(reply)) === undefined ? [] : [blank("The answer holds", SAME_ANSWER, "")]),
  ];
  const start = ([models = "", match]: string[]): Change => ({
    defaults: { ...defaults, models },
    effect: { type: "why", run, turn, models, match: match || undefined },
  });
  return unlessBusy(state, form(fields, start));
}

function back({ view, list }: InRun): Change {
  if (view.focus === "turn") return { view: { ...view, focus: "timeline" } };
  if (view.search) return { view: { ...view, search: undefined } };
  if (view.marked) return { view: { ...view, marked: undefined, top: 0 } };
  return { view: undefined, list: { ...list, selected: view.run.id }, effect: { type: "list" } };
}

export const runCommands: Commands<InRun> = {
  ...moving<InRun>(
    (state, by) => moveIn(state.view.focus, state, by),
    (state) => runLayout(state).paneHeight,
  ),
  open: ({ view }) => ({ view: { ...view, focus: "turn" } }),
  switchPane: ({ view }) => ({ view: { ...view, focus: otherPane(view) } }),
  otherDown: (state) => moveIn(otherPane(state.view), state, 1),
  otherUp: (state) => moveIn(otherPane(state.view), state, -1),
  nextTab: ({ view }) => toTab(view, (TAB_NAMES.indexOf(view.tab) + 1) % TAB_NAMES.length),
  previousTab: ({ view }) => toTab(view, TAB_NAMES.indexOf(view.tab) - 1),
  tab: ({ view }, key) => toTab(view, Number(key) - 1),

  nextFinding: jump("finding", 1, findingFrom),
  previousFinding: jump("finding", -1, findingFrom),
  nextIdentical: jump("identical turn", 1, identicalFrom),
  previousIdentical: jump("identical turn", -1, identicalFrom),
  nextChange: jump("change", 1, changeFrom),
  previousChange: jump("change", -1, changeFrom),
  goTo: () => form([blank("Go to turn")], goTo),
  search: ({ view: { run, search } }) =>
    form([blank("Search", undefined, search?.query)], ([query = ""]) => ({ effect: { type: "search", run, query } })),
  nextMatch: (state) => toMatch(state, 1),
  previousMatch: (state) => toMatch(state, -1),
  findings: ({ view }) => ({
    sheet: { title: "Findings", rows: ({ width }) => findingsSheet(view.run, width), top: 0 },
  }),

  ...reading<InRun>((state) => runLayout(state).turnWidth),
  mark,
  compare: (state) => compareWith(state, state.view.run.id, state.view.run.header.parent?.run),
  masks: ({ diff }) => ({
    diff: { ...diff, isMasked: !diff.isMasked },
    ...say(
      diff.isMasked ? "Showing the text as it was sent." : "Masking call ids, clocks, step numbers and durations.",
    ),
  }),
  fold: ({ areLoopsFolded }) => ({ areLoopsFolded: !areLoopsFolded }),

  replay,
  why,
  task: askForTask,
  follow: ({ view }) => ({ view: grown({ ...view, isFollowing: !view.isFollowing }) }),
  screenshot: ({ view }) => screenshot(view, "before"),
  screenshotAfter: ({ view }) => screenshot(view, "after"),
  back,
};
