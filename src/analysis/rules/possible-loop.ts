import { isWithdrawn } from "../repetition/loops.ts";
import { describeLoop } from "../repetition/wording.ts";
import type { Rule } from "../rule.ts";

const GUESSES = {
  noise: {
    doubt: "The answers differ in a value that the agent never used, and it is a guess that it means nothing.",
    advice: "If the values are what the calls were for, nothing is wrong. If not, leave them out of the answer.",
  },
  samples: {
    doubt: "Each call had the same input and no history, so they may be separate requests and not one agent's turns.",
    advice: "If the program asked again because it could not use the reply, have it tell the model what was wrong.",
  },
  words: {
    doubt: "That the answer is an error is a guess from its words: the log does not flag it.",
    advice: "Read the answer. If it is an error, have the tool flag it, and say what to do instead.",
  },
};

export const possibleLoop: Rule = {
  kind: "possible-loop",
  severity: "note",
  help: "A loop, if an answer that reads like an error is one, or if a value that changes means nothing",

  visit({ loops }, { defer }) {
    for (const loop of loops) {
      defer(loop.id, () => {
        if (!loop.guess || loop.isWait || isWithdrawn(loop)) return undefined;
        const { doubt, advice } = GUESSES[loop.guess];
        const described = describeLoop(loop);
        return { ...described, summary: `${described.summary} ${doubt}`, advice };
      });
    }
  },
};
