/** Chooses a loop's cause among those that the log bears out. A wrong cause is worse than none. */
import type { Loop } from "../repetition/loops.ts";
import { type Cause, type Finding, overlap } from "../report.ts";
import type { Problem } from "../signature.ts";

/** Why a call fails. `summary` is a sentence that follows the error. */
export type Reason = Pick<Explanation, "summary" | "advice"> & Partial<Pick<Explanation, "quotes">>;

export type Explanation = Cause & {
  advice: string;
  /** What the loop's signature is made of, when its tool is not enough. */
  problem?: Problem;
  /** The turn at which it began, if that is before the repeating did. */
  from?: number;
};

/**
 * What the harness did to the loop's own calls and results comes first, since an error or a dead page may follow from
 * it. What it did to the rest of the input counts only when nothing is wrong with the calls themselves.
 */
const NEAREST_FIRST = [
  "adapter-fault",
  "lost-result",
  "cut-reply",
  "blind-spot",
  "bad-reply",
  "error",
  "no-effect",
  "same-view",
  "cut-input",
  "lost-history",
  "lost-instructions",
  "duplicate-message",
  "ignored",
];

// These are known for each action, so a finding about another action in the same turns does not count.
const BY_ACTION = new Set(["blind-spot", "no-effect", "same-view"]);

const UNKNOWN: Explanation = {
  kind: "unknown",
  summary: "The log holds too little to say why. Log each call's whole input and each tool's result.",
  quotes: [],
  advice: "Run the agent under `turnscope record`, which keeps them.",
};

/** `own` come from the loop's steps, and `others` are the run's other findings. */
export function causeOf({ first, last }: Loop, own: Explanation[], others: Finding[]): Explanation {
  // A request shows what was done to the turn before it, and a flaw that the first try had is not from repeating.
  const turns = { firstTurn: first.turn, lastTurn: last.turn };
  // That one thing was fetched again explains no loop, and least of all one whose own tries were there.
  const hadItsTries = own.some(({ kind }) => kind === "ignored");
  const found = others
    .filter(({ kind, firstTurn, lastTurn }) => kind !== "lost-history" || (!hadItsTries && lastTurn > firstTurn))
    .filter((finding) => !BY_ACTION.has(finding.kind) && overlap(finding, turns))
    .filter(({ kind, lastTurn }) => lastTurn > first.turn || kind === "cut-reply")
    .map(({ kind, signature, summary, quotes = [], advice }): Explanation => {
      return { kind, summary, quotes, advice, problem: { name: signature.slice(`${kind}: `.length) } };
    });
  const candidates = [...found, ...own];
  for (const kind of NEAREST_FIRST) {
    const cause = candidates.find((each) => each.kind === kind);
    if (cause) return cause;
  }
  return own.find(({ kind }) => kind === "unknown") ?? UNKNOWN;
}
