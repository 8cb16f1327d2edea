import { describeUnseen } from "../causes/unseen.ts";
import type { Rule } from "../rule.ts";

export const sameView: Rule = {
  kind: "same-view",
  severity: "note",
  help: "An action was reported as done, and the page text stayed the same. With no world, it may be blind or dead",

  visit({ unseen }, { report }) {
    for (const each of unseen.filter(({ verdict }) => verdict === "same-view"))
      report({ ...describeUnseen(each), reach: each.reach, firstTurn: each.turn, lastTurn: each.turn });
  },
};
