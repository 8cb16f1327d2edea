/** A replay's counts in words, the same in every front end. A browser can load it. */
import { labelOf } from "../model/label.ts";
import type { Count, ModelResult, ReplayedTurn, Variant } from "./result.ts";

export const VARIANT_LABELS: Record<Variant, string> = {
  recorded: "as recorded",
  repaired: "repaired",
  placebo: "placebo",
  edited: "edited",
};

export function describeModel({ model }: Pick<ModelResult, "model">): string {
  return labelOf(model);
}

/** `5/5`. */
export function describeShare({ repeated, samples }: Count): string {
  return `${repeated}/${samples}`;
}

/** `57–100%`. */
export function describeInterval({ interval: [low, high] }: Count): string {
  return `${Math.round(low * 100)}–${Math.round(high * 100)}%`;
}

/** `done ×3, scroll down, 1 error`. */
export function describeInstead({ instead, errors }: Count): string {
  const actions = instead.map(({ action, count }) => times(action, count));
  return [...actions, ...(errors > 0 ? [`${errors} ${errors === 1 ? "error" : "errors"}`] : [])].join(", ");
}

/** `5/5 as recorded, 0/5 repaired, 5/5 placebo`. */
export function describeTrials({ trials }: Pick<ModelResult, "trials">): string {
  return trials.map((trial) => `${describeShare(trial)} ${VARIANT_LABELS[trial.variant]}`).join(", ");
}

/** What one model did at one turn, over all its samples: `same ×4, done`. */
export function describeReplies({ replies }: ReplayedTurn, model: string, variant: Variant = "recorded"): string {
  const own = replies.filter((reply) => reply.model === model && reply.variant === variant);
  const said = own.map(({ same, action, error }) => (same ? "same" : (action ?? `error: ${error}`)));
  return [...new Set(said)].map((text) => times(text, said.filter((each) => each === text).length)).join(", ");
}

export function times(text: string, count: number): string {
  return count === 1 ? text : `${text} ×${count}`;
}
