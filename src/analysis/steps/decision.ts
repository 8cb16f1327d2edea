/** Compares what models decided, whatever their wording. */
import type { Reply } from "../../trace/message.ts";
import type { StoredRun } from "../../trace/run.ts";
import type { Finding } from "../report.ts";
import { type Action, actionsOf, describeActions, literalKey } from "./action.ts";

import { isAct } from "./purpose.ts";

const TURNS_OF_A_LOOP = 60;

/** On one short line. */
export function describeDecision(reply: Reply | undefined): string {
  return describeActions(reply ? actionsOf(reply) : []);
}

/** Two replies that only speak count as the same decision. */
export function sameDecision(a: Reply, b: Reply): boolean {
  const [left, right] = [actionsOf(a), actionsOf(b)];
  return left.length === right.length && left.every((action, at) => isSameAction(action, right[at]));
}

function isSameAction(a: Action, b: Action | undefined): boolean {
  if (a.purpose === "say" || a.purpose === "think") return a.purpose === b?.purpose;
  return a.key === b?.key || (b !== undefined && literalKey(a) === literalKey(b) && !(a.call.target && b.call.target));
}

/** A test of whether a fresh reply goes on with a loop, by taking any of the actions that the loop is made of. */
export function repeatsLoop(run: StoredRun, loop: Finding): (reply: Reply) => boolean {
  const last = Math.min(loop.lastTurn, (loop.establishedAt ?? loop.firstTurn) + TURNS_OF_A_LOOP);
  const taken: Action[] = [];
  for (let number = loop.firstTurn; number <= last; number++) {
    const { reply } = run.turn(number);
    if (reply) taken.push(...actionsOf(reply));
  }
  const counts = new Map<number, number>();
  for (const { key } of taken) counts.set(key, (counts.get(key) ?? 0) + 1);
  const repeated = taken.filter(({ key }) => (counts.get(key) ?? 0) > 1);
  // An agent that acts and then looks loops by its action. Only to look again is not yet to repeat it.
  const acts = repeated.some(({ purpose }) => isAct(purpose));
  const looping = repeated.filter(({ purpose }) => !acts || purpose !== "read");
  const keys = new Set(looping.map(literalKey));
  const onlySpeaks = looping.length > 0 && looping.every(({ purpose }) => purpose === "say");
  return (reply) =>
    actionsOf(reply).some(
      (action) =>
        keys.has(literalKey(action)) || action.call.name === loop.reworded || (onlySpeaks && action.purpose === "say"),
    );
}
