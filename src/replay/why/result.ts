/** What `why` found. Plain JSON: it is stored in the search's end event, and printed by `why --json`. */
import * as z from "zod";
import type { EndEvent } from "../../trace/events.ts";
import { Count, ModelResult } from "../result.ts";

/** `text` is a line, or a sentence of a long line. A `call` stands for its result too. */
export const PartKind = z.enum(["text", "image", "call", "tool"]);
export type PartKind = z.infer<typeof PartKind>;

/** In the `message` of this index, counted from 0, between these offsets of its text; or in the tool of this name. */
export const Place = z.object({
  message: z.number().optional(),
  start: z.number().optional(),
  end: z.number().optional(),
  tool: z.string().optional(),
});
export type Place = z.infer<typeof Place>;

/** A part of the input without which the decision goes away. The counts are of samples that the search never saw. */
export const BlamedPart = z.object({
  text: z.string(),
  kind: PartKind,
  /** Its places, in words. */
  where: z.string(),
  places: z.array(Place),
  model: z.string(),
  /** Each part of one group is enough, so all of them must go. Taking out any one group stops the decision. */
  group: z.number(),
  /** With this part, and without the rest of its group. */
  with: Count,
  /** Without its whole group. */
  without: Count,
  /** With the group, and without as much other text. Where there is none to spare, with that much added. */
  placebo: Count,
});
export type BlamedPart = z.infer<typeof BlamedPart>;

export const WhyOutcome = z.enum(["found", "not-reproduced", "no-cause", "spread", "unconfirmed", "stopped"]);
export type WhyOutcome = z.infer<typeof WhyOutcome>;

export const ModelSearch = ModelResult.pick({ model: true, standIn: true, failure: true, notes: true }).extend({
  outcome: WhyOutcome,
  /** Its first samples of the input as recorded. */
  recorded: Count,
  summary: z.string(),
  advice: z.string(),
});
export type ModelSearch = z.infer<typeof ModelSearch>;

export const WhyResult = z.object({
  /** The search's own run, and the run that it asks about. */
  run: z.string(),
  source: z.string(),
  turn: z.number(),
  decision: z.string(),
  /** Empty unless a cause was confirmed. */
  causes: z.array(BlamedPart),
  models: z.array(ModelSearch),
  /** How many parts could be taken out. */
  parts: z.number(),
  /** The calls made this time, and the samples that an interrupted search had already paid for. */
  calls: z.number(),
  reused: z.number(),
  /** False when the same command would go on from here. */
  isFinished: z.boolean(),
  notes: z.array(z.string()),
});
export type WhyResult = z.infer<typeof WhyResult>;

/** Undefined for a run that is no such search. */
export function whyResultOf(end: EndEvent | undefined): WhyResult | undefined {
  return WhyResult.safeParse(end?.result).data;
}
