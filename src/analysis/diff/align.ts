/** Lines up two sequences: of lines, of messages, of elements or of turns. */
import { diffArrays } from "diff";
import { sharedEnds } from "./word-marks.ts";

/** Positions in the first sequence and in the second. An item with no partner has only one. */
export type Pair = { from?: number; to?: number };

export type Alignment = {
  pairs: Pair[];
  /** Finding the best alignment would have taken too long, so some equal items are left without partners. */
  coarse: boolean;
};

// A count and not a clock, so that the same input always gives the same diff.
const MOST_EDITS = 600;

/** Pairs equal keys, in order. */
export function align<Key>(a: Key[], b: Key[]): Alignment {
  const { start, end } = sharedEnds(a, b);
  const middle = matchShared(a.slice(start, a.length - end), b.slice(start, b.length - end));
  const pairs: Pair[] = [];
  let from = 0;
  let to = 0;
  const skipTo = (nextFrom: number, nextTo: number) => {
    while (from < nextFrom) pairs.push({ from: from++ });
    while (to < nextTo) pairs.push({ to: to++ });
  };
  while (from < start) pairs.push({ from: from++, to: to++ });
  for (const match of middle ?? []) {
    skipTo(start + match.from, start + match.to);
    pairs.push({ from: from++, to: to++ });
  }
  skipTo(a.length - end, b.length - end);
  while (from < a.length) pairs.push({ from: from++, to: to++ });
  return { pairs, coarse: middle === undefined };
}

/** Items that only one side has are set aside first. They cannot match, and would use up the edits. */
function matchShared<Key>(a: Key[], b: Key[]): Required<Pair>[] | undefined {
  const left = alsoIn(a, b);
  const right = alsoIn(b, a);
  const parts = diffArrays(left.keys, right.keys, { maxEditLength: MOST_EDITS });
  if (!parts) return undefined;
  const matches: Required<Pair>[] = [];
  let from = 0;
  let to = 0;
  for (const { added, removed, count } of parts) {
    for (let at = 0; at < count && !added && !removed; at++) {
      matches.push({ from: left.positions[from + at] ?? 0, to: right.positions[to + at] ?? 0 });
    }
    if (!added) from += count;
    if (!removed) to += count;
  }
  return matches;
}

function alsoIn<Key>(keys: Key[], other: Key[]): { keys: Key[]; positions: number[] } {
  const known = new Set(other);
  const positions: number[] = [];
  return { keys: keys.filter((key, at) => known.has(key) && positions.push(at)), positions };
}

/** Gives the items that are still without a partner another chance, by a looser key, within each gap. */
export function realign<Key>(pairs: Pair[], keyOfFrom: (at: number) => Key, keyOfTo: (at: number) => Key): Pair[] {
  const result: Pair[] = [];
  let froms: number[] = [];
  let tos: number[] = [];
  const closeGap = () => {
    if (froms.length + tos.length === 0) return;
    for (const { from = -1, to = -1 } of align(froms.map(keyOfFrom), tos.map(keyOfTo)).pairs) {
      result.push({ from: froms[from], to: tos[to] });
    }
    [froms, tos] = [[], []];
  };
  for (const pair of pairs) {
    if (pair.from !== undefined && pair.to !== undefined) {
      closeGap();
      result.push(pair);
    } else if (pair.from !== undefined) froms.push(pair.from);
    else if (pair.to !== undefined) tos.push(pair.to);
  }
  closeGap();
  return result;
}
