/** One open run, with a method for each command that takes a RUN. */
import type { ForkOptions } from "../agent/fork.ts";
import type { AgentHooks, AgentResult } from "../agent/options.ts";
import type { ReenactHooks, Reenactment, ReenactOptions } from "../agent/reenact/reenact.ts";
import type { CostProfile } from "../analysis/cost/profile.ts";
import type { Comparison } from "../analysis/diff/compare.ts";
import type { TurnDiff } from "../analysis/diff/turn-diff.ts";
import type { Rule } from "../analysis/rule.ts";
import { checkRules } from "../analysis/rules/table.ts";
import type { ReplayResult } from "../replay/result.ts";
import * as queries from "../runs/queries.ts";
import type { Run } from "../runs/run.ts";
import type { Match } from "../runs/search.ts";
import { UserError } from "../trace/errors.ts";
import type { Turn } from "../trace/events.ts";
import type { ExportFormat } from "../web/exports.ts";

export type TraceOptions = {
  /** The trace folder. By default `TURNSCOPE_DIR`, or `./traces`. */
  dir?: string;
  /** Which run, from 1, in a file that holds several. */
  run?: number;
  /** The field names of a home-made log, such as `{ prompt: "q", reply: "a.text" }`. */
  map?: Record<string, string>;
  /** Rules of your own, to run beside the built-in ones. */
  rules?: Rule[];
};

export type ReplayOptions = {
  /** As `--model`. By default, those whose keys are set. */
  model?: string;
  /** `N`, `A-B` or `all`. By default the loop's turn, or else all. */
  turns?: string;
  samples?: number;
  /** Also send the turn with the lost fact restored. */
  repair?: boolean;
  /** Also send the turns with this system prompt. */
  system?: string;
  abort?: AbortSignal;
};

export type Trace = {
  readonly id: string;
  readonly path: string;
  readonly turnCount: number;
  /** One model call, counted from 1, with its whole input. Read from disk when asked for. */
  turn(number: number): Turn;
  check(): queries.CheckResult;
  /** Without `to`, against the next turn of its conversation. */
  diff(from: number, to?: number, options?: { masked?: boolean }): TurnDiff;
  compare(other: Trace): Comparison;
  search(text: string): Match[];
  /** `prices` is the path of a file of your own prices. */
  cost(options?: { prices?: string }): Promise<CostProfile>;
  /** A report, or the run in another tool's format. */
  export(format: ExportFormat, options?: { screenshots?: boolean }): Promise<string>;
  /** Calls the models without asking first. */
  replay(options?: ReplayOptions): Promise<ReplayResult>;
  /** Redoes the actions in a browser without asking first. So does `fork`. */
  reenact(options: ReenactOptions & ReenactHooks): Promise<Reenactment>;
  fork(from: number, options?: ForkOptions & AgentHooks): Promise<AgentResult>;
  /** Lets go of the index. */
  close(): void;
};

const runsBehind = new WeakMap<Trace, Run>();

/** Opens a run by its id, a unique prefix, `last`, or the path of any trace or log that Turnscope reads. */
export async function openTrace(ref: string, { dir, run: number, map, rules = [] }: TraceOptions = {}): Promise<Trace> {
  checkRules(rules, "One of `rules`");
  const store = (await import("../runs/store.ts")).openStore(dir);
  const run = await store.open(ref, { run: number, map, rules }).catch((error: unknown) => {
    store.close();
    throw error;
  });
  const trace: Trace = {
    id: run.id,
    path: run.path,
    turnCount: run.turnCount,
    turn: (at) => run.turn(at),
    check: () => queries.check(run),
    diff: (from, to, options) => queries.diff(run, from, to, options),
    compare: (other) => queries.compare(run, runBehind(other)),
    search: (text) => queries.search(run, text),
    async cost({ prices } = {}) {
      const { costOf, readPrices } = await import("../runs/scan/cost.ts");
      return costOf(run, prices === undefined ? undefined : readPrices(prices));
    },
    async export(format, { screenshots = true } = {}) {
      const { exportText } = await import("../web/exports.ts");
      return [...(await exportText(run, format, { screenshots }))].join("");
    },
    replay: (options) => replay(run, store.dir, options),
    async reenact(options) {
      const { prepareReenactment } = await import("../agent/reenact/reenact.ts");
      return prepareReenactment(run, { dir: store.dir, ...options }).start(options);
    },
    async fork(from, options = {}) {
      const { prepareFork } = await import("../agent/fork.ts");
      return prepareFork(run, from, { dir: store.dir, ...options }).start(options);
    },
    close: store.close,
  };
  runsBehind.set(trace, run);
  return trace;
}

function runBehind(trace: Trace): Run {
  const run = runsBehind.get(trace);
  if (run) return run;
  throw new UserError("That is not an open trace.", "Give what `openTrace` resolved to.");
}

async function replay(run: Run, dir: string, { model, abort, ...options }: ReplayOptions = {}): Promise<ReplayResult> {
  const { resolveModels } = await import("../model/models.ts");
  const { planReplay } = await import("../replay/plan.ts");
  const { runReplay } = await import("../replay/run.ts");
  return runReplay(planReplay(run, run.findings(), { ...options, dir, models: resolveModels(model) }), { abort });
}
