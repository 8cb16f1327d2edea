/** Samples each case on each model, and says whether it holds. */
import pLimit from "p-limit";
import { labelOf } from "../../model/label.ts";
import type { Model } from "../../model/models.ts";
import { tokensOf } from "../../model/shrink.ts";
import { UserError } from "../../trace/errors.ts";
import type { Input, Reply } from "../../trace/message.ts";
import { compact, counted } from "../../trace/text.ts";
import { withSystem } from "../inputs.ts";
import { failureOf, notesOf, type Sample } from "../journal.ts";
import { describeReply } from "../likeness.ts";
import type { ModelResult } from "../result.ts";
import type { ReplayHooks } from "../run.ts";
import { CALLS_AT_ONCE, type Cost, createSampler, isCostly, type Sampler } from "../sampler.ts";
import { tally } from "../statistics.ts";
import { type Case, caseFiles, describeCase, doubtsAbout, readCase } from "./file.ts";
import { isAvoided, isExpected } from "./pattern.ts";

export type TestOptions = {
  models: Model[];
  /** In place of each case's system prompt. */
  system?: string;
  /** For each case and model; by default 5. */
  samples?: number;
  /** How many of them may be wrong; by default one in five. */
  tolerate?: number;
};

export type TestPlan = Cost & {
  cases: { file: string; pinned: Case; input: Input }[];
  models: Model[];
  samples: number;
  tolerate: number;
};

/** `undecided`: the samples that the provider did not give could have turned it either way. */
export type TestStatus = "passed" | "failed" | "undecided";

export type CaseResult = Pick<ModelResult, "model" | "failure" | "notes"> & {
  file: string;
  /** What the case asks, in words. */
  asks: string;
  status: TestStatus;
  /** Replies that arrived, and how many of them were wrong. An error is no sample. */
  samples: number;
  wrong: number;
  errors: number;
  /** What the samples did, the commonest first. */
  replies: { action: string; count: number; isWrong: boolean }[];
};

export type TestResult = Record<TestStatus, number> & { status: TestStatus; cases: CaseResult[]; calls: number };

const SAMPLES = 5;

/** Reads every case before anything is sent. */
export function planTest(files: string[], options: TestOptions): TestPlan {
  const { models, system, samples = SAMPLES, tolerate = Math.floor(samples / SAMPLES) } = options;
  if (files.length === 0) throw new UserError("There is no case to test.", "Name at least one file.");
  if (![samples, tolerate].every(Number.isInteger) || tolerate < 0 || tolerate >= samples) {
    throw new UserError(
      `A test of ${counted(samples, "sample")} cannot tolerate ${tolerate} wrong.`,
      "Give whole numbers, and tolerate fewer than there are samples.",
    );
  }
  const cases = [...new Set(files.flatMap(caseFiles))].map((file) => {
    const pinned = readCase(file);
    const input = { messages: pinned.messages, tools: pinned.tools, params: pinned.params };
    return { file, pinned, input: system === undefined ? input : withSystem(input, system) };
  });
  const size = samples * cases.reduce((sum, { input }) => sum + tokensOf(input), 0);
  const costOn = ({ length }: Model[]) => [length * cases.length * samples, length * size] as const;
  const [calls, tokens] = costOn(models);
  const needsConsent = isCostly(...costOn(models.filter(({ provider }) => provider !== "offline")));
  const names = models.map(({ name }) => labelOf(name)).join(" and ");
  const summary = `${counted(calls, "call")} and about ${compact(tokens)} input tokens: ${counted(cases.length, "case")}, ${counted(samples, "sample")} each, to ${names}.`;
  return { cases, models, samples, tolerate, calls, tokens, needsConsent, summary };
}

/** Resolves when cancelled too, and when a provider fails: those cases are undecided. */
export async function runTest(plan: TestPlan, hooks: ReplayHooks = {}): Promise<TestResult> {
  let calls = 0;
  async function take(sampler: Sampler, input: Input): Promise<Sample[]> {
    const call = await sampler.take(input);
    if (!call) return [];
    calls++;
    hooks.onProgress?.(calls, plan.calls);
    return [call];
  }

  async function testOn(model: Model): Promise<CaseResult[]> {
    const sampler = createSampler(model, hooks);
    const results: CaseResult[] = [];
    let lastFailure: CaseResult["failure"];
    for (const { file, pinned, input } of plan.cases) {
      // Alone, so that a bad key or a spent quota costs one call.
      const first = await take(sampler, input);
      const rest = await pLimit(CALLS_AT_ONCE).map(Array(plan.samples - 1).keys(), () => take(sampler, input));
      const samples = [...first, ...rest.flat()];
      // A model that was given up on is not asked about the later cases.
      lastFailure = samples.length > 0 ? failureOf(samples) : lastFailure;
      results.push({ file, model: model.name, ...judged(pinned, samples, plan), failure: lastFailure });
    }
    return results;
  }

  const all = (await Promise.all(plan.models.map(testOn))).flat();
  const cases = plan.cases.flatMap(({ file }) => all.filter((result) => result.file === file));
  const count = (wanted: TestStatus) => cases.filter(({ status }) => status === wanted).length;
  const [passed, failed, undecided] = [count("passed"), count("failed"), count("undecided")];
  return { status: failed ? "failed" : undecided ? "undecided" : "passed", passed, failed, undecided, cases, calls };
}

function judged(pinned: Case, samples: Sample[], plan: TestPlan): Omit<CaseResult, "file" | "model"> {
  const { avoid = [], expect = [] } = pinned;
  const isWrong = (reply: Reply) =>
    avoid.some((pattern) => isAvoided(pattern, reply)) || !expect.every((pattern) => isExpected(pattern, reply));
  const replies = samples.flatMap(({ reply }) => reply ?? []);
  const [wrong, right] = [replies.filter(isWrong), replies.filter((reply) => !isWrong(reply))];
  const listed = (some: Reply[]) =>
    tally(some.map(describeReply)).map((each) => ({ ...each, isWrong: some === wrong }));
  const isSafe = plan.samples - right.length <= plan.tolerate;
  return {
    asks: describeCase(pinned),
    status: wrong.length > plan.tolerate ? "failed" : isSafe ? "passed" : "undecided",
    samples: replies.length,
    wrong: wrong.length,
    errors: samples.length - replies.length,
    replies: [...listed(wrong), ...listed(right)].sort((a, b) => b.count - a.count),
    notes: [...doubtsAbout(pinned), ...notesOf(samples)],
  };
}
