/** Tells calls that are reworded to no avail from batch work, where different calls rightly get one answer. */

import { isObject } from "../../wire/json.ts";
import { canonical, likeness, wordsOf } from "../digest.ts";
import { spelledOut } from "../steps/purpose.ts";
import { type Step, substanceOf } from "../steps/step.ts";

/** `limit` such calls running make a loop. `isWorded`: that rests on the answer reading like an error. */
export type Rewording = { limit: number; isWorded: boolean };

// "ok", "available" and "[]" are what many honest calls get back.
const TELLING_ANSWER = 40;
const TELLING_ERROR = 16;
const NEARLY_THE_SAME = 0.8;
// In a line or two, the order of the same few values is the whole meaning.
const SCRIPT_TERMS = 15;
const COMPARED_CHARS = 4000;
const SUBJECT = /\b(?:id|path|file|filename|name|number|sku|city|date)$/;
const QUERY = /^(?:q|query|queries|search\w*|question|keywords?)$/i;

/** Undefined when `step` is no rewording of the step before it. */
export function rewordingOf(before: Step, step: Step): Rewording | undefined {
  const { call, purpose } = step.action;
  if (call.name !== before.action.call.name || step.answer === undefined || step.changed) return undefined;
  // An agent that sends the very same call again shows by that that it has not got what it wanted.
  const isWorded = step.failure === "worded" && purpose !== "say" && before.action.key !== step.action.key;
  if (step.answer !== before.answer || step.view !== before.view)
    return isSameFailure(before, step) ? { limit: 3, isWorded } : undefined;
  const substance = substanceOf(step);
  const isAsking = purpose === "say" || (purpose === "read" && !isOtherSubject(before, step));
  if (substance >= TELLING_ANSWER && isAsking) return { limit: 3, isWorded: false };
  if (isSameScript(before, step)) return { limit: 3, isWorded: false };
  if (step.failure && substance >= TELLING_ERROR) return { limit: 3, isWorded };
  // A few searches that find nothing are how exploring goes.
  const isQuery = purpose !== "write" && isObject(call.args) && Object.keys(call.args).some((key) => QUERY.test(key));
  return isQuery ? { limit: 5, isWorded: false } : undefined;
}

/** The calls differ only in which record or file they name. Many may rightly be alike. */
function isOtherSubject(before: Step, step: Step): boolean {
  const [old, now] = [before.action.call.args, step.action.call.args];
  if (!isObject(old) || !isObject(now)) return false;
  const changed = Object.keys({ ...old, ...now }).filter((key) => canonical(old[key]) !== canonical(now[key]));
  return changed.length > 0 && changed.every((key) => SUBJECT.test(spelledOut(key)));
}

/** Rearranged or commented, with the same names and values. With another path or number, it is other work. */
function isSameScript(...steps: [Step, Step]): boolean {
  const [before = [], after] = steps.map(({ action: { call } }) => {
    const code = isObject(call.args) && typeof call.args.code === "string" ? call.args.code : "";
    return [...new Set(code.replace(/(?:^|\s)(?:#|\/\/) .*/g, "").match(/[\p{L}\d_]+/gu))].sort();
  });
  return before.length >= SCRIPT_TERMS && canonical(before) === canonical(after);
}

/** An error often quotes the call, so nearly the same call gets only nearly the same error. */
function isSameFailure(before: Step, step: Step): boolean {
  if (!before.failure || !step.failure || before.action.key === step.action.key) return false;
  const areAlike = (a: string, b: string) => likeness(wordsOf(a), wordsOf(b)) >= NEARLY_THE_SAME;
  return (
    step.action.purpose === "write" &&
    areAlike(before.text.slice(0, COMPARED_CHARS), step.text.slice(0, COMPARED_CHARS)) &&
    areAlike(canonical(before.action.call.args), canonical(step.action.call.args))
  );
}
