/** What the analysis of a run gives. Plain JSON: it is cached, printed by `check --json` and sent to the web viewer. */
import type { WorldChange } from "../trace/events.ts";

export type IdenticalLevel = "exact" | "masked" | "observation";

export type FindingKind = "loop" | "blind-spot" | "lost-history" | "adapter-fault" | "wait" | "outage";

export type Finding = {
  kind: FindingKind;
  firstTurn: number;
  lastTurn: number;
  /** The diagnosis in a sentence. */
  summary: string;
  /** Short lines that let a reader check the summary. */
  evidence: string[];
  /** What to try next. */
  advice: string;
  /** Spent on the turns that brought nothing new. */
  tokensWasted?: number;
  /** The trace lacks some token counts, so `tokensWasted` rests on the size of the inputs. */
  estimated?: boolean;
  /** For a loop: the turn at which it came round for the third time. */
  establishedAt?: number;
  /** For a loop of calls that differ in their arguments: the tool that they all go to. */
  reworded?: string;
  /** For a blind spot: what changed in the world and not in the context, the most telling first. */
  lost?: WorldChange[];
  /** For a blind spot: the pruner that dropped it, when the trace says. */
  pruner?: string;
};

/**
 * What came of a turn's action. `blind`: the world changed and the context did not. `unchanged`: neither did.
 * `identical`: the context did not, and the world was not recorded. `none`: nothing is known, as for a last turn.
 */
export type TurnMark = "changed" | "unchanged" | "identical" | "blind" | "error" | "refused" | "none";

/** One line of a run's timeline. */
export type TurnRow = {
  turn: number;
  /** What the model decided, on one short line. */
  action: string;
  mark: TurnMark;
  /** How alike this turn's input and the next one's are. */
  identical?: IdenticalLevel;
  /** The size of the input in tokens: as reported, or else estimated. */
  contextTokens: number;
};

export type IdenticalGroup = { level: IdenticalLevel; turns: number[] };

export type Report = { findings: Finding[]; identical: IdenticalGroup[]; timeline: TurnRow[] };

/** The other findings are notes, which leave the exit code at 0. */
export function isFault({ kind }: Pick<Finding, "kind">): boolean {
  return kind !== "wait" && kind !== "outage";
}

/** `aria-expanded false → true`, or `added` for a change that has no values. */
export function describeChange({ attribute, before, after }: WorldChange): string {
  if (before === undefined && after === undefined) return attribute;
  const shown = (value: string | undefined) => (value === undefined ? "(absent)" : value || '""');
  return `${attribute} ${shown(before)} → ${shown(after)}`;
}

/** `turn 4`, `turns 4-9`. */
export function describeTurns({ firstTurn, lastTurn }: Pick<Finding, "firstTurn" | "lastTurn">): string {
  return firstTurn === lastTurn ? `turn ${firstTurn}` : `turns ${firstTurn}-${lastTurn}`;
}

/** What each level means, in words that fit after "the inputs are". */
export const LEVEL_MEANINGS: Record<IdenticalLevel, string> = {
  exact: "the same, byte for byte",
  masked: "the same once ids, clocks, step numbers and durations are masked",
  observation: "the same in the newest thing that the model was told",
};
