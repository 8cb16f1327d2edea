/** Every screen, and the reducer that hands a key to the open one. */
import { commandFor, type Keystroke } from "../keys.ts";
import { pressInForm, typeIn } from "../state/forms.ts";
import type { Change, State } from "../state/state.ts";
import { helpSheet } from "../views/help.ts";
import { problemRunsScreen } from "./problem-runs.tsx";
import { problemsScreen } from "./problems.tsx";
import { runScreen } from "./run.tsx";
import { listScreen } from "./run-list.tsx";
import { ask, type Commands, type Screen, say } from "./screen.ts";
import { sheetScreen } from "./sheet.tsx";

/** The first that is open lies on top. */
export const SCREENS = {
  sheet: sheetScreen,
  run: runScreen,
  "problem's runs": problemRunsScreen,
  problems: problemsScreen,
  list: listScreen,
};

export function screenOf(state: State): Screen {
  // Its `isOpen` has vouched for the state that it will be given.
  return Object.values(SCREENS).find(({ isOpen }) => isOpen(state)) as Screen;
}

/** Heard even in a form. */
const URGENT: Commands<State> = {
  interrupt: () => ({ effect: { type: "quit" } }),
  suspend: () => ({ effect: { type: "suspend" } }),
  redraw: () => ({ effect: { type: "redraw" } }),
};

export const ANYWHERE: Commands<State> = {
  ...URGENT,
  help: ({ sheet }) => ({ sheet: sheet?.rows === helpSheet ? undefined : { title: "Keys", rows: helpSheet, top: 0 } }),
  cancel: ({ job }) => (job ? { effect: { type: "cancel" } } : say("Nothing is in progress.")),
  quit: ({ job }) => (job ? ask(`${job.label}. Cancel it and quit?`, { type: "quit" }) : { effect: { type: "quit" } }),
};

function changeFor(state: State, stroke: Keystroke): Change {
  const { dialog } = state;
  if ("pasted" in stroke) return dialog?.kind === "form" ? typeIn(dialog, state, stroke.pasted) : {};
  const { key } = stroke;
  const command = commandFor(key);
  const handle = command && (dialog ? URGENT : { ...ANYWHERE, ...screenOf(state).commands })[command];
  if (handle || !dialog) return handle?.(state, key) ?? {};
  if (dialog.kind === "form") return pressInForm(dialog, state, key);
  return { dialog: undefined, effect: key.toLowerCase() === "y" ? dialog.onYes : undefined };
}

/** A key in, a change out. It reads runs, and leaves all else to the effect that it returns. */
export function update(state: State, stroke: Keystroke): Change {
  return { notice: undefined, ...changeFor(state, stroke) };
}
