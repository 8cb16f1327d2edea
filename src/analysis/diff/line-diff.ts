/** Compares two texts line by line, and pairs each replaced line with the one most like it. */

import { likeness, wordsOf } from "../digest.ts";
import { align } from "./align.ts";
import type { DiffLine } from "./lines.ts";

const ALIKE = 0.3;
const LOOK_AHEAD = 6;
const MOST_PAIRED = 2000;
const COMPARED_CHARS = 400;

export function diffLines(before: string[], after: string[]): { lines: DiffLine[]; coarse: boolean } {
  const { pairs, coarse } = align(before, after);
  const lines = pairs.map(({ from, to }): DiffLine => {
    if (from === undefined) return { kind: "added", text: after[to ?? 0] ?? "" };
    return { kind: to === undefined ? "dropped" : "same", text: before[from] ?? "" };
  });
  if (!coarse) pairReplacements(lines);
  return { lines, coarse };
}

function pairReplacements(lines: DiffLine[]): void {
  let budget = MOST_PAIRED;
  for (let at = 0; at < lines.length && budget > 0; at++) {
    if (lines[at]?.kind !== "dropped") continue;
    const start = at;
    while (lines[at]?.kind === "dropped") at++;
    const middle = at;
    while (lines[at]?.kind === "added") at++;
    pairAlike(lines.slice(start, Math.min(middle, start + budget)), lines.slice(middle, at));
    budget -= middle - start;
  }
}

function pairAlike(dropped: DiffLine[], added: DiffLine[]): void {
  const words = ({ text }: DiffLine) => wordsOf(text.slice(0, COMPARED_CHARS));
  const isOnlyChoice = dropped.length === 1 && added.length === 1;
  let next = 0;
  for (const line of dropped) {
    const own = words(line);
    const scores = added.slice(next, next + LOOK_AHEAD).map((candidate) => likeness(own, words(candidate)));
    const best = Math.max(...scores);
    const at = next + scores.indexOf(best);
    const partner = added[at];
    if (!partner || (best < ALIKE && !isOnlyChoice)) continue;
    line.counterpart = partner.text;
    partner.counterpart = line.text;
    next = at + 1;
  }
}
