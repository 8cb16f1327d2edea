/** Tells calls that are reworded to no avail from batch work, where different calls rightly get one answer. */
import { canonical, isRecord, likeness, wordsOf } from "../digest.ts";
import { type Step, substanceOf } from "../steps/step.ts";

// "ok", "available" and "[]" are what many honest calls get back.
const TELLING_ANSWER = 40;
const TELLING_ERROR = 16;
const NEARLY_THE_SAME = 0.8;
const QUERY = /^(?:q|query|queries|search\w*|question|keywords?)$/i;

/** How many such calls running make a loop. Undefined when `step` is no rewording of the step before it. */
export function rewordingLimit(before: Step, step: Step): number | undefined {
  const { call, purpose } = step.action;
  if (call.name !== before.action.call.name || step.answer === undefined || step.changed) return undefined;
  if (step.answer !== before.answer || step.view !== before.view) return isSameFailure(before, step) ? 3 : undefined;
  const substance = substanceOf(step);
  if (step.failed && substance >= TELLING_ERROR) return 3;
  if (substance >= TELLING_ANSWER && (purpose === "read" || purpose === "say")) return 3;
  // A few searches that find nothing are how exploring goes.
  return purpose !== "write" && isRecord(call.args) && Object.keys(call.args).some((key) => QUERY.test(key))
    ? 5
    : undefined;
}

/** An error often quotes the call, so nearly the same call gets only nearly the same error. */
function isSameFailure(before: Step, step: Step): boolean {
  if (!before.failed || !step.failed || before.action.key === step.action.key) return false;
  const areAlike = (a: string, b: string) => likeness(wordsOf(a), wordsOf(b)) >= NEARLY_THE_SAME;
  return (
    step.action.purpose === "write" &&
    areAlike(before.text, step.text) &&
    areAlike(canonical(before.action.call.args), canonical(step.action.call.args))
  );
}
