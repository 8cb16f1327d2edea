import { counted } from "../../trace/text.ts";
import { canonical, shorten } from "../digest.ts";
import { isSameEntry } from "../inputs/contexts.ts";
import { quote } from "../quote.ts";
import type { Rule, RuleTurn } from "../rule.ts";

// A call with so low a limit asks whether the model is there, or for one word. Some APIs allow no lower.
const PROBE_TOKENS = 16;
const NOTICED =
  /continu|\bresume\b(?!\.\w)|\bgo on\b|\bcut\b|truncat|incomplete|too long|\blimit|max_?\w*tokens|reason\W+length/i;
const LONGEST_NOTICE = 600;
const LONGEST_PROD = 24;

export const cutReply: Rule = {
  kind: "cut-reply",
  severity: "fault",
  help: "A reply hit its output limit, and the agent went on as if it were whole",

  visit(turn, { report }) {
    const { reply, usage, context, steps } = turn;
    if (reply?.finish !== "length") return;
    const limit = context.params?.maxOutputTokens ?? usage?.output;
    if ((limit !== undefined && limit <= PROBE_TOKENS) || wasNoticed(turn)) return;
    const call = reply.toolCalls.at(-1);
    const cut = call ? (typeof call.args === "string" ? call.args : canonical(call.args)) : reply.text;
    const sequel = call
      ? `its call to ${call.name} was ${turn.next ? "handled as if it were whole" : "never asked for again"}`
      : "nothing asked for the rest";
    const at = limit === undefined ? "" : ` of ${counted(limit, "token")}`;
    report({
      subject: call?.name,
      // The limit is the cause, whichever call it cuts.
      problem: {},
      summary: (count) =>
        `${count === 1 ? "A reply" : counted(count, "reply", "replies")} hit the output limit${at}, and ${sequel}.`,
      evidence: [
        cut
          ? `Turn ${turn.turn} ends: ${shorten(cut.slice(-100), 100)}`
          : `Turn ${turn.turn} was cut before it said anything.`,
        ...(call && steps.at(-1)?.result ? [`It was answered: ${shorten(steps.at(-1)?.result ?? "", 100)}`] : []),
      ],
      quotes: quote(turn.turn, cut.slice(-100)),
      advice:
        "Check each reply's finish reason. When it is cut, run none of its calls: raise the limit, or ask for less.",
    });
  },
};

/** The harness asked again, let the model run on, or told it so. */
function wasNoticed({ context, next, answer }: RuleTurn): boolean {
  if (!next) return false;
  const { told, lastReply, hasHistory } = next.context;
  const isAskedAgain = hasHistory ? isSameEntry(lastReply, context.lastReply) : next.context.newest === context.newest;
  const isNotice = (text: string) => text.length <= LONGEST_NOTICE && NOTICED.test(text);
  // In any language, "go on" is short and no question, and the rest begins in the middle of a sentence.
  const isProd = told.every(({ message: { text } }) => text.length <= LONGEST_PROD && !/[?？]/.test(text));
  const isRunOn = answer !== undefined && hasHistory && (isProd || /^\s*\p{Ll}/u.test(next.reply?.text ?? ""));
  return isAskedAgain || isRunOn || told.length === 0 || told.some(({ message }) => isNotice(message.text));
}
