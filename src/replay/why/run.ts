/** Runs a search, storing each sample as it arrives. Started again, it takes the same path through the stored ones. */
import { explainFailure } from "../../model/failure.ts";
import { type Model, requireKey } from "../../model/models.ts";
import type { Input } from "../../trace/message.ts";
import type { RunWriter } from "../../trace/writer.ts";
import {
  failureOf,
  findUnfinished,
  headerFor,
  keyOf,
  notesOf,
  openJournal,
  type ReplayOf,
  type Sample,
  sampleOf,
} from "../journal.ts";
import { describeReply, withTargets } from "../likeness.ts";
import type { ReplayHooks } from "../run.ts";
import { createSampler } from "../sampler.ts";
import type { Observation } from "../statistics.ts";
import { conclusionOf } from "./conclusion.ts";
import { explain, SearchStopped } from "./explain.ts";
import type { WhyPlan } from "./plan.ts";
import type { BlamedPart, ModelSearch, WhyResult } from "./result.ts";
import type { Observe } from "./trials.ts";

type Session = {
  plan: WhyPlan;
  hooks: ReplayHooks;
  writer: RunWriter;
  stored: Map<string, Sample>;
  spent: { calls: number; reused: number };
};

type Searched = { search: ModelSearch; causes: BlamedPart[]; isFinished: boolean };

/** Errors of the provider that one sample may meet before the search is left for later. */
const MOST_ERRORS = 3;

/** Resolves when cancelled too, and when a provider fails: the result says so. */
export async function runWhy(plan: WhyPlan, hooks: ReplayHooks = {}): Promise<WhyResult> {
  const { source, turn, options, fingerprint, decision, parts, notes } = plan;
  for (const model of options.models) requireKey(model);
  const unfinished = findUnfinished(options.dir, fingerprint);
  const header = headerFor(source, turn, options, { command: "why", match: options.match, fingerprint });
  const writer = openJournal(options.dir, source.id, header, unfinished?.id);
  try {
    hooks.onStart?.({ run: writer.id, path: writer.path });
    const session = { plan, hooks, writer, stored: unfinished?.samples ?? new Map(), spent: { calls: 0, reused: 0 } };
    const searched: Searched[] = [];
    for (const model of options.models) searched.push(await searchWith(model, session));
    const result: WhyResult = {
      run: writer.id,
      source: source.id,
      turn,
      decision,
      causes: searched.flatMap(({ causes }) => causes),
      models: searched.map(({ search }) => search),
      parts: parts.length,
      ...session.spent,
      isFinished: searched.every(({ isFinished }) => isFinished),
      notes,
    };
    const cutShort = hooks.abort?.aborted
      ? "cancelled"
      : result.models.some(({ failure }) => failure)
        ? "failed"
        : "limit";
    const [status, reason] = [result.isFinished ? "done" : cutShort, result.models[0]?.summary] as const;
    writer.append({ type: "end", timestamp: new Date().toISOString(), status, reason, result });
    return result;
  } finally {
    writer.close();
  }
}

async function searchWith(model: Model, { plan, hooks, writer, stored, spent }: Session): Promise<Searched> {
  const sampler = createSampler(model, hooks);
  const samples: Sample[] = [];
  const callsLeft = () => plan.calls - spent.calls;
  let hasFailed = false;

  /** Undefined when the provider gives no more. */
  async function take(input: Input, replayOf: ReplayOf): Promise<Sample | undefined> {
    if (callsLeft() <= 0) throw new SearchStopped();
    const timestamp = new Date().toISOString();
    const call = await sampler.take(input);
    if (!call) return undefined;
    const sample = sampleOf(writer.append({ type: "turn", timestamp, ...call, replayOf, input }));
    spent.calls++;
    hooks.onProgress?.(spent.calls, plan.calls);
    return sample;
  }

  const observe: Observe = async ({ name, input }, number) => {
    const replayOf = { turn: plan.turn, model: model.name, variant: name, sample: number };
    const known = stored.get(keyOf(replayOf));
    if (known) spent.reused++;
    for (let errors = 0; errors < MOST_ERRORS; errors++) {
      const sample = known ?? (await take(input, replayOf));
      if (!sample) break;
      samples.push(sample);
      const observation = observationOf(sample, plan);
      if (observation) return observation;
    }
    hasFailed = !hooks.abort?.aborted;
    throw new SearchStopped();
  };

  const explanation = await explain({ ...plan, observe, callsLeft });
  const { outcome, recorded, causes, leftOff } = explanation;
  const failure = hasFailed ? failureOf(samples) : undefined;
  const conclusion = conclusionOf(explanation, plan, failure ?? (hooks.abort?.aborted ? "cancelled" : "limit"));
  const standIn = model.provider === "offline";
  return {
    search: { model: model.name, standIn, outcome, recorded, ...conclusion, failure, notes: notesOf(samples) },
    causes: causes.map((cause) => ({ ...cause, model: model.name })),
    isFinished: outcome !== "stopped" && leftOff !== "calls",
  };
}

/** Undefined for an error of the provider. A model that is up and makes no usable reply has not made the decision. */
function observationOf({ reply, error, attempts = [] }: Sample, plan: WhyPlan): Observation | undefined {
  if (reply) return { isRepeat: plan.isSame(reply), action: describeReply(withTargets(reply, plan.reply)) };
  const isUnusable = explainFailure({ error, attempts })?.type === "malformed" && error?.kind !== "truncated";
  return isUnusable ? { isRepeat: false, action: "no usable reply" } : undefined;
}
