import { TIMES_FOR_A_WAIT } from "../repetition/repetition.ts";
import { describeLoop } from "../repetition/wording.ts";
import type { Rule } from "../rule.ts";

const advice = "Nothing is wrong if the wait was meant. Longer sleeps, or a call that blocks, would cost fewer turns.";

export const wait: Rule = {
  kind: "wait",
  severity: "note",
  help: `Polling that sleeps or blocks on purpose. It becomes a loop at the ${TIMES_FOR_A_WAIT}th same answer`,

  visit({ loops }, { defer }) {
    for (const loop of loops) defer(loop.id, () => (loop.isWait ? { ...describeLoop(loop), advice } : undefined));
  },
};
