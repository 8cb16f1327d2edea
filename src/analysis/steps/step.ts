/** One action and what came of it: the unit of repetition. */
import type { Effect } from "../../trace/events.ts";
import { combine, type Digest, digestOf } from "../digest.ts";
import type { Action } from "./action.ts";

export type Step = {
  action: Action;
  /** What the call gave back, masked. Undefined when that was never seen. */
  answer?: Digest;
  /** What else the model was shown afterwards, or the state that the world was left in. Undefined when unknown. */
  view?: Digest;
  /** The start of what came back, masked. */
  text: string;
  failed: boolean;
  /** Known only when the world was watched. */
  changed?: boolean;
  /** Identifies the state that the world was left in. */
  state?: Digest;
};

export type Sequel = {
  /** Masked. */
  text?: string;
  isError?: boolean;
  effect?: Pick<Effect, "changed" | "summary" | "state">;
  view?: Digest;
};

const KEPT_CHARS = 4000;
const SHORT_ANSWER = 200;

const OPENS_AS_ERROR =
  /^\W*(?:\w+\W+)?(?:\w*error|\w*exception|failed|failure|fatal|traceback|invalid|unable to|cannot|could not)\b(?!\W{1,4}(?:null|false|none|0)\b)/i;
const BAD_EXIT = /(?:exit(?:ed with)?[ _](?:code|status)|return_?code)\W{1,4}[1-9]/i;
const SHORT_ERROR =
  /\b(?:not (?:found|available|allowed|performed)|no such|does not exist|denied|refused|timed out|unavailable)\b/i;

export function stepOf(action: Action, { text, isError, effect, view }: Sequel): Step {
  // A page that is drawn anew gives the same elements new refs.
  const steady = effect ? text?.replace(/\be\d+\b/g, "‹ref›") : text;
  const state = effect?.state === undefined ? undefined : digestOf(effect.state);
  return {
    action,
    answer: steady === undefined ? undefined : digestOf(steady),
    view: effect ? viewOf(effect, state) : view,
    text: text?.slice(0, KEPT_CHARS) ?? "",
    failed: isError || readsAsError(text ?? "", action),
    changed: effect?.changed,
    state,
  };
}

function viewOf({ changed, summary }: NonNullable<Sequel["effect"]>, state: Digest | undefined): Digest {
  return changed ? (state ?? digestOf(summary)) : combine([state ?? 0]);
}

// What a harness says to a reply that it cannot use, and what an editor says to a change that it did not make.
const REJECTED_REPLY =
  /\b(?:did not|didn't|must) (?:use|call|include) (?:a|any|one) (?:tool|function)|\bno (?:tool|function) call|format error/i;
const REJECTED_EDIT =
  /^.*(?:(?:^| )(?:errors?|failed)\b(?![./]\w)|\bno (?:replacement|changes?|edits?) (?:was|were)\b)/i;

/** Many tools report a failure as ordinary text. */
function readsAsError(text: string, { purpose }: Action): boolean {
  const head = text.slice(0, SHORT_ANSWER);
  if (OPENS_AS_ERROR.test(head) || BAD_EXIT.test(head) || REJECTED_REPLY.test(head)) return true;
  return (text.length <= SHORT_ANSWER && SHORT_ERROR.test(head)) || (purpose === "write" && REJECTED_EDIT.test(head));
}

const BOILERPLATE =
  /^.{0,40}(?:‹\w+›|exit|return_?code|token count|output:|<\/?output>|working directory|interpreter).{0,40}$/gim;
const NOTHING = /^\W*(?:\w+\W+){0,3}(?:no|0|nothing|empty|none)\b|\b(?:no|any) (?:output|match|result)/i;

/** How many characters of an answer say something, once a runner's wrapping is taken off. None for "no matches". */
export function substanceOf({ text, failed }: Step): number {
  const rest = text.slice(0, 600).replace(BOILERPLATE, "").trim();
  return !failed && rest.length <= SHORT_ANSWER && NOTHING.test(rest) ? 0 : rest.length;
}
