import { resolveModels } from "../../model/models.ts";
import { type PinOptions, pin as pinCase } from "../../replay/cases/pin.ts";
import { planTest, runTest, type TestResult } from "../../replay/cases/test.ts";
import { describeCaseResult, describeTotals } from "../../replay/cases/wording.ts";
import type { JsonFlag, RunFlags } from "../arguments.ts";
import { openRun } from "../open.ts";
import { note, print, printJson, styled } from "../output.ts";
import { maySend, readSystem, withProgress } from "./sending.ts";

type TestFlags = JsonFlag & { model?: string; system?: string; samples?: number; tolerate?: number; yes?: boolean };

const STATUSES = {
  passed: { label: styled("green", "pass  "), exitCode: 0 },
  failed: { label: styled("red", "FAIL  "), exitCode: 1 },
  undecided: { label: styled("yellow", "error "), exitCode: 2 },
};

export async function pin(ref: string, turn: number, flags: RunFlags & PinOptions): Promise<void> {
  const pinned = pinCase(await openRun(ref, flags), turn, flags);
  if (flags.json) return printJson(pinned);
  print(`Wrote ${pinned.path}, which ${pinned.summary}.`);
  for (const text of pinned.notes) print(styled("yellow", text));
  print(styled("dim", `Read it before you commit it. Then: turnscope test ${pinned.path} --model MODELS`));
}

export async function test(files: string[], { model, system, samples, tolerate, yes, json }: TestFlags): Promise<void> {
  const plan = planTest(files, { models: resolveModels(model), system: readSystem(system), samples, tolerate });
  if (!(await maySend("This test", plan, yes, "Add --yes to send them."))) {
    process.exitCode = STATUSES.undecided.exitCode;
    return;
  }
  const result = await withProgress("Testing", (hooks) => runTest(plan, hooks));
  const problem = result.status === "undecided" ? problemOf(result) : undefined;
  if (json) printJson({ ...result, ...problem });
  else printTest(result);
  if (problem) note(styled("red", problem.error), `\n${problem.cure}`);
  process.exitCode = STATUSES[result.status].exitCode;
}

function problemOf({ cases }: TestResult): { error: string; cure: string } {
  const { failure } = cases.find(({ status }) => status === "undecided") ?? {};
  return {
    error: `Too few replies came to pass or fail. ${failure?.message ?? "The test was interrupted."}`,
    cure: failure?.cure ?? "Run it again.",
  };
}

function printTest(result: TestResult): void {
  for (const each of result.cases) {
    const [heading = "", ...details] = describeCaseResult(each);
    print(STATUSES[each.status].label, heading);
    for (const line of details) print(`    ${line}`);
  }
  for (const text of new Set(result.cases.flatMap(({ notes }) => notes))) print(styled("dim", text));
  print(styled("bold", describeTotals(result)));
}
