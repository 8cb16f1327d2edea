/** Whether a call failed, and how sure of that the log lets us be. */

import { isObject } from "../../wire/json.ts";
import { parseJson } from "../digest.ts";
import type { Action } from "./action.ts";
import { commandOf } from "./purpose.ts";

/**
 * `shown`: by a flag, an exit code, an `error` field, or the prefix that programs put on an error.
 * `worded`: it only reads like one, in English. No fault may rest on that.
 */
export type Failure = "shown" | "worded";

const SHORT_ANSWER = 200;
const LONGEST_JSON = 2000;

const ERROR_PREFIX =
  /^\W*(?:\w+: +)?(?:[\w.]*(?:error|exception)|failed|fatal)(?: [^:\n]{1,60})?: +(?!\W?(?:null|false|none|0)\b)\S|^Traceback \(most|^#+ Error\n/i;
const BAD_EXIT = /(?:exit(?:ed with)?[ _](?:code|status)|return_?code)\W{1,4}[1-9]/i;

const OPENS_AS_ERROR =
  /^\W*(?:\w+\W+)?(?:\w*error|\w*exception|failed|failure|fatal|invalid|unable to|cannot|could not)\b/i;
const SHORT_ERROR =
  /\b(?:not (?:found|available|allowed|performed)|no such|does not exist|denied|refused|timed out|unavailable)\b/i;
const REJECTED_EDIT =
  /^.*(?:(?:^| )(?:errors?|failed)\b(?![./]\w)|\bno (?:replacement|changes?|edits?) (?:was|were)\b)/i;
const NO_ERRORS =
  /\b(?:0|no|zero|without(?: any)?) (?:\w+ )?(?:errors?|failed|failures?)\b|\b(?:errors?|failed)\W{1,4}(?:null|false|none|0\b|\[\])/gi;

/** What a harness says to a reply that it cannot use. */
export const REJECTED_REPLY =
  /\b(?:did not|didn't|must) (?:use|call|include) (?:a|any|one) (?:tool|function)|\bno (?:tool|function) call|format error/i;

export function failureOf(action: Action, text: string, isFlagged = false): Failure | undefined {
  const head = text.slice(0, SHORT_ANSWER);
  const ends = head + text.slice(SHORT_ANSWER).slice(-SHORT_ANSWER);
  if (isFlagged || ERROR_PREFIX.test(head) || BAD_EXIT.test(ends) || hasErrorField(text)) return "shown";
  const words = head.replace(NO_ERRORS, "");
  const isWorded =
    OPENS_AS_ERROR.test(words) ||
    REJECTED_REPLY.test(words) ||
    (text.length <= SHORT_ANSWER && (SHORT_ERROR.test(words) || isComplaintOf(action, text))) ||
    (action.purpose === "write" && REJECTED_EDIT.test(words));
  return isWorded ? "worded" : undefined;
}

function hasErrorField(text: string): boolean {
  const json = text.length <= LONGEST_JSON ? parseJson(text) : undefined;
  return isObject(json) && (Boolean(json.error) || json.success === false || json.ok === false);
}

/** A program that gives up says so under its own name, as in `make: no rule`. */
function isComplaintOf({ call }: Action, text: string): boolean {
  const program = commandOf(call.args)?.trim().split(/\s/, 1)[0];
  return Boolean(program) && text.startsWith(`${program}: `);
}
