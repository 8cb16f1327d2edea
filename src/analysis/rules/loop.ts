import { causeOf, type Explanation } from "../causes/cause.ts";
import { examine } from "../causes/examine.ts";
import { type Sighting, sightingsAfter, unseenCause } from "../causes/unseen.ts";
import { isWithdrawn, type Loop } from "../repetition/loops.ts";
import { describeLoop } from "../repetition/wording.ts";
import type { Rule } from "../rule.ts";

/** What the conversation's latest loop was found to be, while it had this many members. */
type Examined = { id: number; members: number; explanations: Explanation[] };

const isSureLoop = (loop: Loop): boolean => !loop.isWait && !loop.guess && !isWithdrawn(loop);

export const loop: Rule<{ examined?: Examined; sightings: Sighting[] }> = {
  kind: "loop",
  severity: "fault",
  help: "Repetition, three times or more, that brings nothing new",

  visit(turn, { defer, memory }) {
    if (turn.loops.length === 0 && turn.unseen.length === 0) return;
    let { examined, sightings = [] } = memory.get("") ?? {};
    sightings = sightingsAfter(sightings, turn.unseen);
    for (const loop of turn.loops) {
      const { id, members, establishedAt, pattern } = loop;
      if (!isSureLoop(loop)) {
        defer(id, () => undefined);
        continue;
      }
      // The input is examined as it was when the model chose to repeat itself, and not again on each round.
      if (examined?.id !== id || examined.members !== members.length)
        examined = { id, members: members.length, explanations: examine(loop, turn) };
      const explanations = [...unseenCause(loop, sightings), ...examined.explanations];
      defer(id, (others) => {
        const described = describeLoop(loop);
        const {
          advice,
          problem = { name: members[0].tool },
          from = loop.first.turn,
          ...cause
        } = causeOf(loop, explanations, others);
        const reworded = pattern === "reworded" ? members[0].tool : undefined;
        return {
          ...described,
          firstTurn: Math.min(from, loop.first.turn),
          cause,
          advice,
          problem,
          establishedAt,
          reworded,
        };
      });
    }
    memory.set("", { examined, sightings });
  },
};
