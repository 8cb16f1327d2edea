/** Follows one conversation of a run, and says what each of its turns adds to the findings. */

import { blindSpot, type Incident, lostHistory } from "../causes.ts";
import type { ReadBlob } from "../diff/world.ts";
import type { Digest } from "../digest.ts";
import { createRecent } from "../recent.ts";
import { type Loop, withRepeat } from "../repetition/loops.ts";
import {
  createRepetitions,
  type Judgement,
  type Moment,
  type Repeat,
  TIMES_FOR_A_LOOP,
} from "../repetition/repetition.ts";
import { describeAction } from "./action.ts";
import { type Aftermath, aftermathOf, type ReadTurn } from "./results.ts";
import { type Step, substanceOf } from "./step.ts";

export type Settlement = Pick<Aftermath, "mark" | "identical"> & {
  /** The loops that this turn starts or grows, each under the number of the turn that first showed it. */
  loops: Map<number, Loop>;
  incidents: Incident[];
  /** Takes the turn into the conversation. A last turn is settled without this, as more may yet be learnt of it. */
  commit(): void;
};

export type Conversation = {
  /** `isStuck`: the run ended as `stuck` on this turn. */
  settle(turn: ReadTurn, next: ReadTurn | undefined, isStuck?: boolean): Settlement;
};

/** Where the model was given a step's result. */
type Delivery = { moment: Moment; number?: number; says: Digest };

const REMEMBERED_RESULTS = 20_000;
const WORTH_KEEPING = 16;
// The guard ends a run within this many turns of its loop.
const GUARD_REACH = 8;

export function createConversation(readBlob: ReadBlob): Conversation {
  const repetitions = createRepetitions();
  const deliveries = createRecent<Digest, Delivery>(REMEMBERED_RESULTS);
  let before: Aftermath | undefined;
  let current: { id: number; loop: Loop } | undefined;
  let moments: Moment[] = [];

  function refetches({ turn, context, tokens }: ReadTurn, steps: Step[], { keys, now }: Judgement): Incident[] {
    return steps.flatMap((step, at) => {
      const delivery = deliveries.get(keys[at] ?? 0);
      // Running something again after a write is checking, whatever the history still holds.
      const isCheck = step.action.purpose !== "read" && delivery?.moment.moves !== now.moves;
      if (!delivery || isCheck || context.holds(delivery)) return [];
      return lostHistory({
        turn,
        fetchedAt: delivery.moment.turn,
        action: describeAction(step.action),
        tokens: Math.round(tokens / steps.length),
      });
    });
  }

  /** The guard saw the whole page, so its word stands even where the trace alone shows no loop. */
  function guardedLoop(
    loop: typeof current,
    { steps: [step] }: Aftermath,
    { now }: Judgement,
    refusals: number,
  ): typeof current {
    if (loop && now.index - loop.loop.last.index <= GUARD_REACH) {
      return { id: loop.id, loop: { ...loop.loop, isWait: false, last: now, refusals: loop.loop.refusals + refusals } };
    }
    if (!step) return loop;
    const repeat: Repeat = {
      pattern: "same",
      step,
      times: TIMES_FOR_A_LOOP,
      first: moments[0] ?? now,
      now,
      isWait: false,
    };
    return { id: now.turn, loop: { ...withRepeat(undefined, repeat).loop, refusals } };
  }

  function settle(turn: ReadTurn, next: ReadTurn | undefined, isStuck = false): Settlement {
    const aftermath = aftermathOf(turn, next, before, readBlob);
    const { mark, identical, lost, steps, carriers } = aftermath;
    const isRefused = mark === "refused";
    const judgement = repetitions.judge(turn.turn, isRefused ? [] : steps, turn.tokens);

    const loops = new Map<number, Loop>();
    let latest = current;
    for (const repeat of judgement.repeats) {
      const { loop, isNew } = withRepeat(latest?.loop, repeat);
      latest = { id: isNew || !latest ? turn.turn : latest.id, loop };
      loops.set(latest.id, loop);
    }
    if (isRefused || isStuck) latest = guardedLoop(latest, aftermath, judgement, Number(isRefused));
    if (latest && latest !== current) loops.set(latest.id, latest.loop);

    const incidents = refetches(turn, steps, judgement);
    if (lost && next)
      incidents.push(
        blindSpot({ turn: turn.turn, next: next.turn, lost, pruner: next.world?.pruner, tokens: next.tokens }),
      );

    function commit(): void {
      judgement.commit();
      [before, current, moments] = [aftermath, latest, [...moments.slice(1 - TIMES_FOR_A_LOOP), judgement.now]];
      steps.forEach((step, at) => {
        const [key, carrier] = [judgement.keys[at], carriers[at]];
        if (key !== undefined && carrier && isFetch(step))
          deliveries.set(key, { moment: judgement.now, number: carrier.number, says: carrier.fingerprint.says });
      });
    }

    return { mark, identical, loops, incidents, commit };
  }

  return { settle };
}

/** A call made to learn something. Clicking or writing again is not fetching again. */
function isFetch(step: Step): boolean {
  const { purpose } = step.action;
  return (purpose === "read" || purpose === "other") && !step.failed && substanceOf(step) >= WORTH_KEEPING;
}
