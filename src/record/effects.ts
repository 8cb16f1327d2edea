/** Works out what a turn's action did, from the looks at the browser between that turn and the one that continues it. */
import { joinEffects } from "../page/effect.ts";
import type { Effect } from "../trace/events.ts";
import type { Scene } from "./capture.ts";

type Look = NonNullable<Scene["look"]>;

export type Effects = {
  remember(turn: number, look: Look): void;
  /** Undefined when too little was seen to say. */
  since(turn: number, look: Look): Effect | undefined;
};

export function createEffects(): Effects {
  const lookOfTurn = new Map<number, number>();
  const effectAtLook = new Map<number, Effect | undefined>();
  return {
    remember(turn, { number, effect }) {
      lookOfTurn.set(turn, number);
      effectAtLook.set(number, effect);
    },
    since(turn, { number, effect }) {
      const first = lookOfTurn.get(turn);
      if (first === undefined || first >= number) return undefined;
      // A side call in between has a look of its own, which may be the one that saw the change.
      const between = Array.from({ length: number - first - 1 }, (_, step) => effectAtLook.get(first + 1 + step));
      return joinEffects([...between, effect]);
    },
  };
}
