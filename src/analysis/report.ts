/** What the analysis of a run gives. Plain JSON: it is cached, printed by `check --json` and sent to the web viewer. */
import type { WorldChange } from "../trace/events.ts";

export type IdenticalLevel = "exact" | "masked" | "observation";

/** A `fault` rests on what the log shows, and makes `check` exit 1. A `note` is worth a look, or rests on a guess. */
export type Severity = "fault" | "note";

/** A piece of the trace, word for word, that a person can search for. */
export type Quote = { turn: number; text: string };

/** Why a loop happened. `kind` is that of another finding, or `error`, `bad-reply`, `ignored` or `unknown`. */
export type Cause = { kind: string; summary: string; quotes: Quote[] };

export type Finding = {
  /** The rule that made it. */
  kind: string;
  severity: Severity;
  /** The same for the same problem in any run. */
  signature: string;
  firstTurn: number;
  lastTurn: number;
  /** The diagnosis in a sentence. */
  summary: string;
  /** Short lines that let a reader check the summary. */
  evidence: string[];
  /** What to try next. */
  advice: string;
  /** Where the trace shows it. */
  quotes?: Quote[];
  /** For a loop. */
  cause?: Cause;
  /** Spent on the turns that brought nothing new. */
  tokensWasted?: number;
  /** For a cache break: the dollars that it cost over reading from the cache, when the model's price is known. */
  cost?: number;
  /** The trace lacks some token counts, so `tokensWasted` rests on the size of the inputs. */
  estimated?: boolean;
  /** For a loop: the turn at which its action came round for the third time. */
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

/** How a run's last turns went, which matters most when it failed and no rule can say why. */
export type Closing = {
  /** What the model said last, if it ended by answering. */
  answer?: string;
  /** The latest error, of the provider or of a tool, if nothing went right after it. */
  lastError?: Quote;
  /** The latest turn whose action worked and brought something new. */
  lastProgress?: { turn: number; action: string };
};

/** Faults come before notes, and each in the order of their turns. */
export type Report = { findings: Finding[]; identical: IdenticalGroup[]; timeline: TurnRow[]; closing: Closing };

export function isFault({ severity }: Pick<Finding, "severity">): boolean {
  return severity === "fault";
}

/** What to read first: for a loop, why it happened. */
export function headlineOf({ cause, summary }: Finding): string {
  return cause?.summary ?? summary;
}

/** A loop among `findings` already gives this one, in the same words, as its cause. */
export function isCauseIn(findings: Finding[], finding: Finding): boolean {
  return findings.some((loop) => loop.cause?.summary === finding.summary && overlap(loop, finding));
}

export function oneOfEachKind(findings: Finding[]): Finding[] {
  return [...new Map(findings.map((finding) => [finding.kind, finding])).values()];
}

type Span = Pick<Finding, "firstTurn" | "lastTurn">;

export function overlap(a: Span, b: Span): boolean {
  return a.firstTurn <= b.lastTurn && b.firstTurn <= a.lastTurn;
}

/** `aria-expanded false → true`, or `added` for a change that has no values. */
export function describeChange({ attribute, before, after }: WorldChange): string {
  if (before === undefined && after === undefined) return attribute;
  const shown = (value: string | undefined) => (value === undefined ? "(absent)" : value || '""');
  return `${attribute} ${shown(before)} → ${shown(after)}`;
}

/** `turn 4`, `turns 4-9`. */
export function describeTurns({ firstTurn, lastTurn }: Span): string {
  return firstTurn === lastTurn ? `turn ${firstTurn}` : `turns ${firstTurn}-${lastTurn}`;
}

/** What each level means, in words that fit after "the inputs are". */
export const LEVEL_MEANINGS: Record<IdenticalLevel, string> = {
  exact: "the same, byte for byte",
  masked: "the same once ids, clocks, step numbers and durations are masked",
  observation: "the same in the newest thing that the model was told",
};
