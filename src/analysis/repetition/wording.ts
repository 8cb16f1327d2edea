/** A loop in words, whichever rule reports it. */
import { counted } from "../../trace/text.ts";
import type { Observation } from "../rule.ts";
import type { Loop } from "./loops.ts";
import { TIMES_FOR_A_WAIT } from "./repetition.ts";

export function describeLoop(loop: Loop): Observation & { summary: string } {
  const { first, last, members, refusals } = loop;
  const evidence = members.map(({ action, answer, changed }) => {
    const outcome = changed === undefined ? "" : changed ? " (back to a state already seen)" : " (no change)";
    return `${action} → ${answer || (outcome ? "done" : "nothing new")}${outcome}`;
  });
  if (refusals > 0) evidence.push(`The guard refused ${counted(refusals, "call")}.`);
  return {
    firstTurn: first.turn,
    lastTurn: last.turn,
    subject: members[0].tool,
    summary: summaryOf(loop),
    evidence,
    tokensWasted: last.wasted - first.wasted || undefined,
  };
}

function summaryOf({ pattern, isWait, hasWaited, members, first, last }: Loop): string {
  const [{ tool, action, times, failure, changed }] = members;
  const answer = failure === "shown" ? "the same error" : "the same answer";
  if (isWait) return `Waited with ${action}, and got ${answer} ${times} times.`;
  if (hasWaited && times >= TIMES_FOR_A_WAIT)
    return `Polled with ${action}, and still had ${answer} after ${times} times.`;
  if (pattern === "burst") return `One reply made the call ${action} ${times} times.`;
  if (pattern === "reworded") {
    const what = tool === "reply" ? "replies" : `calls to ${tool}`;
    return `${last.index - first.index + 1} turns of reworded ${what} got ${answer}.`;
  }
  if (pattern === "despite") return `${action} gave ${answer} ${times} times, whatever was done in between.`;
  if (members.length > 1) {
    const names = members.slice(0, 3).map((member) => member.action);
    return `A cycle came round ${times} times and brought nothing new: ${names.join(", then ")}${members.length > 3 ? ", and more" : ""}.`;
  }
  const outcome = changed
    ? ", flipping between states already seen"
    : changed === false && !failure
      ? " with no effect"
      : ` with ${answer}`;
  return `Repeated ${action} ${times} times${outcome}${pattern === "scattered" ? ", between other calls" : ""}.`;
}
