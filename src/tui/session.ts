/** Holds the state. Keys go through the reducer, and the effects that it asks for come back here as changes. */
import { messageOf, UserError } from "../trace/errors.ts";
import type { Change, Effect, State } from "./state/state.ts";
import { update } from "./state/update.ts";
import type { Input } from "./terminal/input.ts";
import { bad } from "./text/cells.ts";

export type Session = {
  state(): State;
  subscribe(listener: () => void): () => void;
  /** Never fails: an error in `change`, or in the effect that it asks for, becomes a notice. */
  apply(change: (state: State) => Change): Promise<void>;
  press(input: Input): void;
};

export function failure(error: unknown): Change {
  const cure = error instanceof UserError && error.cure ? ` ${error.cure}` : "";
  return { notice: bad(messageOf(error) + cure) };
}

export function createSession(initial: State, perform: (effect: Effect) => Promise<void>): Session {
  let state = initial;
  let pressed = Promise.resolve();
  const listeners = new Set<() => void>();

  function set(changes: Partial<State>): void {
    state = { ...state, ...changes };
    for (const listener of listeners) listener();
  }

  async function apply(change: (state: State) => Change): Promise<void> {
    try {
      const { effect, ...changes } = change(state);
      set(changes);
      if (effect) await perform(effect);
    } catch (error) {
      set(failure(error));
    }
  }

  return {
    state: () => state,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    apply,
    press(input) {
      const act = () => apply((current) => update(current, input));
      // A key typed ahead is meant for the screen that the key before it leads to. Only Ctrl-C will not wait.
      if ("key" in input && input.key === "Ctrl-C") void act();
      else pressed = pressed.then(act);
    },
  };
}
