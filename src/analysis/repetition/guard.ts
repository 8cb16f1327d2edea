/** Stops an agent that repeats itself: first by telling the model and refusing the call, then by ending the run. */
import type { Effect } from "../../trace/events.ts";
import type { ToolCall } from "../../trace/message.ts";
import { counted } from "../../trace/text.ts";
import { combine, type Digest, shorten } from "../digest.ts";
import { createRecent } from "../recent.ts";
import { actionOf, describeAction, literalKey } from "../steps/action.ts";
import { type Step, stepOf } from "../steps/step.ts";
import { createRepetitions, type Repeat, TIMES_FOR_A_LOOP } from "./repetition.ts";

export type GuardVerdict =
  | { verdict: "allow" }
  /** Do not act. Give the model `message` as the result of its call. */
  | { verdict: "refuse"; message: string }
  /** Do not act. End the run. */
  | { verdict: "stuck"; message: string; evidence: string[] };

export type GuardOutcome = {
  /** What the model is told that its call did. */
  result?: string;
  isError?: boolean;
  /** What it did to the world, if that is watched. */
  effect?: Pick<Effect, "changed" | "summary" | "state">;
  /** The row of a list or table that the call was aimed at: what identifies it, and its words. */
  row?: { ref: string; words: string };
};

export type Guard = {
  /** Ask before every action. `place` counts from 0 in a reply of several calls, which is one chance for the model. */
  check(call: ToolCall, place?: number): GuardVerdict;
  /** Tell after every action that was allowed. Gives a warning for the model when this call has made a loop. */
  record(call: ToolCall, outcome: GuardOutcome, place?: number): string | undefined;
};

// Counted from the first of the repeats. A long cycle takes more than this to show, and still gets its chances.
const MOST_CALLS = 8;
const FEWEST_CHANCES = 2;
const LONGEST_CYCLE = 64;

type Past = { index: number; step: Step; row?: string };

/** From the moment that a loop shows until the model makes progress. */
type Alarm = {
  reason: string;
  advice: string;
  lastCall: number;
  banned: Set<Digest>;
  states: Set<Digest | undefined>;
  evidence: string[];
};

export function createGuard(): Guard {
  const repetitions = createRepetitions();
  const tried = createRecent<Digest, true>(10_000);
  let past: Past[] = [];
  let calls = 0;
  let alarm: Alarm | undefined;

  function check(call: ToolCall, place = 0): GuardVerdict {
    if (!alarm) return { verdict: "allow" };
    if (place === 0 && calls + 1 >= alarm.lastCall) {
      return {
        verdict: "stuck",
        message: `${alarm.reason}, and nothing since has made progress.`,
        evidence: alarm.evidence,
      };
    }
    const action = actionOf(call);
    if (!alarm.banned.has(literalKey(action))) return { verdict: "allow" };
    if (place === 0) calls++;
    alarm.evidence.push(`${describeAction(action)}: refused`);
    return { verdict: "refuse", message: `Refused: ${alarm.reason}. ${alarm.advice}` };
  }

  function record(call: ToolCall, { result = "", isError, effect, row }: GuardOutcome, place = 0): string | undefined {
    if (place === 0) calls++;
    const taken = stepOf(calls, actionOf(call), { result, isError, effect, beside: "" });
    const {
      now,
      steps: [step = taken],
      repeats,
      commit,
    } = repetitions.judge(calls, [taken]);
    commit();
    past = [...past.slice(-LONGEST_CYCLE), { index: now.index, step, row: row?.ref }];
    if (isProgress(step)) alarm = undefined;
    alarm?.evidence.push(describeStep(step));

    // Mending and trying again is the model's own business, and no call is refused on a guess.
    const repeat = repeats.find(({ isWait, guess, pattern }) => !isWait && !guess && pattern !== "despite");
    if (!repeat) return row && warnOfDeadRow(row);
    const steps = past.filter(({ index }) => index >= repeat.first.index).map((each) => each.step);
    const [reason, advice] = [reasonOf(repeat), step.failure === "shown" ? ADVICE_ON_ERROR : ADVICE];
    raise(reason, advice, steps).banned.add(literalKey(step.action));
    return `${reason}. It will be refused from now on. ${advice}`;
  }

  /** A click on a row, on its title and on its icon are different calls, and one attempt. */
  function warnOfDeadRow({ ref, words }: NonNullable<GuardOutcome["row"]>): string | undefined {
    const isDead = ({ row, step }: Past) => row === ref && step.changed === false && !step.failure;
    const steps = past.slice(past.findLastIndex((each) => !isDead(each)) + 1).map(({ step }) => step);
    if (steps.length < TIMES_FOR_A_LOOP) return undefined;
    const reason = `${counted(steps.length, "action")} running in the row "${shorten(words, 60)}" changed nothing`;
    raise(reason, ADVICE, steps);
    return `${reason}. ${ADVICE}`;
  }

  function raise(reason: string, advice: string, steps: Step[]): Alarm {
    alarm ??= {
      reason,
      advice,
      lastCall: Math.max((steps[0]?.turn ?? calls) + MOST_CALLS - 1, calls + FEWEST_CHANCES + 1),
      banned: new Set(),
      states: new Set(steps.map(({ state }) => state)),
      evidence: steps.map(describeStep),
    };
    return alarm;
  }

  /** It took the world somewhere outside the loop by a way not yet tried, or else got an answer not yet heard. */
  function isProgress({ action, answer = 0, view = 0, changed, state, failure, isDoubtful }: Step): boolean {
    const key = combine(changed ? [action.key, view] : [answer]);
    const isNew = !tried.get(key) || Boolean(isDoubtful);
    tried.set(key, true);
    if (changed) return isNew && (state === undefined || !alarm?.states.has(state));
    const canInform =
      changed === undefined ? action.purpose !== "think" && action.purpose !== "wait" : action.purpose === "read";
    return isNew && canInform && failure !== "shown";
  }

  return { check, record };
}

const ADVICE = "Try another strategy: a different element or action, or say that the task cannot be done.";
const ADVICE_ON_ERROR = "Do as that error says, or try another strategy.";

function reasonOf({ pattern, step, times }: Repeat): string {
  const call = describeAction(step.action);
  // A call that failed never reached the page, so what it was aimed at is not to blame.
  if (step.failure === "shown" && !step.changed) {
    const what =
      pattern === "reworded"
        ? `${counted(times, "call")} to ${step.action.call.name} failed`
        : `${call} failed ${times} times`;
    return `${what} with the error "${shorten(step.result ?? "", 160)}"`;
  }
  if (pattern === "reworded") return `${counted(times, "call")} to ${step.action.call.name} got the same answer`;
  if (step.changed) return `${call} was tried ${times} times and only led to states already seen`;
  return `${call} was tried ${times} times with ${step.changed === false ? "no change" : "the same result"}`;
}

function describeStep({ action, changed, failure, result = "" }: Step): string {
  const outcome =
    changed === undefined || failure ? shorten(result, 80) : changed ? "changed, with no progress" : "no change";
  return `${describeAction(action)}: ${outcome}`;
}
