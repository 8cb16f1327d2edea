/** A test's result in words, the same on the command line and in a test runner. */
import { describeModel, times } from "../wording.ts";
import type { CaseResult, TestResult } from "./test.ts";

/** A heading, then what the case asks and what the model did. */
export function describeCaseResult(result: CaseResult): string[] {
  const { file, asks, status, samples, wrong, replies, failure } = result;
  const list = (label: string, some: CaseResult["replies"]) =>
    some.length > 0 ? [`  ${label}: ${some.map(({ action, count }) => times(action, count)).join(", ")}`] : [];
  return [
    `${file} on ${describeModel(result)}: ${samples > 0 ? `${samples - wrong}/${samples} right` : "no replies"}`,
    ...(status === "failed" ? [`  The case ${asks}.`] : []),
    ...list(
      "wrong",
      replies.filter(({ isWrong }) => isWrong),
    ),
    ...list(
      "right",
      replies.filter(({ isWrong }) => !isWrong),
    ),
    ...(failure ? [`  ${failure.message} ${failure.cure ?? ""}`.trimEnd()] : []),
  ];
}

export function describeTotals({ passed, failed, undecided }: TestResult): string {
  return `${passed} passed, ${failed} failed${undecided > 0 ? `, ${undecided} undecided` : ""}.`;
}
