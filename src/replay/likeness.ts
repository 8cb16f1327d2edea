/** Sets a fresh reply beside a recorded one. */
import { actionsOf, answerIn, describeAction, literalKey } from "../analysis/steps/action.ts";
import { sameDecision } from "../analysis/steps/decision.ts";
import { describeCall, type Reply } from "../trace/message.ts";

/** Every action of it, on one line. */
export function describeReply(reply: Reply | undefined): string {
  return reply ? actionsOf(reply).map(describeAction).join("; ") : "no reply";
}

/** A fresh call has only a handle. Where it is a recorded call, it gets that one's name for the target. */
export function withTargets(reply: Reply, recorded: Reply | undefined): Reply {
  const targets = new Map(
    (recorded ? actionsOf(recorded) : []).map((action) => [literalKey(action), action.call.target]),
  );
  const keys = actionsOf(reply).map(literalKey);
  return { ...reply, toolCalls: reply.toolCalls.map((call, at) => ({ ...call, target: targets.get(keys[at] ?? 0) })) };
}

/** The same actions; or, for a reply that only speaks, the same words. */
export function isLike(recorded: Reply, fresh: Reply): boolean {
  const onlySpeaks = actionsOf(recorded)[0]?.purpose === "say";
  return sameDecision(recorded, fresh) && (!onlySpeaks || plain(recorded.text) === plain(fresh.text));
}

/** Whether its words or its calls hold `text`, whatever the case and spacing. */
export function says(reply: Reply, text: string): boolean {
  const said = [reply.text, answerIn(actionsOf(reply)) ?? "", ...reply.toolCalls.map(describeCall)];
  return said.some((each) => plain(each).includes(plain(text)));
}

function plain(text: string): string {
  return text.normalize().toLowerCase().replace(/\s+/g, " ").trim();
}
