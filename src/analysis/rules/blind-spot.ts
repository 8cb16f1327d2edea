import { describeUnseen } from "../causes/unseen.ts";
import type { Digest } from "../digest.ts";
import { describeChange } from "../report.ts";
import type { Observation, Rule } from "../rule.ts";

/** The latest blind turn: who was shown nothing of it, and what it did. */
type Latest = { shownAt: number; key?: Digest; observation: Observation };

export const blindSpot: Rule<Latest> = {
  kind: "blind-spot",
  severity: "fault",
  help: "The world changed, and the input did not show it",

  visit({ turn, next, actions, outcome, unseen }, { report, memory }) {
    for (const each of unseen.filter(({ verdict }) => verdict === "blind-spot")) {
      const { lost, reach } = each;
      const observation = { ...describeUnseen(each), lost, pruner: each.next.world?.pruner };
      const evidence = lost.slice(0, 3).map((change) => `${change.element}: ${describeChange(change)}`);
      report({
        ...observation,
        reach,
        firstTurn: each.turn,
        lastTurn: each.turn,
        evidence,
        tokensWasted: each.next.tokens,
      });
      memory.set("", { shownAt: each.next.turn, key: each.actions[0]?.key, observation });
    }
    // No input follows a last turn. If it does the same again, it belongs with the rest.
    const latest = memory.get("");
    const isLastTry = !next && latest?.shownAt === turn && latest.key === actions[0]?.key;
    if (isLastTry && outcome?.effect?.changed !== false) report(latest.observation);
  },
};
