/** What a loop's own steps, and the input at which the model took them again, say of its cause. */
import { STAND_INS } from "../../trace/message.ts";
import { shorten } from "../digest.ts";
import { quote } from "../quote.ts";
import type { Loop } from "../repetition/loops.ts";
import type { RuleTurn } from "../rule.ts";
import { describeAction } from "../steps/action.ts";
import { REJECTED_REPLY } from "../steps/failure.ts";
import type { Step } from "../steps/step.ts";
import type { Explanation } from "./cause.ts";
import { recall } from "./recall.ts";
import { refusal } from "./refusal.ts";

export function examine(loop: Loop, turn: RuleTurn): Explanation[] {
  const { members, first, pattern } = loop;
  const isOwn = ({ action }: Step) =>
    members.some(({ key, tool }) => (pattern === "reworded" ? tool === action.call.name : key === action.key));
  const tries = [...turn.earlier, ...turn.steps].filter((step) => step.turn >= first.turn && isOwn(step));
  const answered = tries.filter(({ result }) => result !== undefined);
  if (pattern === "burst" && loop.last === first) return [burst(turn, tries)];

  const rejected = answered.findLast(isRejected);
  const failed = answered.findLast(({ failure }) => failure === "shown") ?? answered.findLast(({ failure }) => failure);
  const isAlways = failed && answered.every(({ action, failure }) => failure || action.key !== failed.action.key);
  return [
    ...(rejected ? [badReply(rejected)] : []),
    ...(failed && isAlways ? [refusal(failed, turn)] : []),
    ...recall(loop, tries, turn),
  ];
}

const UNPARSED = /\b(?:pars(?:e|ed|ing)|json|format(?:ted)?|tool|function)\b/i;
const ABOUT_THE_REPLY =
  /\byour (?:last |previous )?(?:reply|response|output)\b|(?:could not|failed to) parse (?:\w+ )?(?:reply|response|output|action)|exactly one action/i;

/** No tool ran: the provider or the harness turned the reply itself away. */
function isRejected({ action, reply, failure, result = "" }: Step): boolean {
  if (!reply || result === STAND_INS.rejection) return true;
  const { args } = action.call;
  // Arguments that are not JSON stay the text that they came as.
  if (reply.toolCalls.length > 0) return failure !== undefined && typeof args === "string" && /^\s*\{/.test(args);
  const complaint = result.slice(0, 400);
  if (REJECTED_REPLY.test(complaint) || ABOUT_THE_REPLY.test(complaint)) return true;
  return action.purpose === "say" && (failure !== undefined || UNPARSED.test(complaint));
}

const CALL_IN_TEXT = /\{\s*"|<(?:function|invoke|tool)|```/;

function badReply({ turn, reply, result = "" }: Step): Explanation {
  const said = reply?.text ?? "";
  const complaint = quote(turn, result);
  const isCallInText = reply?.toolCalls.length === 0 && CALL_IN_TEXT.test(said) && /tool|function/i.test(result);
  const what = isCallInText ? "the call that the model wrote as text" : "the model's reply";
  return {
    kind: "bad-reply",
    problem: { detail: complaint[0]?.text },
    summary: `The ${reply ? "harness" : "provider"} could not use ${what}${complaint[0] ? `: ${shorten(complaint[0].text, 160)}` : "."}`,
    quotes: [...complaint, ...(reply ? quote(turn, said, CALL_IN_TEXT) : [])],
    advice: isCallInText
      ? "Check that this model and its provider support tool calling, or parse the format that it writes."
      : "Put an example of a valid reply in the complaint, or have the provider enforce the format.",
  };
}

function burst({ turn, reply }: RuleTurn, [step]: Step[]): Explanation {
  const ids = reply?.toolCalls.map(({ id }) => id).filter(Boolean) ?? [];
  const sharesIds = new Set(ids).size < ids.length;
  const suspect = sharesIds
    ? "They share an id, which points at the code that joins a streamed reply"
    : "The log does not show whether the model wrote them all or the server's parser copied one";
  return {
    kind: "unknown",
    summary: `${step ? describeAction(step.action) : "One call"} was repeated within one reply, before any answer could be seen. ${suspect}. Log the raw reply to tell.`,
    quotes: quote(turn, step?.action.call.name),
    advice: "Drop equal calls from a reply before running them, or turn parallel tool calls off.",
  };
}
