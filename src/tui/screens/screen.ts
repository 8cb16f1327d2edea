/** What a screen is, and the commands that several have in common. */
import type { ReactNode } from "react";
import { counted } from "../../trace/text.ts";
import type { Command, Hint } from "../keys.ts";
import { blank, form } from "../state/forms.ts";
import { isSideBySide, shownText } from "../state/layout.ts";
import type { Change, Effect, InRun, InSheet, State } from "../state/state.ts";
import { faint } from "../text/cells.ts";

export type Commands<Open extends State> = Partial<Record<Command, (state: Open, key: string) => Change>>;

/** `Open` is the state as it is known to be while the screen is open. */
export type Screen<Open extends State = State> = {
  isOpen(state: State): boolean;
  Body(state: Open): ReactNode;
  /** The most useful first, since a narrow footer drops the last. */
  hints(state: Open): Hint[];
  commands: Commands<Open>;
};

export const say = (text: string): Change => ({ notice: faint(text) });
export const ask = (text: string, onYes: Effect): Change => ({ dialog: { kind: "question", text, onYes } });

/** The nearest place for a cursor among `count` items. */
export const within = (wanted: number, count: number): number => Math.max(Math.min(wanted, count - 1), 0);

/** The keys that move a cursor or scroll, in a window of `height` rows. */
export function moving<Open extends State>(
  move: (state: Open, by: number) => Change,
  height: (state: Open) => number,
): Commands<Open> {
  const pages = (count: number) => (state: Open) =>
    move(state, Math.sign(count) * Math.max(Math.ceil(Math.abs(count) * (height(state) - 1)), 1));
  return {
    down: (state) => move(state, 1),
    up: (state) => move(state, -1),
    pageDown: pages(1),
    pageUp: pages(-1),
    halfDown: pages(0.5),
    halfUp: pages(-0.5),
    top: pages(Number.NEGATIVE_INFINITY),
    bottom: pages(Number.POSITIVE_INFINITY),
  };
}

const CONTEXT_LINES = [0, 1, 2, 5, 10, 25, Number.POSITIVE_INFINITY];

function changeContext({ diff }: State, by: number): Change {
  const context = CONTEXT_LINES[CONTEXT_LINES.indexOf(diff.context) + by] ?? diff.context;
  const text = `${counted(context, "unchanged line")} around each change.`;
  return { diff: { ...diff, context }, ...say(Number.isFinite(context) ? text : "Nothing is folded.") };
}

/** The keys for a text that is read in a pane `width` cells wide. */
export function reading<Open extends InRun | InSheet>(width: (state: Open) => number): Commands<Open> {
  return {
    sideBySide: (state) => ({ diff: { ...state.diff, isSideBySide: !isSideBySide(state, width(state)) } }),
    moreContext: (state) => changeContext(state, 1),
    lessContext: (state) => changeContext(state, -1),
    copy: (state) => ({ effect: { type: "copy", text: shownText(state) } }),
    pager: (state) => ({ effect: { type: "pager", text: shownText(state) } }),
    editor: (state) => ({ effect: { type: "editor", text: shownText(state) } }),
  };
}

export const MODELS = "gemini[:ID], groq[:ID], openai:ID or offline (a rule-based stand-in)";

export function unlessBusy({ job }: State, change: Change): Change {
  return job ? say(`${job.label}. Wait for it, or press X to cancel it.`) : change;
}

export function askForTask(state: State): Change {
  const { view, defaults } = state;
  const fields = [
    blank("Task", 'What the agent should do. For offline, write steps: Click "Active". Press Enter.'),
    blank("Start at", "The address of the first page.", view?.run.header.url ?? defaults.url),
    blank("Model", `One, or a fallback chain: ${MODELS}.`, defaults.models),
  ];
  const start = ([task = "", url = "", models = ""]: string[]): Change => ({
    defaults: { url, models },
    effect: { type: "task", task, url, models },
  });
  return unlessBusy(state, form(fields, start));
}

/** Compares a run with the marked one, or else asks with which. */
export function compareWith({ list: { marked } }: State, id: string, parent?: string): Change {
  const compare = ([other = ""]: string[]): Change => ({ effect: { type: "compare", refs: [other, id] } });
  const hint = "A run's id, the start of one, last, or the path of a log.";
  return marked && marked !== id ? compare([marked]) : form([blank("Compare with", hint, parent)], compare);
}
