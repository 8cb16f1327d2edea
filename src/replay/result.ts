/** What a replay found. Plain JSON: it is stored in the replay's end event, and printed by `replay --json`. */
import * as z from "zod";
import type { EndEvent } from "../trace/events.ts";

/** The ways in which a turn is sent. */
export const Variant = z.enum(["recorded", "repaired", "placebo", "edited"]);
export type Variant = z.infer<typeof Variant>;

export const Count = z.object({
  /** Replies that arrived. An error is no sample. */
  samples: z.number(),
  repeated: z.number(),
  errors: z.number(),
  /** The 95% Wilson interval of the share that repeated. */
  interval: z.tuple([z.number(), z.number()]),
  /** What the other samples did, the commonest first. */
  instead: z.array(z.object({ action: z.string(), count: z.number() })),
});
export type Count = z.infer<typeof Count>;

/** One model's samples of the loop's turn, sent one way. */
export const Trial = Count.extend({ variant: Variant });
export type Trial = z.infer<typeof Trial>;

/** Its own counts are of the input as recorded: of the loop's turn, or, turn by turn, of every recorded decision. */
export const ModelResult = Count.extend({
  model: z.string(),
  /** It is the rule-based `offline`, not a real model. */
  standIn: z.boolean(),
  /** It is the model that made the recording. */
  recorded: z.boolean(),
  /** Empty when no turn of a loop was sent. */
  trials: z.array(Trial),
  /** The first turn at which most of its samples decided otherwise than the recording. */
  divergesAt: z.number().nullable(),
  /** What a repair or an edit did to this model, in a sentence. */
  conclusion: z.string().optional(),
  /** Its last error, if it had any. `setup` is one that only the user can mend. */
  failure: z
    .object({ type: z.string(), kind: z.string(), message: z.string(), cure: z.string().optional() })
    .optional(),
  /** What was dropped or invented to suit it. */
  notes: z.array(z.string()),
});
export type ModelResult = z.infer<typeof ModelResult>;

/** One turn of the source, beside what the models made of it. */
export const ReplayedTurn = z.object({
  turn: z.number(),
  /** What the recorded model did. */
  recorded: z.string(),
  replies: z.array(
    z.object({
      model: z.string(),
      variant: Variant,
      sample: z.number(),
      /** Has either an `action` or an `error`. */
      action: z.string().optional(),
      error: z.string().optional(),
      /** Whether it is the recorded decision. Absent when either side has none. */
      same: z.boolean().optional(),
    }),
  ),
});
export type ReplayedTurn = z.infer<typeof ReplayedTurn>;
export type Decision = ReplayedTurn;

export const Verdict = z.enum(["context", "model", "adapter", "inconclusive"]);
export type Verdict = z.infer<typeof Verdict>;

export const ReplayResult = z.object({
  /** The replay's own run, and the run that it resends. */
  run: z.string(),
  source: z.string(),
  /** `loop` samples one turn; `turns` compares decisions turn by turn. */
  mode: z.enum(["loop", "turns"]),
  /** Null when the source has no loop. */
  verdict: Verdict.nullable(),
  reason: z.string().optional(),
  /** What to do next, or what would settle it. */
  advice: z.string().optional(),
  /** The turn that tests the loop, and what the recording did there. */
  loop: z.object({ turn: z.number(), action: z.string() }).optional(),
  /** The kind of finding that this turn tests: `loop`, or with `--repair` another fault. */
  fault: z.string().optional(),
  /** What the variant `repaired` restores. */
  repair: z.string().optional(),
  models: z.array(ModelResult),
  decisions: z.array(ReplayedTurn),
  /** Calls that were never made. The same replay, started again, makes them. */
  unsent: z.number(),
  notes: z.array(z.string()),
});
export type ReplayResult = z.infer<typeof ReplayResult>;

/** Undefined for a run that is no replay, or was killed before it could end. */
export function resultOf(end: EndEvent | undefined): ReplayResult | undefined {
  return ReplayResult.safeParse(end?.result).data;
}
