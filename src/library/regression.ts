/** From a wrong decision to a test that keeps it away: `why`, `pin` and `test`. None asks before it spends quota. */
import { AssertionError } from "node:assert";
import type { Pinned, PinOptions } from "../replay/cases/pin.ts";
import type { TestOptions, TestResult } from "../replay/cases/test.ts";
import type { WhyOptions } from "../replay/why/plan.ts";
import type { WhyResult } from "../replay/why/result.ts";
import type { Run } from "../runs/run.ts";
import { UserError } from "../trace/errors.ts";
import { withStore } from "./runs.ts";
import type { TraceOptions } from "./trace.ts";

type RunOptions = Omit<TraceOptions, "rules">;

type Asking = {
  /** As `--model`. By default, those whose keys are set. */
  model?: string;
  abort?: AbortSignal;
};

export type ExplainOptions = RunOptions & Asking & Pick<WhyOptions, "match" | "maxCalls">;
export type CaseOptions = Asking & Omit<TestOptions, "models">;

function withRun<T>(ref: string, { dir, run, map }: RunOptions, use: (run: Run, dir: string) => T | Promise<T>) {
  return withStore(dir, async (store) => use(await store.open(ref, { run, map }), store.dir));
}

/** Finds the lines of a turn's input without which the model decides otherwise. */
export async function explainTurn(ref: string, turn: number, options: ExplainOptions = {}): Promise<WhyResult> {
  const { model, match, maxCalls, abort } = options;
  const models = (await import("../model/models.ts")).resolveModels(model);
  const { planWhy } = await import("../replay/why/plan.ts");
  const { runWhy } = await import("../replay/why/run.ts");
  return withRun(ref, options, (run, dir) => runWhy(planWhy(run, turn, { models, dir, match, maxCalls }), { abort }));
}

/** Writes a turn to `out` as a case: its input, and the decision to avoid or to make. */
export async function pinTurn(ref: string, turn: number, options: RunOptions & PinOptions): Promise<Pinned> {
  const { pin } = await import("../replay/cases/pin.ts");
  return withRun(ref, options, (run) => pin(run, turn, options));
}

/** Samples each case on each model. It resolves whether or not they pass. */
export async function testCases(
  files: string | string[],
  { model, abort, ...options }: CaseOptions = {},
): Promise<TestResult> {
  const models = (await import("../model/models.ts")).resolveModels(model);
  const { planTest, runTest } = await import("../replay/cases/test.ts");
  return runTest(planTest([files].flat(), { ...options, models }), { abort });
}

/** For a test runner. Rejects with an `AssertionError` if a case fails, or else a `UserError` if one is undecided. */
export async function assertCases(files: string | string[], options: CaseOptions = {}): Promise<void> {
  const { status, cases } = await testCases(files, options);
  if (status === "passed") return;
  const { describeCaseResult } = await import("../replay/cases/wording.ts");
  const message = cases
    .filter((each) => each.status === status)
    .flatMap(describeCaseResult)
    .join("\n");
  if (status === "failed") throw new AssertionError({ message });
  throw new UserError(`Too few replies came to pass or fail.\n${message}`, "Run it again when the provider answers.");
}
