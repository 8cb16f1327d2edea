/** Whether a call failed, and how sure of that the log lets us be. */

import { isObject } from "../../wire/json.ts";
import { canonical, parseJson } from "../digest.ts";
import type { Action } from "./action.ts";
import { commandOf } from "./purpose.ts";

/**
 * `shown`: by a flag, an exit code, an `error` field, or the prefix that programs put on an error.
 * `worded`: it only reads like one, in English. No fault may rest on that.
 */
export type Failure = "shown" | "worded";

const SHORT_ANSWER = 200;
const LONGEST_JSON = 2000;

// What may stand between the word and its colon says where it failed. "Error log cleared:" is about something else.
const WHERE = String.raw`(?: (?:(?:to|in|on|at|from|with|while|when|during|code|occurred|error)\b|(?<=error )\w+ing\b|[^a-z:\n])[^:\n]{0,60})?`;
const ERROR_PREFIX = new RegExp(
  String.raw`^\W*(?:\w+: +)?(?:[\w.]*(?:error|exception)|failed|fatal)${WHERE}: +(?!\W?(?:null|false|none|0)\b)\S|^Traceback \(most|^#+ Error\n|^.*\n?<error>|^HTTP(?:/[\d.]+| error)? [45]\d\d\b`,
  "i",
);
const ENDS_IN_EXCEPTION = /\n[\w.]+(?:Error|Exception): .*\s*$/;
const BAD_EXIT = /(?:exit(?:ed with)?[ _](?:code|status)|return_?code)\W{1,4}[1-9]/i;

const OPENS_AS_ERROR =
  /^\W*(?:\w+\W+){0,2}(?:\w*error|\w*exception|failed|failure|fatal|invalid|unable to|cannot|could not|ERR!)(?![\w.]\w)|^\s*❌|^\P{L}*(?:fehler|erreur|errore?|erro|ошибка|错误|エラー|오류) ?[:：]/iu;
const SHORT_ERROR =
  /\b(?:not (?:found|available|allowed|performed|(?:a )?valid)|no such|does not exist|denied|refused|declined|timed out|unavailable)\b|^\W*(?:wrong|incorrect|unknown)\b/i;
const REJECTED_EDIT =
  /^.*(?:(?:^| )(?:errors?|failed)\b(?![./]\w)|\bno (?:replacement|changes?|edits?) (?:was|were)\b)/i;
const NO_ERRORS =
  /\b(?:0|no|zero|without(?: any)?) (?:\w+ )?(?:errors?|failed|failures?)\b|\b(?:errors?|failed)(?: \w+)?\W{1,4}(?:null|false|none|0\b|\[\])/gi;

/** What a harness says to a reply that it cannot use. */
export const REJECTED_REPLY =
  /\b(?:did not|didn't|must) (?:use|call|include) (?:a|any|one) (?:tool|function)|\bno (?:tool|function) call|format error|\b(?:respond|reply) (?:only )?(?:with|in) valid json/i;

export function failureOf(action: Action, answer: string, isFlagged = false): Failure | undefined {
  const text = answer.replace(/^(?:observation|\[.*\] result):\s*/i, "");
  const [head, tail] = [text.slice(0, SHORT_ANSWER), text.slice(SHORT_ANSWER).slice(-SHORT_ANSWER)];
  const inFields = failureInFields(text);
  if (isFlagged || ERROR_PREFIX.test(head) || BAD_EXIT.test(head + tail) || inFields === "shown") return "shown";
  if (action.purpose === "other" && ENDS_IN_EXCEPTION.test(head + tail)) return "shown";
  const words = head.replace(NO_ERRORS, "");
  const isWorded =
    OPENS_AS_ERROR.test(words) ||
    REJECTED_REPLY.test(words) ||
    (text.length <= SHORT_ANSWER && (SHORT_ERROR.test(words) || isComplaintOf(action, text))) ||
    (action.purpose === "write" && REJECTED_EDIT.test(words));
  return isWorded ? "worded" : inFields;
}

/** A status, or a list of errors, may also be what the call was asked to find out. */
function failureInFields(text: string): Failure | undefined {
  const json = text.length <= LONGEST_JSON ? parseJson(text) : undefined;
  if (!isObject(json)) return undefined;
  const { error, errors, isError, is_error, success, ok, status } = json;
  if (error || isError || is_error || success === false || ok === false) return "shown";
  const isBadStatus = /^(?:error|[45]\d\d)$/.test(canonical(status).replaceAll('"', ""));
  return isBadStatus || (Array.isArray(errors) && errors.length > 0) ? "worded" : undefined;
}

/** A program that gives up says so under its own name, as in `make: no rule`. */
function isComplaintOf({ call }: Action, text: string): boolean {
  const program = commandOf(call.args)?.trim().split(/\s/, 1)[0];
  return Boolean(program) && text.startsWith(`${program}: `);
}
