/** What a loop's own steps, and the input at which the model took them again, say of its cause. */
import { STAND_INS } from "../../trace/message.ts";
import { shorten } from "../digest.ts";
import { quote } from "../quote.ts";
import type { Loop } from "../repetition/loops.ts";
import type { RuleTurn } from "../rule.ts";
import { SEND_IT_WHOLE, saysItIsWithheld } from "../rules/lost-result.ts";
import { describeAction } from "../steps/action.ts";
import { REJECTED_REPLY } from "../steps/failure.ts";
import type { Step } from "../steps/step.ts";
import { isPageText } from "../steps/views.ts";
import type { Explanation, Reason } from "./cause.ts";
import { recall } from "./recall.ts";
import { isImpossible, refusal } from "./refusal.ts";

export function examine(loop: Loop, turn: RuleTurn): Explanation[] {
  const { members, first, pattern } = loop;
  const isOwn = ({ action }: Step) =>
    members.some(({ key, tool }) => (pattern === "reworded" ? tool === action.call.name : key === action.key));
  const span = [...turn.earlier, ...turn.steps].filter((step) => step.turn >= first.turn);
  const tries = span.filter(isOwn);
  const answered = tries.filter(({ result }) => result !== undefined);
  if (pattern === "burst" && loop.last === first) return [burst(turn, tries)];

  const rejected = answered.findLast((step) => isRejected(step, span));
  const failed = failingIn(answered, turn);
  // A model runs its script again and again when the replies that would have mended it are turned away.
  const [, turnedAway] = span.filter((step) => !isOwn(step) && isRejected(step, span));
  const unusable = rejected ?? (failed ? undefined : turnedAway);
  return [
    ...(unusable ? [badReply(unusable)] : []),
    ...(failed ? [refusal(failed, turn, turnedAway && whileUnheard(turnedAway))] : []),
    ...withheld(answered, turn),
    ...standstill(answered),
    ...recall(loop, tries, turn),
  ];
}

/** The latest try of a call that failed every time. */
function failingIn(answered: Step[], turn: RuleTurn): Step | undefined {
  const failed = answered.findLast(({ failure }) => failure === "shown") ?? answered.findLast(({ failure }) => failure);
  if (!failed) return answered.slice(-1).find((step) => isImpossible(step, turn));
  return answered.every(({ action, failure }) => failure || action.key !== failed.action.key) ? failed : undefined;
}

function whileUnheard(turnedAway: Step): Reason {
  const { summary, quotes, advice } = badReply(turnedAway);
  return { summary: `The replies in between did nothing. ${summary}`, quotes, advice };
}

const UNPARSED = /\b(?:pars(?:e|ed|ing)|json|format(?:ted)?|tool|function)\b/i;
const ABOUT_THE_REPLY =
  /\byour (?:last |previous )?(?:reply|response|output)\b|(?:could not|failed to) parse (?:\w+ )?(?:reply|response|output|action)|exactly one action/i;

/** No tool ran: the provider or the harness turned the reply itself away. */
function isRejected(step: Step, others: Step[]): boolean {
  const { action, reply, failure, result = "" } = step;
  if (!reply || result === STAND_INS.rejection) return true;
  const { args } = action.call;
  // Arguments that are not JSON stay the text that they came as.
  if (reply.toolCalls.length > 0) return failure !== undefined && typeof args === "string" && /^\s*\{/.test(args);
  const complaint = result.slice(0, 400);
  if (REJECTED_REPLY.test(complaint) || ABOUT_THE_REPLY.test(complaint)) return true;
  if (action.purpose !== "say") return false;
  // A person may speak of a tool too, but only a program does it in the same words each time.
  const isCanned = others.some((other) => other !== step && other.result !== undefined && other.text === step.text);
  return failure !== undefined || (isCanned && (UNPARSED.test(complaint) || /^\s*(?:\{|```)/.test(reply.text)));
}

/** One call, however often it is made, cannot show that different results got one placeholder. Its words can. */
function withheld(answered: Step[], { run }: RuleTurn): Explanation[] {
  const step = run.fidelity === "exact" ? answered.findLast(saysItIsWithheld) : undefined;
  if (!step?.result) return [];
  const shown = shorten(step.result, 80);
  return [
    {
      kind: "lost-result",
      problem: { detail: shown },
      summary: `Each result of ${describeAction(step.action)} reached the model as ${shown}, so it never saw one.`,
      quotes: quote(step.turn, step.result),
      advice: SEND_IT_WHOLE,
    },
  ];
}

/** One action, perhaps with looks after it, whose answers are in no form that is known as a page, or differ in noise. */
function standstill(answered: Step[]): Explanation[] {
  const [act, ...more] = answered.filter(({ action }) => action.purpose !== "read");
  const look = answered.findLast(({ action }) => action.purpose === "read");
  if (act?.action.purpose !== "steer" || more.some(({ action }) => action.key !== act.action.key)) return [];
  if (answered.some(({ failure, changed, beside }) => failure || changed !== undefined || isPageText(beside)))
    return [];
  if (!look && !answered.some(({ noise }) => noise?.length)) return [];
  const stayed = look ? `what ${describeAction(look.action)} showed` : "its answer";
  return [
    {
      kind: "same-view",
      summary: `${describeAction(act.action)} was reported as done, but ${stayed} stayed the same. Either it did nothing, or the input leaves out what it changed.`,
      quotes: [act, look].flatMap((step) => (step ? quote(step.turn, step.result) : [])),
      advice: "Have the action's answer say what it changed, or that it changed nothing.",
    },
  ];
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
