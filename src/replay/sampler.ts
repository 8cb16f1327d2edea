/** Asks one model for the samples of an experiment. No other model answers for it, and no cut input counts. */
import { setImmediate as nextTick } from "node:timers/promises";
import { type AskOptions, type Call, createChain } from "../model/chain.ts";
import type { Model } from "../model/models.ts";
import { isLasting } from "../model/recovery.ts";
import type { CallError } from "../trace/events.ts";
import type { Input, Usage } from "../trace/message.ts";
import { compact, counted } from "../trace/text.ts";

export type Sampler = {
  /**
   * Undefined once it is cancelled or the model is given up on. `recorded` is the usage of the turn that is resent:
   * a server that cuts the input just as it did then gives a true sample.
   */
  take(input: Input, recorded?: Usage): Promise<Call | undefined>;
};

/** What a plan would send, for asking a person first. */
export type Cost = {
  calls: number;
  /** An estimate of those calls' input. */
  tokens: number;
  needsConsent: boolean;
  /** The calls and tokens, in a sentence. */
  summary: string;
};

export const CALLS_AT_ONCE = 3;

/** A model that fails this often running is left for another day. */
const MOST_FAILURES = 5;
const PROVIDER_FAULTS = ["rate-limit", "server", "network", "timeout", "unreachable"];

// A free tier may allow as few as twenty calls a day.
const CALLS_WITHOUT_ASKING = 10;
const TOKENS_WITHOUT_ASKING = 50_000;

/** It costs enough that a person should be asked first. */
export function isCostly(calls: number, tokens: number): boolean {
  return calls > CALLS_WITHOUT_ASKING || tokens > TOKENS_WITHOUT_ASKING;
}

export function createSampler(model: Model, { abort, onAttempt, onStatus }: AskOptions): Sampler {
  const chain = createChain([model], { isExperiment: true });
  let failures = 0;
  return {
    async take(input, recorded) {
      // The stand-in answers at once, and would otherwise leave no moment to draw progress or to cancel.
      await nextTick();
      if (abort?.aborted || failures >= MOST_FAILURES) return undefined;
      const call = await chain.ask(input, { abort, onAttempt, onStatus });
      if (abort?.aborted && !call.reply) return undefined;
      failures = failuresAfter(failures, call.error);
      const error = cutIn(input, call, recorded);
      return error ? { ...call, reply: undefined, error } : call;
    },
  };
}

function failuresAfter(failures: number, error: CallError | undefined): number {
  if (failures >= MOST_FAILURES || (error && isLasting(error))) return MOST_FAILURES;
  return error && PROVIDER_FAULTS.includes(error.kind) ? failures + 1 : 0;
}

/** The reply is to less than the input, or was ended by a lower output limit than the input's. */
function cutIn(input: Input, { reply, usage = {} }: Call, recorded: Usage = {}): CallError | undefined {
  const { input: read = 0, output = 0 } = usage;
  const isAsRecorded = Math.abs(read - (recorded.input ?? 0)) < read / 20;
  if (reply && !isAsRecorded && wasCut(input, usage)) {
    const message = `It counted ${counted(read, "token")} of about ${compact(leastTokens(input))} that were sent.`;
    return { kind: "cut-input", message };
  }
  if (reply?.finish === "length" && output > 0 && output < (input.params?.maxOutputTokens ?? 0) / 2) {
    return {
      kind: "truncated",
      message: `The reply was cut at ${counted(output, "token")}, below the recorded limit.`,
    };
  }
  return undefined;
}

// No model's window is smaller, and a stub's constant count is as a rule.
const SMALLEST_WINDOW = 500;
// Tokenizers differ, but none needs fewer than this share of the estimate.
const FEWEST_SHARE = 0.65;

/** Ollama drops what does not fit its window and says nothing. Only its count of the input shows it. */
export function wasCut(input: Input, { input: read = 0 }: Usage = {}): boolean {
  if (read < SMALLEST_WINDOW) return false;
  const fillsWindow = read > 2000 && Math.abs(2 ** Math.round(Math.log2(read)) - read) <= 2;
  return read < leastTokens(input) * (fillsWindow ? 1 : FEWEST_SHARE);
}

/** A low estimate, of the messages alone. A run of one character, as in indentation, costs next to nothing. */
function leastTokens({ messages }: Input): number {
  const texts = messages.flatMap(({ text, toolCalls = [] }) => [
    text,
    ...toolCalls.map(({ args }) => JSON.stringify(args)),
  ]);
  return Math.round(texts.join("").replace(/(.)\1{2,}/gs, "$1").length / 4);
}
