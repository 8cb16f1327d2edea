/** Sends what a plan says, storing each sample as it arrives. */
import { dirname, resolve } from "node:path";
import { setImmediate as nextTick } from "node:timers/promises";
import pLimit from "p-limit";
import { createChain } from "../model/chain.ts";
import { type Model, requireKey } from "../model/models.ts";
import { isLasting } from "../model/recovery.ts";
import type { RunDraft } from "../trace/draft.ts";
import type { Attempt, CallError } from "../trace/events.ts";
import type { RunWriter } from "../trace/writer.ts";
import { findUnfinished, keyOf, openJournal, type Sample, type Slot, sampleOf } from "./journal.ts";
import type { ReplayPlan } from "./plan.ts";
import type { ReplayResult } from "./result.ts";
import { summarise } from "./summarise.ts";

export type ReplayHooks = {
  abort?: AbortSignal;
  onStart?(replay: { run: string; path: string }): void;
  onProgress?(done: number, total: number): void;
  /** Called as each attempt ends, before any wait that follows it. */
  onAttempt?(attempt: Attempt): void;
};

type Session = ReplayHooks & { plan: ReplayPlan; writer: RunWriter; samples: Map<string, Sample>; abort: AbortSignal };

const CALLS_AT_ONCE = 3;
/** A model that fails this often running is left for another day. */
const MOST_FAILURES = 5;
const PROVIDER_FAULTS = ["rate-limit", "server", "network", "timeout", "unreachable"];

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
  const isStored = dirname(source.path) === resolve(options.dir, source.id);
  return {
    source: "replay",
    timestamp: new Date().toISOString(),
    task: source.header.task,
    model: options.models.map(({ name }) => name).join(","),
    fidelity: "exact",
    parent: {
      run: isStored ? source.id : source.path,
      digest: source.digest(),
      turn: mode === "loop" ? focus?.turn.turn : undefined,
    },
    options: { turns: options.turns, samples, repair: options.repair, fingerprint },
  };
}

/** If a sample cannot be stored, no more are paid for. */
async function sendAll(session: Omit<Session, "abort"> & ReplayHooks, models: Model[]): Promise<void> {
  const stop = new AbortController();
  const abort = AbortSignal.any([stop.signal, ...(session.abort ? [session.abort] : [])]);
  await Promise.all(models.map((model) => sendTo(model, { ...session, abort }))).finally(() => stop.abort());
}

/** A chain of one model: in an experiment, no other may answer for it. */
async function sendTo(model: Model, { plan, writer, samples, abort, onAttempt, onProgress }: Session): Promise<void> {
  const chain = createChain([model], { isExperiment: true });
  let failures = 0;

  async function send(slot: Slot): Promise<void> {
    // The stand-in answers at once, and would otherwise leave no moment to draw progress or to cancel.
    await nextTick();
    if (abort.aborted || failures >= MOST_FAILURES) return;
    const input = plan.inputOf(slot.turn, slot.variant);
    const timestamp = new Date().toISOString();
    const call = await chain.ask(input, { abort, onAttempt });
    if (abort.aborted && !call.reply) return;
    failures = failuresAfter(failures, call.error);
    samples.set(keyOf(slot), sampleOf(writer.append({ type: "turn", timestamp, ...call, replayOf: slot, input })));
    onProgress?.(samples.size, plan.slots.length);
  }

  const [first, ...rest] = plan.slots.filter((slot) => slot.model === model.name && !samples.has(keyOf(slot)));
  // Alone, so that a bad key or a spent quota costs one call.
  if (first) await send(first);
  await pLimit(CALLS_AT_ONCE).map(rest, send);
}

function failuresAfter(failures: number, error: CallError | undefined): number {
  if (failures >= MOST_FAILURES || (error && isLasting(error))) return MOST_FAILURES;
  return error && PROVIDER_FAULTS.includes(error.kind) ? failures + 1 : 0;
}
