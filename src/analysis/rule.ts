/** What a rule is. The built-in ones and a user's own have this one shape. */
import type { RunEvent } from "../trace/events.ts";
import type { Digest } from "./digest.ts";
import type { Loop } from "./repetition/loops.ts";
import type { Finding, Severity } from "./report.ts";
import type { Problem } from "./signature.ts";
import type { ReadTurn } from "./steps/results.ts";
import type { Unseen } from "./steps/sight.ts";
import type { Step } from "./steps/step.ts";

/** `Kept` is what the rule keeps in its memory. */
export type Rule<Kept = unknown> = {
  /** The `kind` of its findings. */
  kind: string;
  severity: Severity;
  /** What such a finding means, in a line. */
  help: string;
  /** Called for each turn of each conversation in order, once what came of the turn is known. */
  visit(turn: RuleTurn, context: RuleContext<Kept>): void;
};

export type RuleTurn = ReadTurn & {
  /** The first line of the trace: its task, its source, and how exact its inputs are. */
  run: RunEvent;
  /** Each call of the reply, with its whole result. */
  steps: Step[];
  /** What the model said, if it answered the user in place of calling a tool. */
  answer?: string;
  /** The latest steps of earlier turns, oldest first. */
  earlier: Step[];
  /** The turn that this one continues, and the turn that continues it. */
  previous?: ReadTurn;
  next?: ReadTurn;
  /** The loops that this turn starts or changes. */
  loops: Loop[];
  /** The turns, this or earlier ones, that are now known to have made no difference to what the model saw. */
  unseen: Unseen[];
  /** For each step, what identifies it together with its outcome. */
  keys: Digest[];
  /** How many turns of the conversation have written or steered. */
  moves: number;
};

export type RuleContext<Kept = unknown> = {
  report(observation: Observation): void;
  /**
   * For a finding that grows, or depends on the others: `conclude` is called when the run has been read, with the
   * findings made by `report`. A later call with the same `id` replaces it.
   */
  defer(id: number, conclude: (others: Finding[]) => Observation | undefined): void;
  /**
   * What the rule keeps from turn to turn of one conversation. A run in progress has its last turn visited again as
   * more is learnt, which is safe with this and not with variables of the rule's own. `set` counts from the next turn.
   */
  memory: { get(key: string | number): Kept | undefined; set(key: string | number, value: Kept): void };
};

/** One turn's part in a finding. Those with one subject, at most `reach` turns apart, become one finding. */
export type Observation = Partial<Omit<Finding, "kind" | "severity" | "signature" | "summary" | "estimated">> & {
  /** A function is given the number of observations in the finding. */
  summary: string | ((count: number) => string);
  /** What it is about, such as a tool or an element. */
  subject?: string;
  /** What the signature is made of, when that is not the subject. */
  problem?: Problem;
  reach?: number;
};
