/** Holds the state. A change may ask for an effect, and what comes of the effect returns here as further changes. */
import { messageOf, UserError } from "../../trace/errors.ts";
import { bad } from "../text/cells.ts";
import type { Change, Effect, State } from "./state.ts";

export type Session = {
  state(): State;
  /** The listener hears once of a burst of changes, so that a key held down never outruns the screen. */
  subscribe(listener: () => void): () => void;
  /** Never fails: an error in `change`, or in the effect that it asks for, becomes a notice. */
  apply(change: (state: State) => Change): Promise<void>;
  /** Applies the change once those enqueued before it, and their effects, are over. */
  enqueue(change: (state: State) => Change): void;
};

export function failure(error: unknown): Change {
  const cure = error instanceof UserError && error.cure ? ` ${error.cure}` : "";
  return { notice: bad(messageOf(error) + cure) };
}

export function createSession(initial: State, perform: (effect: Effect) => Promise<void>): Session {
  let state = initial;
  let queue = Promise.resolve();
  let telling: NodeJS.Immediate | undefined;
  const listeners = new Set<() => void>();

  function set(changes: Partial<State>): void {
    state = { ...state, ...changes };
    clearImmediate(telling);
    telling = setImmediate(() => {
      for (const listener of listeners) listener();
    });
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
    enqueue(change) {
      queue = queue.then(() => apply(change));
    },
  };
}
