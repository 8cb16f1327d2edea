/** Works out what a replay would send, without sending or writing anything. */
import type { Finding } from "../analysis/report.ts";
import { labelOf } from "../model/label.ts";
import type { Model } from "../model/models.ts";
import { tokensOf } from "../model/shrink.ts";
import { UserError } from "../trace/errors.ts";
import { hashOf } from "../trace/hash.ts";
import type { Input } from "../trace/message.ts";
import type { StoredRun } from "../trace/run.ts";
import { compact, counted } from "../trace/text.ts";
import { designExperiment, type Experiment, type ExperimentOptions } from "./experiment.ts";
import { findUnfinished, keyOf, type Slot } from "./journal.ts";
import { type Cost, isCostly } from "./sampler.ts";

export type ReplayOptions = ExperimentOptions & {
  /** The trace folder, where the replay is stored. */
  dir: string;
  /** The name of the model that made the recording, when the trace does not say or spells it otherwise. */
  recorded?: string;
};

/** Its cost leaves out what an interrupted replay already has. */
export type ReplayPlan = Experiment &
  Cost & {
    options: ReplayOptions;
    /** Every sample of the experiment, in the order of sending. */
    slots: Slot[];
    /** Equal for two plans that send the same requests to the same models. */
    fingerprint: string;
  };

const MOST_CALLS = 1_000_000;

/** Throws a `UserError` for a run that cannot be replayed, or options that do not fit it. */
export function planReplay(source: StoredRun, findings: Finding[], options: ReplayOptions): ReplayPlan {
  const { models, dir } = options;
  const experiment = designExperiment(source, findings, options);
  const measures = experiment.requests.map(({ turn, variant }) => measure(experiment.inputOf(turn, variant)));
  const slots = slotsOf(experiment, models);
  const addresses = models.map((model) => [model.name, model.baseUrl || false]).sort();
  const fingerprint = hashOf(JSON.stringify([source.id, addresses, experiment.samples, experiment.requests, measures]));

  const unfinished = findUnfinished(dir, fingerprint);
  const sizes = new Map(
    experiment.requests.map(({ turn, variant }, at) => [`${turn} ${variant}`, measures[at]?.tokens]),
  );
  const tokensIn = (some: Slot[]) =>
    some.reduce((sum, { turn, variant }) => sum + (sizes.get(`${turn} ${variant}`) ?? 0), 0);
  const pending = slots.filter((slot) => !unfinished?.samples.has(keyOf(slot)));
  const paid = pending.filter((slot) =>
    models.some(({ name, provider }) => name === slot.model && provider !== "offline"),
  );
  const tokens = tokensIn(pending);
  const resuming = unfinished ? ` ${unfinished.id} already has the other ${slots.length - pending.length}.` : "";
  return {
    ...experiment,
    options,
    slots,
    fingerprint,
    calls: pending.length,
    tokens,
    needsConsent: isCostly(paid.length, tokensIn(paid)),
    summary: `${counted(pending.length, "call")} and about ${compact(tokens)} input tokens: ${describe(experiment, models)}.${resuming}`,
  };
}

function measure(input: Input): { hash: string; tokens: number } {
  return { hash: hashOf(JSON.stringify(input)), tokens: tokensOf(input) };
}

/** Sample by sample, so that a replay that stops early has about as many of each variant. */
function slotsOf({ requests, samples }: Experiment, models: Model[]): Slot[] {
  if (requests.length * samples * models.length > MOST_CALLS) {
    throw new UserError(
      `That replay would make over ${counted(MOST_CALLS, "call")}.`,
      "Use fewer --samples or --turns.",
    );
  }
  return Array.from({ length: samples }, (_, at) => at + 1).flatMap((sample) =>
    requests.flatMap((request) => models.map(({ name }) => ({ ...request, model: name, sample }))),
  );
}

function describe({ requests, samples }: Experiment, models: Model[]): string {
  const [first, last] = [requests[0]?.turn, requests.at(-1)?.turn];
  const ways = new Set(requests.map(({ variant }) => variant)).size;
  const parts = [
    first === last ? `turn ${first}` : `turns ${first}-${last}`,
    ...(ways > 1 ? [`${ways} ways`] : []),
    `${counted(samples, "sample")} each`,
    `to ${models.map(({ name }) => labelOf(name)).join(" and ")}`,
  ];
  return parts.join(", ");
}
