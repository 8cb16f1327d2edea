/** Gathers repeats into loops and waits, and puts them in words. */
import { counted } from "../../trace/text.ts";
import { type Digest, shorten } from "../digest.ts";
import type { Finding } from "../report.ts";
import { describeAction } from "../steps/action.ts";
import { type Moment, type Repeat, TIMES_FOR_A_WAIT } from "./repetition.ts";

type Member = { key: Digest; action: string; answer: string; times: number; failed: boolean; changed?: boolean };

export type Loop = {
  pattern: Repeat["pattern"];
  isWait: boolean;
  /** It began as a wait. */
  hasWaited: boolean;
  first: Moment;
  last: Moment;
  establishedAt: number;
  tool: string;
  /** The first few of the steps that repeat. */
  members: Member[];
  /** How many calls the guard refused. */
  refusals: number;
};

const MOST_MEMBERS = 6;

/** The loop with this repeat in it: `loop` grown, if the two overlap, or else a new one. */
export function withRepeat(loop: Loop | undefined, repeat: Repeat): { loop: Loop; isNew: boolean } {
  const { pattern, isWait, first, now, step } = repeat;
  const isMember = loop?.members.some(({ key }) => key === step.action.key);
  if (!loop || first.index > loop.last.index + Number(isMember)) {
    const members = [memberOf(repeat)];
    const tool = step.action.call.name;
    return {
      isNew: true,
      loop: {
        pattern,
        isWait,
        hasWaited: isWait,
        first,
        last: now,
        establishedAt: now.turn,
        tool,
        members,
        refusals: 0,
      },
    };
  }
  return {
    isNew: false,
    loop: {
      ...loop,
      isWait: loop.isWait && isWait,
      first: first.index < loop.first.index ? first : loop.first,
      last: now,
      establishedAt: loop.isWait && !isWait ? now.turn : loop.establishedAt,
      members: withMember(loop, repeat),
    },
  };
}

function withMember({ members, last }: Loop, repeat: Repeat): Member[] {
  const known = members.find(({ key }) => key === repeat.step.action.key);
  if (!known) return members.length < MOST_MEMBERS ? [...members, memberOf(repeat)] : members;
  const times = Math.max(repeat.times, known.times + Number(repeat.now !== last));
  return members.map((member) => (member === known ? { ...member, times } : member));
}

function memberOf({ step: { action, text, failed, changed }, times }: Repeat): Member {
  return { key: action.key, action: describeAction(action), answer: shorten(text, 120), times, failed, changed };
}

export function loopFinding(loop: Loop): Finding {
  const { first, last, members, refusals, isWait } = loop;
  const evidence = members.map(({ action, answer, changed }) => {
    const outcome = changed === undefined ? "" : changed ? " (back to a state already seen)" : " (no change)";
    return `${action} → ${answer || (outcome ? "done" : "nothing new")}${outcome}`;
  });
  if (refusals > 0) evidence.push(`The guard refused ${counted(refusals, "call")}.`);
  return {
    kind: isWait ? "wait" : "loop",
    firstTurn: first.turn,
    lastTurn: last.turn,
    summary: summaryOf(loop),
    evidence,
    advice: adviceOf(loop),
    tokensWasted: last.wasted - first.wasted || undefined,
    establishedAt: isWait ? undefined : loop.establishedAt,
    reworded: loop.pattern === "reworded" ? loop.tool : undefined,
  };
}

function summaryOf({ pattern, isWait, hasWaited, members, tool, first, last }: Loop): string {
  const [{ action, times, failed, changed } = { action: tool, times: 0 }] = members;
  const answer = failed ? "the same error" : "the same answer";
  if (isWait) return `Waited with ${action}, and got ${answer} ${times} times.`;
  if (hasWaited && times >= TIMES_FOR_A_WAIT)
    return `Polled with ${action}, and still had ${answer} after ${times} times.`;
  if (pattern === "reworded") {
    const what = tool === "reply" ? "replies" : `calls to ${tool}`;
    return `${last.index - first.index + 1} turns of reworded ${what} got ${answer}.`;
  }
  if (pattern === "despite") return `${action} gave the same error ${times} times, whatever was done in between.`;
  if (members.length > 1) {
    const names = members.slice(0, 3).map((member) => member.action);
    return `A cycle came round ${times} times and brought nothing new: ${names.join(", then ")}${members.length > 3 ? ", and more" : ""}.`;
  }
  const outcome = changed
    ? ", flipping between states already seen"
    : changed === false && !failed
      ? " with no effect"
      : ` with ${answer}`;
  return `Repeated ${action} ${times} times${outcome}${pattern === "scattered" ? ", between other calls" : ""}.`;
}

function adviceOf({ isWait, hasWaited, pattern, members, tool }: Loop): string {
  if (isWait)
    return "Nothing is wrong if the wait was meant. Longer sleeps, or a call that blocks, would cost fewer turns.";
  if (hasWaited) return "Give the wait a deadline, and check that what it waits for is still running.";
  if (tool === "reply")
    return "The replies call no tool. Check that the tools reach the model, and that its format is parsed.";
  if (pattern === "reworded")
    return "Have the tool say why it cannot do better, and what would work, so that rewording stops.";
  if (members.some(({ failed }) => failed))
    return "Make the error say what to do instead, and refuse a call that has failed twice.";
  if (members.some(({ changed }) => changed === false))
    return "The action does nothing here. Check that the element is the right one, and that the view offers another way.";
  return "Diff two of these turns to see what the model was told, then replay the run to tell the context from the model.";
}
