/** The turns that a later one may continue, indexed so that finding it costs the same among thousands as among two. */
import { LRUCache } from "lru-cache";
import type { Candidate, Outline } from "./predecessor.ts";

export type RecentTurns<T> = {
  add(turn: T): void;
  forget(turn: T): void;
  get(turn: number): T | undefined;
  /** Oldest first: those whose last message `next` holds, and the latest with its task and with its system prompt. */
  candidatesFor(next: Outline): T[];
};

const MOST_BYTES = 16 << 20;
const LEAST_BYTES = 2048;

export function createRecentTurns<T extends Candidate>(bytesOf: (turn: T) => number): RecentTurns<T> {
  const byLastKey = new Map<string | undefined, Set<T>>();
  const latest = new Map<string, T>();
  const namesOf = ({ voice, opening }: Outline) => [voice, `${voice}\n${opening}`];

  const turns = new LRUCache<number, T>({
    maxSize: MOST_BYTES,
    sizeCalculation: (turn) => Math.min(Math.max(bytesOf(turn), LEAST_BYTES), MOST_BYTES),
    dispose(turn) {
      const alike = byLastKey.get(turn.keys.at(-1));
      if (alike?.delete(turn) && alike.size === 0) byLastKey.delete(turn.keys.at(-1));
      for (const name of namesOf(turn)) if (latest.get(name) === turn) latest.delete(name);
    },
  });

  return {
    add(turn) {
      turns.set(turn.turn, turn);
      byLastKey.set(turn.keys.at(-1), (byLastKey.get(turn.keys.at(-1)) ?? new Set<T>()).add(turn));
      for (const name of namesOf(turn)) latest.set(name, turn);
    },
    forget: ({ turn }) => void turns.delete(turn),
    get: (turn) => turns.peek(turn),
    candidatesFor(next) {
      const found = new Set(namesOf(next).flatMap((name) => latest.get(name) ?? []));
      if (next.hasHistory)
        for (const key of new Set(next.keys)) for (const turn of byLastKey.get(key) ?? []) found.add(turn);
      return [...found].sort((a, b) => a.turn - b.turn);
    },
  };
}
