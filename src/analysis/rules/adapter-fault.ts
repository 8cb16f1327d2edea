import { holdsRealHistory } from "../../trace/events.ts";
import { canonical } from "../digest.ts";
import { type Entry, isSameEntry } from "../inputs/contexts.ts";
import { type AdapterFault, lintEcho, lintMessages } from "../inputs/lint.ts";
import { quote } from "../quote.ts";
import type { Rule, RuleTurn } from "../rule.ts";

const ADVICE: Record<AdapterFault["kind"], string> = {
  arguments: "Put the model's calls into the history exactly as it made them. Check how streamed arguments are joined.",
  orphan: "Keep each call together with its result when building or trimming the history.",
  "wrong-name": "Send each result under the name of the call that it answers.",
  "wrong-role": "Send results under the role that the provider asks for.",
  unanswered: "Answer every call, with an error if it was skipped or failed.",
};

export const adapterFault: Rule<true> = {
  kind: "adapter-fault",
  severity: "fault",
  help: "The history misquotes a call, or pairs calls and results wrongly",

  visit(turn, { report, memory }) {
    const seams = holdsRealHistory(turn.run) ? turn.context.seams() : [];
    if (seams.some(({ isForgotten }) => isForgotten)) return;
    // A flaw stays in a history for many turns, and is reported on the first.
    const flaws = lintMessages(seams.map(({ message }) => message)).filter(({ kind, at, call }) => {
      const key = `${kind} ${seams[at]?.fingerprint.exact} ${call?.id}`;
      memory.set(key, true);
      return !memory.get(key);
    });
    for (const { kind, detail, call, at } of [...misquotes(turn, seams), ...flaws]) {
      const answer = kind === "arguments" ? turn.context.told[0] : seams[at];
      report({
        subject: kind,
        summary: `The request is faulty: ${detail}.`,
        evidence: [`Turn ${turn.turn}: ${detail}.`],
        quotes: [
          ...quote(turn.previous?.turn ?? turn.turn, kind === "arguments" ? canonical(call?.args) : call?.name),
          ...quote(turn.turn, answer?.message.text),
        ],
        advice: ADVICE[kind],
      });
    }
  },
};

function misquotes({ previous, context: { lastReply } }: RuleTurn, seams: Entry[]): AdapterFault[] {
  if (seams.length === 0 || !previous?.reply || !lastReply || isSameEntry(lastReply, previous.context.lastReply))
    return [];
  return lintEcho(previous.reply.toolCalls, lastReply.message, seams.indexOf(lastReply));
}
