/** What a diff may be said to show, in the same words for every front end. Runs in a browser too. */
import { type IdenticalLevel, LEVEL_MEANINGS } from "../report.ts";
import type { TurnDiff } from "./turn-diff.ts";

const MEANINGS_IN_A_LOG: Record<IdenticalLevel, string> = { ...LEVEL_MEANINGS, exact: "the same" };

/** Undefined unless the inputs are identical. It claims no more than the log holds. */
export function describeIdentical({ identical, caveat }: Pick<TurnDiff, "identical" | "caveat">): string | undefined {
  if (!identical) return undefined;
  if (!caveat) return `The inputs are ${LEVEL_MEANINGS[identical]}.`;
  return `What the log holds of the inputs is ${MEANINGS_IN_A_LOG[identical]}; the rest may differ. ${caveat}`;
}
