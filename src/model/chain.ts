/** Asks models in order until one answers, retrying each within bounds. One chain lasts for one run. */
import { setTimeout as sleep } from "node:timers/promises";
import type { TurnDraft } from "../trace/draft.ts";
import type { Attempt, CallError } from "../trace/events.ts";
import type { Input } from "../trace/message.ts";
import { defined, nonEmpty } from "../wire/json.ts";
import type { Model } from "./models.ts";
import { isLasting, recover } from "./recovery.ts";
import { CANCELLED, type Sampled, sample } from "./sample.ts";
import type { Adjustment } from "./settings.ts";

/** The fields of a turn that describe its call. It has a `reply` or an `error`, never both. */
export type Call = Pick<
  TurnDraft,
  "provider" | "model" | "modelVersion" | "reply" | "error" | "usage" | "latencyMs"
> & {
  attempts: Attempt[];
};

/** What a call has just begun to do. `describeStatus` puts it in words. */
export type CallStatus = {
  /** As a MODELS list spells it. */
  model: string;
  /** Counted from 1 for each model. */
  attempt: number;
  /** It is not the first model of the list. */
  isFallback: boolean;
  /** Present when it is waiting to make the attempt. Otherwise the request is on its way. */
  waitMs?: number;
  /** The attempt that failed just before, at this model or another. */
  after?: Attempt;
};

export type AskOptions = {
  abort?: AbortSignal;
  /** Called as each wait and each attempt begins. */
  onStatus?(status: CallStatus): void;
  /** Called as each attempt ends, before any wait that follows it. */
  onAttempt?(attempt: Attempt): void;
};

export type Chain = {
  /** Never rejects: a call that failed has an `error`, which `explainFailure` interprets. */
  ask(input: Input, options?: AskOptions): Promise<Call>;
};

export type ChainOptions = {
  /** For replays: sit out rate limits for longer, and never add to an input or cut it. */
  isExperiment?: boolean;
  /** For one attempt. */
  timeoutMs?: number;
};

/** A model, and what earlier calls have learnt about it. */
type Link = {
  model: Model;
  hasAnswered: boolean;
  restsUntil: number;
  spent?: CallError;
  adjustments: Map<string, Adjustment>;
};

type Outcome = Sampled & { model: Model };

/** One call in progress, with the attempts that it has made so far. */
type Asking = AskOptions & { attempts: Attempt[]; hasFallback: boolean };

export function createChain(models: Model[], { isExperiment = false, timeoutMs = 120_000 }: ChainOptions = {}): Chain {
  const links = models.map((model): Link => ({ model, hasAnswered: false, restsUntil: 0, adjustments: new Map() }));

  async function askLink(link: Link, first: Input, asking: Asking): Promise<Outcome> {
    const { model } = link;
    const { abort, attempts, hasFallback, onStatus, onAttempt } = asking;
    const failures: string[] = [];
    const adjustments = [...link.adjustments.values()];
    const changes = adjustments.map(({ note }) => note);
    const params = adjustments.reduce((so, { apply }) => apply(so ?? {}), first.params);
    for (let input: Input = { ...first, params }, attempt = 1; ; attempt++) {
      if (link.spent) return { model, error: link.spent, notes: [] };
      const status = { model: model.name, attempt, isFallback: link !== links[0], after: attempts.at(-1) };
      // Calls that run side by side all sit out a wait that any of them was asked for.
      const waitMs = Math.ceil(link.restsUntil - performance.now());
      if (waitMs > 0) {
        onStatus?.({ ...status, waitMs });
        await sleep(waitMs, undefined, { signal: abort }).catch(() => {});
      }
      if (abort?.aborted) return { model, error: CANCELLED, notes: [] };
      onStatus?.(status);

      const started = performance.now();
      const sampled = learn(link, await sample(model, input, { timeoutMs, abort }));
      const { error, retryAfterMs } = sampled;
      if (error) failures.push(error.kind);
      const count = failures.filter((kind) => kind === error?.kind).length;
      const retry = error && recover({ input, error, retryAfterMs, count, hasFallback, isExperiment });
      const notes = nonEmpty([...changes, ...sampled.notes]);
      const made = defined({ ...namesOf(model), latencyMs: since(started), error, waitMs: retry?.waitMs, notes });
      attempts.push(made);
      onAttempt?.(made);

      const restMs = retry ? retry.waitMs : hasFallback && error?.kind === "rate-limit" && retryAfterMs;
      if (restMs) link.restsUntil = Math.max(link.restsUntil, performance.now() + restMs);
      if (!error) for (const worked of adjustments) link.adjustments.set(worked.note, worked);
      if (!retry) return { ...sampled, model };
      if (retry.adjustment) adjustments.push(retry.adjustment);
      if (retry.note) changes.push(retry.note);
      input = retry.input;
    }
  }

  return {
    async ask(input, options = {}) {
      const started = performance.now();
      const attempts: Attempt[] = [];
      const outcomes: Outcome[] = [];
      const order = inOrder(links);
      for (const link of order) {
        const outcome = await askLink(link, input, { ...options, attempts, hasFallback: link !== order.at(-1) });
        outcomes.push(outcome);
        if (outcome.reply || options.abort?.aborted) break;
      }
      const { model, modelVersion, reply, error, usage } = mostTelling(outcomes) ?? {};
      const names = model && namesOf(model);
      return defined({ ...names, modelVersion, reply, error, usage, latencyMs: since(started), attempts });
    },
  };
}

function namesOf({ provider, id }: Model): Pick<Attempt, "provider" | "model"> {
  return { provider, model: id };
}

/** A model that was told to wait goes to the back until then, and one that is spent is left out. */
function inOrder(links: Link[]): Link[] {
  const usable = links.filter(({ spent }) => !spent);
  if (usable.length === 0) return links.slice(-1);
  const now = performance.now();
  return usable.toSorted((a, b) => Number(a.restsUntil > now) - Number(b.restsUntil > now));
}

function learn(link: Link, sampled: Sampled): Sampled {
  const { error } = sampled;
  if (!error) link.hasAnswered = true;
  else if (isLasting(error)) link.spent = error;
  // An address that worked earlier is not a wrong one.
  else if (error.kind === "unreachable" && link.hasAnswered)
    return { ...sampled, error: { ...error, kind: "network" } };
  return sampled;
}

/** When all failed, a model that wrote a bad call is the one to go on with: it is up, and can be told. */
function mostTelling(outcomes: Outcome[]): Outcome | undefined {
  const last = outcomes.at(-1);
  if (last?.reply || last?.error?.kind === CANCELLED.kind) return last;
  return outcomes.find(({ error }) => error?.kind === "malformed") ?? last;
}

function since(started: number): number {
  return Math.round(performance.now() - started);
}
