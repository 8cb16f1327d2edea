import { counted } from "../../trace/text.ts";
import type { Digest } from "../digest.ts";
import { quote } from "../quote.ts";
import type { Rule } from "../rule.ts";
import { describeAction } from "../steps/action.ts";
import { commandOf, spelledOut } from "../steps/purpose.ts";
import { type Step, substanceOf } from "../steps/step.ts";
import { isPageText } from "../steps/views.ts";

/** Where the model was given a step's result. */
type Delivery = { turn: number; moves: number; number?: number; says: Digest };

const WORTH_KEEPING = 16;
const STANDING = /(?:^| )(?:status|diff|log|ls|list)(?: |$)/;

export const lostHistory: Rule<Delivery> = {
  kind: "lost-history",
  severity: "fault",
  help: "The agent fetched again what compaction, truncation or a window had taken from its input",

  visit({ turn, steps, keys, moves, context, tokens }, { report, memory }) {
    steps.forEach((step, at) => {
      const [key, { carrier }] = [keys[at], step];
      if (key === undefined) return;
      const delivery = memory.get(key);
      if (carrier && isFetch(step))
        memory.set(key, { turn, moves, number: carrier.number, says: carrier.fingerprint.says });
      if (!delivery || (delivery.moves !== moves && isCheck(step)) || context.holds(delivery)) return;
      const action = describeAction(step.action);
      report({
        summary: (count) =>
          `Fetched again ${counted(count, "result")} that the history had lost, starting with ${action}.`,
        evidence: [`Turn ${turn} repeats ${action} of turn ${delivery.turn}, whose result is no longer in its input.`],
        quotes: quote(delivery.turn, step.result),
        advice:
          "When compacting or truncating, keep the results that are still needed, or say in the summary what they showed.",
        tokensWasted: Math.round(tokens / steps.length),
      });
    });
  },
};

/** A call made to learn something. Clicking, writing or running a program again is not fetching again. */
function isFetch(step: Step): boolean {
  const { purpose, call } = step.action;
  const mayRead = purpose === "read" || (purpose === "other" && commandOf(call.args) === undefined);
  return mayRead && !step.failure && substanceOf(step) >= WORTH_KEEPING;
}

/** To ask again how things stand, after a write or a click, is right whatever the history still holds. */
function isCheck({ action, text }: Step): boolean {
  const asked = commandOf(action.call.args) ?? spelledOut(action.call.name);
  return action.purpose !== "read" || STANDING.test(asked) || isPageText(text);
}
