import { describeUnseen } from "../causes/unseen.ts";
import type { Rule } from "../rule.ts";

export const noEffect: Rule = {
  kind: "no-effect",
  severity: "note",
  help: "The world is known, and the action changed nothing",

  visit({ unseen }, { report }) {
    for (const each of unseen.filter(({ verdict }) => verdict === "no-effect"))
      report({ ...describeUnseen(each), reach: each.reach, firstTurn: each.turn, lastTurn: each.turn });
  },
};
