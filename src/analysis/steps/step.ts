/** One action and what came of it: the unit of repetition. */
import type { Effect } from "../../trace/events.ts";
import type { Reply } from "../../trace/message.ts";
import { combine, type Digest, digestOf } from "../digest.ts";
import type { Entry } from "../inputs/contexts.ts";
import { mask } from "../inputs/masks.ts";
import { unwrapped } from "../wrapping.ts";
import type { Action } from "./action.ts";
import { type Failure, failureOf } from "./failure.ts";

export type Step = {
  turn: number;
  action: Action;
  /** The reply that it is part of. Absent when the provider would not hand that over. */
  reply?: Reply;
  /** All that the call gave back, word for word. Undefined when the log does not have it. */
  result?: string;
  failure?: Failure;
  /** The message that brought the model the result. */
  carrier?: Entry;
  /** The result, masked. For a prompt that is written afresh and has no results, what is new in it. */
  text: string;
  /** `text` is what is new in such a prompt. */
  isOnlyNews?: boolean;
  /** What else the model was told afterwards, masked. */
  beside: string;
  /** Of what the model was shown that is not text. */
  pictures: Digest;
  /** Of `text`. Undefined when that was never seen. */
  answer?: Digest;
  /** Of the rest that the model was shown, or of the state that the world was left in. Undefined when unknown. */
  view?: Digest;
  /** Known only when the world was watched. */
  changed?: boolean;
  /** Identifies the state that the world was left in. */
  state?: Digest;
  /** The values in which it differs from an earlier try, if they were taken for noise. */
  noise?: string[];
  /** Taking them for noise is a guess. */
  isDoubtful?: boolean;
  /** Nothing shows that the reply was acted on: the call may have been made for itself. */
  isSample?: boolean;
};

/** What is known to have followed an action. Nothing is, of a last turn. */
export type Feedback = Partial<
  Pick<Step, "reply" | "result" | "carrier" | "text" | "isOnlyNews" | "beside" | "pictures">
> & {
  isError?: boolean;
  effect?: Pick<Effect, "changed" | "summary" | "state">;
};

export function stepOf(turn: number, action: Action, feedback: Feedback): Step {
  const { reply, result, carrier, beside, pictures = 0, isError, effect } = feedback;
  const masked = feedback.text ?? (result === undefined ? undefined : mask(result, "tool"));
  // A page that is drawn anew gives the same elements new refs.
  const text = effect ? masked?.replace(/\be\d+\b/g, "‹ref›") : masked;
  const state = effect?.state === undefined ? undefined : digestOf(effect.state);
  const shown = beside === undefined ? undefined : combine([digestOf(beside), pictures]);
  return {
    turn,
    action,
    reply,
    result,
    failure: failureOf(action, result ?? text ?? "", isError),
    carrier,
    text: text ?? "",
    isOnlyNews: feedback.isOnlyNews,
    beside: effect ? "" : (beside ?? ""),
    pictures: effect ? 0 : pictures,
    answer: text === undefined ? undefined : digestOf(text),
    view: effect ? viewOf(effect, state) : shown,
    changed: effect?.changed,
    state,
  };
}

function viewOf({ changed, summary }: NonNullable<Feedback["effect"]>, state: Digest | undefined): Digest {
  return changed ? (state ?? digestOf(summary)) : combine([state ?? 0]);
}

const SHORT_ANSWER = 200;
const MASKED_LINE = /^.{0,40}‹\w+›.{0,40}$/gm;
const NOTHING = /^\W*(?:\w+\W+){0,3}(?:no|0|nothing|empty|none)\b|\b(?:no|any) (?:output|match|result)/i;

/** How many characters of an answer say something, once a runner's wrapping is taken off. None for "no matches". */
export function substanceOf({ text, failure }: Step): number {
  const rest = unwrapped(text.slice(0, 600)).replace(MASKED_LINE, "").trim();
  return !failure && rest.length <= SHORT_ANSWER && NOTHING.test(rest) ? 0 : rest.length;
}
