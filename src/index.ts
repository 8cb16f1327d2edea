/**
 * The library. Every export here is kept for good, and documented in docs/library.md.
 * What is heavy loads on first use: importing this loads neither Playwright nor Ink.
 */
import type { AgentOptions, AgentResult } from "./agent/options.ts";
import type { Finding, IdenticalGroup } from "./analysis/report.ts";
import type { Rule } from "./analysis/rule.ts";
import { checkRules } from "./analysis/rules/table.ts";
import type { Turn } from "./trace/events.ts";

export type { AgentOptions, AgentResult } from "./agent/options.ts";
export { createGuard, type Guard, type GuardVerdict } from "./analysis/repetition/guard.ts";
export type { Cause, Finding } from "./analysis/report.ts";
export type { Rule } from "./analysis/rule.ts";
export { isFault } from "./analysis/rules/table.ts";
export { type PageWatcher, watchPage } from "./browser/watch.ts";
export type { Pruner } from "./page/pruners.ts";
export type { Snapshot } from "./page/snapshot.ts";
export { type Recording, type RecordingOptions, startRecording, type WorldState } from "./record/in-process.ts";
export { UserError } from "./trace/errors.ts";
export type { Effect, Turn } from "./trace/events.ts";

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

/** What `turnscope check` finds in a run. */
export type CheckResult = {
  /** `turnscope`, or the format that the run was read from. */
  format: string;
  turns: number;
  toolCalls: number;
  identical: IdenticalGroup[];
  findings: Finding[];
  /** Lines that could not be read, and the like. */
  warnings: string[];
};

export type Trace = {
  readonly id: string;
  readonly path: string;
  readonly turnCount: number;
  /** One model call, counted from 1, with its whole input. Read from disk when asked for. */
  turn(number: number): Turn;
  check(): CheckResult;
  /** Lets go of the index. */
  close(): void;
};

/** Opens a run by its id, a unique prefix, `last`, or the path of any trace or log that Turnscope reads. */
export async function openTrace(ref: string, { dir, run: number, map, rules = [] }: TraceOptions = {}): Promise<Trace> {
  checkRules(rules, "One of `rules`");
  const store = (await import("./runs/store.ts")).openStore(dir);
  const run = await store.open(ref, { run: number, map, rules }).catch((error: unknown) => {
    store.close();
    throw error;
  });
  function check(): CheckResult {
    const { format, turns, toolCalls } = run.summary();
    return { format, turns, toolCalls, identical: run.identical(), findings: run.findings(), warnings: run.warnings };
  }
  return {
    id: run.id,
    path: run.path,
    turnCount: run.turnCount,
    turn: (at) => run.turn(at),
    check,
    close: store.close,
  };
}

/** Runs Turnscope's own browser agent on a task, and records it. Rejects only for bad input or set-up. */
export async function runAgent(options: AgentOptions): Promise<AgentResult> {
  return (await import("./agent/run-agent.ts")).runAgent(options);
}
