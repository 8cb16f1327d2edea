/** The reducer: a key in, a change out. It reads runs, and leaves all else to the effect that it returns. */
import { actionFor } from "../keys.ts";
import type { Input } from "../terminal/input.ts";
import { ACTIONS } from "./actions.ts";
import { pressInForm, typeIn } from "./forms.ts";
import { type Change, placeOf, type State } from "./state.ts";

function changeFor(state: State, input: Input): Change {
  const { dialog } = state;
  if ("pasted" in input) return dialog?.kind === "form" ? typeIn(dialog, state, input.pasted) : {};

  const { key } = input;
  const action = actionFor(key, placeOf(state));
  const isAlwaysHeard = action === "interrupt" || action === "suspend" || action === "redraw";
  if (!dialog || isAlwaysHeard) return action ? ACTIONS[action](state, key) : {};
  if (dialog.kind === "form") return pressInForm(dialog, state, key);
  return { dialog: undefined, effect: key.toLowerCase() === "y" ? dialog.onYes : undefined };
}

export function update(state: State, input: Input): Change {
  return { notice: undefined, ...changeFor(state, input) };
}
