/** Sends what a plan says, storing each sample as it arrives. */
import pLimit from "p-limit";
import type { AskOptions } from "../model/chain.ts";
import { type Model, requireKey } from "../model/models.ts";
import type { RunDraft } from "../trace/draft.ts";
import type { RunWriter } from "../trace/writer.ts";
import { findUnfinished, headerFor, keyOf, openJournal, type Sample, type Slot, sampleOf } from "./journal.ts";
import type { ReplayPlan } from "./plan.ts";
import type { ReplayResult } from "./result.ts";
import { CALLS_AT_ONCE, createSampler } from "./sampler.ts";
import { summarise } from "./summarise.ts";

export type ReplayHooks = AskOptions & {
  onStart?(replay: { run: string; path: string }): void;
  onProgress?(done: number, total: number): void;
};

type Session = ReplayHooks & { plan: ReplayPlan; writer: RunWriter; samples: Map<string, Sample>; abort: AbortSignal };

/** Resolves when cancelled too, and when a provider fails: the result says what was left unsent. */
export async function runReplay(plan: ReplayPlan, hooks: ReplayHooks = {}): Promise<ReplayResult> {
  const { models, dir } = plan.options;
  for (const model of models) requireKey(model);
  const unfinished = findUnfinished(dir, plan.fingerprint);
  const writer = openJournal(dir, plan.source.id, headerOf(plan), unfinished?.id);
  const samples = unfinished?.samples ?? new Map<string, Sample>();
  try {
    hooks.onStart?.({ run: writer.id, path: writer.path });
    hooks.onProgress?.(samples.size, plan.slots.length);
    await sendAll({ ...hooks, plan, writer, samples }, models);
    const result = summarise(plan, samples, writer.id);
    const status = result.unsent === 0 ? "done" : hooks.abort?.aborted ? "cancelled" : "failed";
    writer.append({ type: "end", timestamp: new Date().toISOString(), status, reason: result.reason, result });
    return result;
  } finally {
    writer.close();
  }
}

function headerOf({ source, options, samples, fingerprint, focus, mode }: ReplayPlan): RunDraft {
  const turn = mode === "loop" ? focus?.turn.turn : undefined;
  return headerFor(source, turn, options, { turns: options.turns, samples, repair: options.repair, fingerprint });
}

/** If a sample cannot be stored, no more are paid for. */
async function sendAll(session: Omit<Session, "abort"> & ReplayHooks, models: Model[]): Promise<void> {
  const stop = new AbortController();
  const abort = AbortSignal.any([stop.signal, ...(session.abort ? [session.abort] : [])]);
  await Promise.all(models.map((model) => sendTo(model, { ...session, abort }))).finally(() => stop.abort());
}

async function sendTo(model: Model, session: Session): Promise<void> {
  const { plan, writer, samples, onProgress } = session;
  const sampler = createSampler(model, session);
  let hasStopped = false;

  async function send(slot: Slot): Promise<void> {
    if (hasStopped) return;
    const input = plan.inputOf(slot.turn, slot.variant);
    const timestamp = new Date().toISOString();
    const call = await sampler.take(input, plan.source.turn(slot.turn).usage);
    hasStopped ||= !call;
    if (!call) return;
    samples.set(keyOf(slot), sampleOf(writer.append({ type: "turn", timestamp, ...call, replayOf: slot, input })));
    onProgress?.(samples.size, plan.slots.length);
  }

  const [first, ...rest] = plan.slots.filter((slot) => slot.model === model.name && !samples.has(keyOf(slot)));
  // Alone, so that a bad key or a spent quota costs one call.
  if (first) await send(first);
  await pLimit(CALLS_AT_ONCE).map(rest, send);
}
