/**
 * The library. Every export here is kept for good, and documented in docs/library.md.
 * What is heavy loads on first use: importing this loads neither Playwright nor Ink.
 */
export type { AgentOptions, AgentResult } from "./agent/options.ts";
export type { Reenactment, ReenactOptions } from "./agent/reenact/reenact.ts";
export type { CostProfile } from "./analysis/cost/profile.ts";
export type { Comparison } from "./analysis/diff/compare.ts";
export type { TurnDiff } from "./analysis/diff/turn-diff.ts";
export { createGuard, type Guard, type GuardVerdict } from "./analysis/repetition/guard.ts";
export type { Cause, Finding } from "./analysis/report.ts";
export type { Rule } from "./analysis/rule.ts";
export { isFault } from "./analysis/rules/table.ts";
export { type PageWatcher, watchPage } from "./browser/watch.ts";
export {
  assertCases,
  type CaseOptions,
  type ExplainOptions,
  explainTurn,
  pinTurn,
  testCases,
} from "./library/regression.ts";
export { importRuns, listRuns, removeRun, runAgent, scanRuns, searchRuns } from "./library/runs.ts";
export { openTrace, type ReplayOptions, type Trace, type TraceOptions } from "./library/trace.ts";
export type { Pruner } from "./page/pruners.ts";
export type { Snapshot } from "./page/snapshot.ts";
export { type Recording, type RecordingOptions, startRecording, type WorldState } from "./record/in-process.ts";
export type { Pinned, PinOptions } from "./replay/cases/pin.ts";
export type { TestResult } from "./replay/cases/test.ts";
export type { ReplayResult } from "./replay/result.ts";
export type { WhyResult } from "./replay/why/result.ts";
export type { CheckResult } from "./runs/queries.ts";
export type { RunSummary } from "./runs/run.ts";
export type { ScanOptions, ScanResult } from "./runs/scan/result.ts";
export type { Match } from "./runs/search.ts";
export { UserError } from "./trace/errors.ts";
export type { Effect, Turn } from "./trace/events.ts";
