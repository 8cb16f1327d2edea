import { describeUnseen } from "../causes/unseen.ts";
import { describeChange } from "../report.ts";
import type { Rule } from "../rule.ts";

export const blindSpot: Rule = {
  kind: "blind-spot",
  severity: "fault",
  help: "The world changed, and the input did not show it",

  visit({ unseen }, { report }) {
    for (const each of unseen.filter(({ verdict }) => verdict === "blind-spot")) {
      const { turn, next, lost } = each;
      report({
        ...describeUnseen(each),
        reach: 2,
        firstTurn: turn,
        lastTurn: next.turn,
        evidence: lost.slice(0, 3).map((change) => `${change.element}: ${describeChange(change)}`),
        tokensWasted: next.tokens,
        lost,
        pruner: next.world?.pruner,
      });
    }
  },
};
