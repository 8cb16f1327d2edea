/** Whether two sets of runs differ by more than chance. Every interval is a 95% one. */
import { wilson } from "../../replay/statistics.ts";
import type { Rate } from "./result.ts";

/** Runs that may be compared with each other: those of one task, or all of them. */
export type Stratum = { before: number[]; after: number[] };

/** `sign` is that of `after - before`, or 0 when the difference is within chance. */
export type Contrast = { before: number; after: number; interval?: [number, number]; sign: number };

const Z_95 = 1.96;
// With fewer ways to deal the runs between the sides, even the most lopsided deal comes up one time in twenty.
const FEWEST_DEALS = 40;

export function rateOf(hits: number, of: number): Rate {
  return { hits, of, interval: wilson(hits, of) };
}

/**
 * The Cochran-Mantel-Haenszel test: how far the sums of `after` are from what dealing each stratum's runs out at random
 * would give. With one run a side for each task it is McNemar's test, and with one stratum the chi-squared test.
 * `isShare`: the values are 0 or 1. Undefined when no stratum has runs on both sides.
 */
export function contrast(strata: Stratum[], isShare: boolean): Contrast | undefined {
  const total = { weight: 0, before: 0, after: 0, variance: 0, deals: 1, runs: 0 };
  for (const { before, after } of strata) {
    if (before.length === 0 || after.length === 0) continue;
    const all = [...before, ...after];
    const weight = (before.length * after.length) / all.length;
    const centre = mean(all);
    const squares = all.reduce((sum, value) => sum + (value - centre) ** 2, 0);
    total.weight += weight;
    total.before += weight * mean(before);
    total.after += weight * mean(after);
    total.variance += (weight * squares) / (all.length - 1);
    total.deals *= squares > 0 ? choose(all.length, after.length) : 1;
    total.runs += all.length;
  }
  if (total.weight === 0) return undefined;
  const [before, after] = [total.before / total.weight, total.after / total.weight];
  if (total.runs < 4) return { before, after, sign: 0 };
  // Counts move in whole steps, and runs that all agree do not show that the next one will.
  const spread = isShare ? Z_95 * Math.sqrt(Math.max(total.variance, 0.25)) + 0.5 : Z_95 * Math.sqrt(total.variance);
  const [change, margin] = [after - before, spread / total.weight];
  const isClear = Math.abs(change) > margin;
  if (isClear && total.deals < FEWEST_DEALS) return { before, after, sign: 0 };
  const bounded = (value: number) => (isShare ? Math.max(-1, Math.min(value, 1)) : value);
  const interval: [number, number] = [bounded(change - margin), bounded(change + margin)];
  return { before, after, interval, sign: isClear ? Math.sign(change) : 0 };
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function choose(count: number, taken: number): number {
  let ways = 1;
  for (let at = 0; at < Math.min(taken, count - taken) && ways < FEWEST_DEALS; at++) ways *= (count - at) / (at + 1);
  return ways;
}
