import type { Count } from "./result.ts";

const Z_95 = 1.959964;

export const FEWEST_SAMPLES = 3;

/** Unlike the usual normal interval, Wilson's stays honest at 0 of 5 and at 5 of 5. With no samples it is 0 to 1. */
export function wilson(hits: number, samples: number): [number, number] {
  if (samples === 0) return [0, 1];
  const squared = Z_95 ** 2;
  const centre = (hits + squared / 2) / (samples + squared);
  const half = (Z_95 * Math.sqrt((hits * (samples - hits)) / samples + squared / 4)) / (samples + squared);
  const rounded = (share: number) => Math.abs(Math.round(share * 1e4) / 1e4);
  return [rounded(centre - half), rounded(centre + half)];
}

/** What one sample did, and whether that is the decision in question. */
export type Observation = { action: string; isRepeat: boolean };

export function countOf(observed: Observation[], errors = 0): Count {
  const repeated = observed.filter(({ isRepeat }) => isRepeat).length;
  const instead = tally(observed.filter(({ isRepeat }) => !isRepeat).map(({ action }) => action));
  return { samples: observed.length, repeated, errors, interval: wilson(repeated, observed.length), instead };
}

/** The commonest first. */
export function tally(actions: string[]): Count["instead"] {
  const counts = new Map<string, number>();
  for (const action of actions) counts.set(action, (counts.get(action) ?? 0) + 1);
  return [...counts].map(([action, count]) => ({ action, count })).sort((a, b) => b.count - a.count);
}

export function hasEnough({ samples }: Count): boolean {
  return samples >= FEWEST_SAMPLES;
}

export function repeats(count: Count): boolean {
  return hasEnough(count) && count.repeated > count.samples / 2;
}

export function isClearlyBelow(count: Count, baseline: Count): boolean {
  return hasEnough(count) && count.interval[1] < baseline.interval[0];
}
