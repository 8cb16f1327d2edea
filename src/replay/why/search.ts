/** Finds, by halves, the few parts of an input without which a decision goes away. */
import type { Part } from "./parts.ts";
import { ODDS, type Trials } from "./trials.ts";

/** `spread`: too many parts would each be enough. `erratic`: the samples contradict each other. */
export type Search = Part[] | "no-cause" | "spread" | "erratic";

export const LARGEST_GROUP = 4;
const MOST_DESCENTS = 4;

/**
 * A smallest group of `candidates` whose removal stops the decision. Taking out more and more of them in order, the one
 * at which it stops belongs to the group. If it is not enough alone, the rest of the group lies before it.
 */
export async function findGroup(candidates: Part[], { stops }: Pick<Trials, "stops">): Promise<Search> {
  if (!(await stops(candidates, ODDS.firm))) return "no-cause";
  const group: Part[] = [];
  let rest = candidates;
  while (group.length < LARGEST_GROUP) {
    const at = await tippingPoint(rest, (count, odds) => stops([...group, ...rest.slice(0, count)], odds));
    const part = rest[at];
    if (!part) return "erratic";
    group.unshift(part);
    if (await stops(group, ODDS.firm)) return pruned(group, stops);
    rest = rest.slice(0, at);
  }
  return "spread";
}

/** Chance, or a model that is thrown by a large cut, can bring in a part that makes no difference. */
async function pruned(group: Part[], stops: Trials["stops"]): Promise<Part[]> {
  for (const part of group) {
    const others = group.filter((other) => other !== part);
    if (await stops(others, ODDS.hasty)) return pruned(others, stops);
  }
  return group;
}

/** The index of the part whose removal, after all those before it, stops the decision. Or -1. */
async function tippingPoint(
  parts: Part[],
  stopsAt: (count: number, odds: number) => Promise<boolean>,
): Promise<number> {
  // A check that overturns a hasty answer sends the next descent another way. The steps before that cost nothing.
  for (let descent = 0; descent < MOST_DESCENTS; descent++) {
    let [low, high] = [0, parts.length];
    while (high - low > 1) {
      const middle = middleOf(parts, low, high);
      if (await stopsAt(middle, ODDS.hasty)) high = middle;
      else low = middle;
    }
    if ((await stopsAt(high, ODDS.firm)) && !(await stopsAt(low, ODDS.firm))) return low;
  }
  return -1;
}

/** Between two messages where that is near enough to the middle, so that whole messages go before lines do. */
function middleOf(parts: Part[], low: number, high: number): number {
  const middle = Math.floor((low + high) / 2);
  const messageOf = (at: number) => parts[at]?.places[0]?.message;
  for (let away = 0; away < (high - low) / 6; away++) {
    const boundary = [middle - away, middle + away].find((at) => messageOf(at) !== messageOf(at - 1));
    if (boundary !== undefined) return boundary;
  }
  return middle;
}
