/** From counts to a cause. Pure: the rules are the ones that docs/replay.md states. */
import { counted } from "../trace/text.ts";
import type { Count, ModelResult, Trial, Variant, Verdict } from "./result.ts";
import { FEWEST_SAMPLES, hasEnough, isClearlyBelow, repeats } from "./statistics.ts";
import { describeModel, describeShare, describeTrials } from "./wording.ts";

export type Judgement = { verdict: Verdict; reason: string; advice: string };

export type Evidence = {
  models: ModelResult[];
  /** As the trace names it. */
  recordedModel?: string;
  /** The variant `repaired` is a request with its adapter fault mended. */
  isMended: boolean;
  /** The server that made the recording read only part of this input. */
  wasCut: boolean;
};

/** A model with its samples of the turn as recorded. */
type Tested = ModelResult & { base: Count };

const NO_SAMPLES: Count = { samples: 0, repeated: 0, errors: 0, interval: [0, 1], instead: [] };

function trialOf({ trials }: Pick<ModelResult, "trials">, variant: Variant): Trial | undefined {
  return trials.find((trial) => trial.variant === variant);
}

export function judge(evidence: Evidence): Judgement {
  const tested = evidence.models.map((model) => ({ ...model, base: trialOf(model, "recorded") ?? NO_SAMPLES }));
  const judgement = judgeAsRecorded(tested, evidence);
  if (judgement.verdict === "model" && evidence.wasCut) {
    return {
      verdict: "context",
      reason: `The recorded model's server read only part of the input. ${judgement.reason}`,
      advice: "Raise the server's context window (num_ctx in Ollama), or trim the history yourself.",
    };
  }
  if (judgement.verdict === "model" || judgement.verdict === "adapter") return judgement;
  // A change to the input that stops the repeating is a result, however little the other samples tell.
  const cure = tested.map(judgeChange).find(Boolean);
  if (!cure) return judgement;
  return judgement.verdict === "context" ? { ...judgement, advice: cure.advice } : cure;
}

/** Undefined unless a repair or an edit clearly stops this model's repeating. */
function judgeChange(model: Tested): Judgement | undefined {
  const stops = (variant: Variant) =>
    repeats(model.base) && isClearlyBelow(trialOf(model, variant) ?? NO_SAMPLES, model.base);
  const counts = `${describeModel(model)} repeats ${describeTrials(model)}`;
  if (stops("edited")) {
    const advice = "Make that change in the agent. `turnscope pin` keeps this turn as a regression test.";
    return { verdict: "context", reason: `The edit stops it: ${counts}.`, advice };
  }
  if (!stops("repaired") || !repeats(trialOf(model, "placebo") ?? NO_SAMPLES)) return undefined;
  const advice = "Give the agent what the repair restores.";
  return { verdict: "context", reason: `Restoring what was lost stops it: ${counts}.`, advice };
}

function judgeAsRecorded(tested: Tested[], { recordedModel, isMended }: Evidence): Judgement {
  const original = tested.find(({ recorded }) => recorded);
  const onAdapter = isMended ? judgeMending(original ? [original] : tested) : undefined;
  if (onAdapter) return onAdapter;
  if (!original) return notTried(recordedModel);
  if (!hasEnough(original.base)) return tooFew(original, original.base);
  if (!repeats(original.base)) {
    return inconclusive(
      `The recorded model did not reproduce the loop: ${tally(original)}.`,
      `The loop may be rare, or lost in translation. ${moreSamples(original.base)}`,
    );
  }
  return compare(
    original,
    tested.filter((model) => model !== original),
  );
}

/** Undefined when the mending does not explain the loop. */
function judgeMending(tested: Tested[]): Judgement | undefined {
  const repeating = tested.filter(({ base }) => repeats(base));
  const mendedOf = (model: Tested) => trialOf(model, "repaired") ?? NO_SAMPLES;
  const [first] = repeating;
  if (!first || repeating.some((model) => repeats(mendedOf(model)))) return undefined;
  const unclear = repeating.find((model) => !isClearlyBelow(mendedOf(model), model.base));
  if (!unclear) {
    return {
      verdict: "adapter",
      reason: `The repeating stops once the request is mended: ${describeModel(first)} repeats ${describeTrials(first)}.`,
      advice: "Fix the code that turns replies and results into the next request. `turnscope check` shows the fault.",
    };
  }
  if (!hasEnough(mendedOf(unclear))) return tooFew(unclear, mendedOf(unclear));
  return inconclusive(
    `Mending the request may help, but not clearly: ${describeModel(unclear)} repeats ${describeTrials(unclear)}.`,
    moreSamples(unclear.base),
  );
}

function compare(original: Tested, others: Tested[]): Judgement {
  const free = others.find(({ base }) => isClearlyBelow(base, original.base));
  if (free) {
    return {
      verdict: "model",
      reason: `On the same input, ${tally(original)} and ${tally(free)}.`,
      advice: `The input is enough for ${describeModel(free)}. Use that model, or spell things out for this one.`,
    };
  }
  const unclear = others.find(({ base }) => !repeats(base));
  if (unclear && !hasEnough(unclear.base)) return tooFew(unclear, unclear.base);
  if (unclear) {
    return inconclusive(
      `${tally(original)} and ${tally(unclear)}: their intervals overlap.`,
      moreSamples(unclear.base),
    );
  }
  if (others.length > 0) {
    const reason = `Every model repeats on this input: ${[original, ...others].map(tally).join(", ")}.`;
    return { verdict: "context", reason, advice: contextAdvice(original) };
  }
  return inconclusive(
    `${tally(original)}, but one model cannot tell a context problem from a quirk of its own.`,
    "Add a second model to --model.",
  );
}

function contextAdvice(original: Tested): string {
  const next = trialOf(original, "placebo") ? "--edit tests a hunch of your own" : "--repair tests the diagnosis";
  return `Change what the model is sent, not the model. ${next}.`;
}

/** What a repair or an edit did to one model. Undefined when the turn was sent only as recorded. */
export function conclude(model: Pick<ModelResult, "trials">): string | undefined {
  const [base, ...changed] = model.trials;
  if (!base || changed.length === 0) return undefined;
  return `Repeats ${describeTrials(model)}: ${effectOf(base, changed)}.`;
}

function effectOf(base: Trial, trials: Trial[]): string {
  if (![base, ...trials].every(hasEnough)) return "too few good samples to tell";
  if (!repeats(base)) return "there was no repeating to stop";
  const placebo = trialOf({ trials }, "placebo");
  const effects = trials
    .filter((trial) => trial !== placebo)
    .map((trial) => {
      const change = trial.variant === "edited" ? "the edit" : "the repair";
      if (!isClearlyBelow(trial, base))
        return `${change} ${repeats(trial) ? "does not stop it" : "has no clear effect"}`;
      if (!placebo || trial.variant === "edited") return `${change} stops it`;
      return repeats(placebo)
        ? "the repair stops it and a harmless edit does not, which shows the cause"
        : "a harmless edit disturbs it too, so the repair shows nothing";
    });
  return effects.join("; ");
}

function notTried(recordedModel: string | undefined): Judgement {
  if (recordedModel === undefined) {
    return inconclusive(
      "The trace does not say which model made it, so the recorded model could not be tried.",
      "Name it with --recorded MODEL, and include it in --model.",
    );
  }
  return inconclusive(
    `The recorded model, ${recordedModel}, was not tried.`,
    "Add it to --model. If it is there under another name, say which with --recorded MODEL.",
  );
}

function tooFew(model: Tested, { samples, errors }: Count): Judgement {
  const reason = `${describeModel(model)} gave ${counted(samples, "good sample")}, and ${FEWEST_SAMPLES} are needed.`;
  const { failure } = model;
  if (!failure || (errors === 0 && samples > 0))
    return inconclusive(`Too few samples: ${reason}`, "Use --samples 5 or more.");
  return inconclusive(`${reason} ${failure.message}`, failure.cure ?? "Replay again when it answers.");
}

function moreSamples({ samples }: Count): string {
  return `More samples would settle it: try --samples ${Math.max(10, samples * 3)}.`;
}

function tally(model: Tested): string {
  return `${describeModel(model)} repeats ${describeShare(model.base)}`;
}

export function inconclusive(reason: string, advice: string): Judgement {
  return { verdict: "inconclusive", reason, advice };
}
