/** Asks models in order until one answers, retrying each within bounds. One chain lasts for one run. */
import { setTimeout as sleep } from "node:timers/promises";
import type { TurnDraft } from "../trace/draft.ts";
import type { Attempt, CallError } from "../trace/events.ts";
import type { Input } from "../trace/message.ts";
import { defined, nonEmpty } from "../wire/json.ts";
import { attempt, CANCELLED, type Tried } from "./attempt.ts";
import type { Model } from "./models.ts";
import { isLasting, recover } from "./recovery.ts";

/** The fields of a turn that describe its call. It has a `reply` or an `error`, never both. */
export type Call = Pick<
  TurnDraft,
  "provider" | "model" | "modelVersion" | "reply" | "error" | "usage" | "latencyMs"
> & {
  attempts: Attempt[];
};

export type AskOptions = {
  abort?: AbortSignal;
  /** Called as each attempt ends, before any wait that follows it. */
  onAttempt?(attempt: Attempt): void;
};

export type Chain = {
  /** Never rejects: a call that failed has an `error`, which `explainFailure` interprets. */
  ask(input: Input, options?: AskOptions): Promise<Call>;
};

export type ChainOptions = {
  /** For replays: sit out rate limits for longer, and never add to an input to correct the model. */
  isExperiment?: boolean;
  /** For one attempt. */
  timeoutMs?: number;
};

/** A model, and what earlier calls have learnt about it. */
type Link = { model: Model; hasAnswered: boolean; restsUntil: number; spent?: CallError };

type Outcome = Tried & { model: Model };

export function createChain(models: Model[], { isExperiment = false, timeoutMs = 120_000 }: ChainOptions = {}): Chain {
  const links = models.map((model): Link => ({ model, hasAnswered: false, restsUntil: 0 }));

  async function askLink(link: Link, first: Input, hasFallback: boolean, options: AskOptions): Promise<Outcome> {
    const { model } = link;
    const { abort } = options;
    const failures: string[] = [];
    const changes: string[] = [];
    for (let input = first; ; ) {
      if (link.spent) return { model, error: link.spent, notes: [] };
      // Calls that run side by side all sit out a wait that any of them was asked for.
      if (!(await waitUntil(link.restsUntil, abort))) return { model, error: CANCELLED, notes: [] };
      const started = performance.now();
      const tried = learn(link, await attempt(model, input, { timeoutMs, abort }));
      const { error, retryAfterMs } = tried;
      if (error) failures.push(error.kind);
      const count = failures.filter((kind) => kind === error?.kind).length;
      const retry = error && recover({ input, error, retryAfterMs, count, hasFallback, isExperiment });
      options.onAttempt?.(
        defined({
          provider: model.provider,
          model: model.id,
          latencyMs: since(started),
          error,
          waitMs: retry?.waitMs,
          notes: nonEmpty([...changes, ...tried.notes]),
        }),
      );
      const restMs = retry ? retry.waitMs : hasFallback && error?.kind === "rate-limit" && retryAfterMs;
      if (restMs) link.restsUntil = Math.max(link.restsUntil, performance.now() + restMs);
      if (!retry) return { ...tried, model };
      if (retry.note) changes.push(retry.note);
      input = retry.input;
    }
  }

  return {
    async ask(input, { abort, onAttempt } = {}) {
      const started = performance.now();
      const attempts: Attempt[] = [];
      const record = (made: Attempt) => {
        attempts.push(made);
        onAttempt?.(made);
      };
      const outcomes: Outcome[] = [];
      const order = inOrder(links);
      for (const link of order) {
        const outcome = await askLink(link, input, link !== order.at(-1), { abort, onAttempt: record });
        outcomes.push(outcome);
        if (outcome.reply || abort?.aborted) break;
      }
      const { model, modelVersion, reply, error, usage } = mostTelling(outcomes) ?? {};
      const latencyMs = since(started);
      return defined({
        provider: model?.provider,
        model: model?.id,
        modelVersion,
        reply,
        error,
        usage,
        latencyMs,
        attempts,
      });
    },
  };
}

/** A model that was told to wait goes to the back until then, and one that is spent is left out. */
function inOrder(links: Link[]): Link[] {
  const usable = links.filter(({ spent }) => !spent);
  if (usable.length === 0) return links.slice(-1);
  const now = performance.now();
  return [
    ...usable.filter(({ restsUntil }) => restsUntil <= now),
    ...usable.filter(({ restsUntil }) => restsUntil > now),
  ];
}

function learn(link: Link, tried: Tried): Tried {
  const { error } = tried;
  if (!error) link.hasAnswered = true;
  else if (isLasting(error)) link.spent = error;
  // An address that worked earlier is not a wrong one.
  else if (error.kind === "unreachable" && link.hasAnswered) return { ...tried, error: { ...error, kind: "network" } };
  return tried;
}

/** When all failed, a model that wrote a bad call is the one to go on with: it is up, and can be told. */
function mostTelling(outcomes: Outcome[]): Outcome | undefined {
  const last = outcomes.at(-1);
  if (last?.reply || last?.error === CANCELLED) return last;
  return outcomes.find(({ error }) => error?.kind === "malformed") ?? last;
}

/** False if it was cancelled. */
async function waitUntil(time: number, signal: AbortSignal | undefined): Promise<boolean> {
  const waitMs = time - performance.now();
  if (waitMs > 0) await sleep(Math.ceil(waitMs), undefined, { signal }).catch(() => {});
  return !signal?.aborted;
}

function since(started: number): number {
  return Math.round(performance.now() - started);
}
