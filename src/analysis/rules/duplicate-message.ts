import { holdsRealHistory } from "../../trace/events.ts";
import { counted } from "../../trace/text.ts";
import { shorten } from "../digest.ts";
import { isDuplicate } from "../inputs/lint.ts";
import { quote } from "../quote.ts";
import type { Rule } from "../rule.ts";

export const duplicateMessage: Rule<true> = {
  kind: "duplicate-message",
  severity: "fault",
  help: "The harness sent one message twice running, with no reply between",

  visit({ turn, run, context, previous }, { report, memory }) {
    const seams = holdsRealHistory(run) ? context.seams() : [];
    seams.forEach((entry, at) => {
      const { role, text } = entry.message;
      if (entry.turn !== turn || !isDuplicate(seams[at - 1]?.message, entry.message)) return;
      // In a saved list of messages, two replies running are two turns.
      if (role === "assistant" && run.fidelity !== "exact") return;
      const key = `${entry.fingerprint.exact} ${at}`;
      memory.set(key, true);
      // Someone whose message got no reply sends it again.
      const isResent = previous && !previous.reply && previous.context.told.at(-1)?.message.text === text;
      if (isResent || (memory.get(key) && !context.told.includes(entry))) return;
      report({
        subject: role,
        summary: (count) =>
          `The harness sent ${counted(count, `${role} message`)} twice running, with no reply between.`,
        evidence: [`Turn ${turn} has twice: ${shorten(text, 160)}`],
        quotes: quote(turn, text),
        advice:
          "Add each message to the history once. Look for a save and a send that both append it, or a retry that does.",
      });
    });
  },
};
