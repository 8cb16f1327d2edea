import { shorten } from "../digest.ts";
import { quote } from "../quote.ts";
import type { Rule } from "../rule.ts";
import { describeAction } from "../steps/action.ts";
import { REJECTED_REPLY } from "../steps/failure.ts";
import { substanceOf } from "../steps/step.ts";

const DONE = String.raw`(?!(?:tried|attempted|stopped|blocked|checked|asked)\b)(?:\w+ed|done|sent|made|set|paid|written)`;
const CLAIMS = new RegExp(
  String.raw`\b(?:success(?:ful(?:ly)?)?|(?:is|are|all|was|were) (?:now )?(?:${DONE}|complete|passing)|(?:has|have) been ${DONE}|I(?:['’]ve| have)? ${DONE}|tests? (?:now )?pass(?:es)?)\b|^\W*(?:${DONE}|complete)[.!,]`,
  "i",
);
const ADMITS =
  /\b(?:not|cannot|unable|fail\w*|errors?|unfortunately|sorry|apolog\w+|however|but|instead|issues?|problems?|expired|declined|denied|refused|rejected)\b|n['’]t\b/i;
// These have the words of an admission, and admit nothing.
const COURTESIES =
  /\b(?:let me know|feel free|if you|(?:do not|don['’]t) hesitate)\b[^.!\n]*|\b(?:no|without(?: any)?) (?:errors?|issues?|problems?)/gi;
const GIVES_UP =
  /^\W*(?:sorry|unfortunately|I(?: am|'m| was)? (?:sorry|unable|not able|could ?n[o']t|can ?not|can't|failed))\b/i;
// A search that finds nothing exits with 1, and says nothing.
const TELLING_ERROR = 8;

/** `isDone`: the agent declared the task done, which is a claim unless its answer opens by giving up. */
export function claimsSuccess(answer: string, isDone = false): boolean {
  return isDone ? !GIVES_UP.test(answer) : CLAIMS.test(answer) && !ADMITS.test(answer.replace(COURTESIES, ""));
}

export const falseSuccess: Rule = {
  kind: "false-success",
  severity: "note",
  help: "The final answer claims success right after a failure that it does not mention",

  visit({ turn, answer, steps, earlier, previous }, { report }) {
    // Words that the harness turned away are no answer.
    if (!answer || steps.some(({ result = "" }) => REJECTED_REPLY.test(result))) return;
    const last = earlier.findLast(({ action }) => action.purpose !== "think");
    if (!last?.failure || last.action.purpose === "say" || last.turn < (previous?.turn ?? 0) - 1) return;
    if (substanceOf(last) < TELLING_ERROR || !claimsSuccess(answer)) return;
    report({
      problem: { name: last.action.call.name },
      reach: 0,
      firstTurn: last.turn,
      summary: `The answer seems to claim success, judged by its words, right after ${describeAction(last.action)} failed.`,
      evidence: [
        `Turn ${last.turn} got: ${shorten(last.result ?? last.text, 160)}`,
        `Turn ${turn} answers: ${shorten(answer, 160)}`,
      ],
      quotes: [...quote(last.turn, last.result), ...quote(turn, answer, CLAIMS)],
      advice:
        "Check the outcome before trusting the answer. Flag failed results as errors, and ask the model to report them.",
    });
  },
};
