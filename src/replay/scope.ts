/** Which turns a replay sends, and which of them tests the loop. */

import { MENDS } from "../analysis/mend/context.ts";
import type { Finding } from "../analysis/report.ts";
import { repeatsLoop, sameDecision } from "../analysis/steps/decision.ts";
import { UserError } from "../trace/errors.ts";
import type { Turn } from "../trace/events.ts";
import type { Reply } from "../trace/message.ts";
import type { StoredRun } from "../trace/run.ts";
import { counted } from "../trace/text.ts";

export type Range = { first: number; last: number };

/** The turn that tests a loop, or another fault. */
export type Focus = { finding: Finding; turn: Turn; reply: Reply; isRepeat(reply: Reply): boolean };

/** Reads `N`, `A-B`, `A-` or `all`. */
export function parseTurns(text: string, { id, turnCount }: StoredRun): Range {
  if (text.trim().toLowerCase() === "all") return { first: 1, last: turnCount };
  const [, from, dash, to] = /^(\d+)(?:\s*(-|–|\.\.)\s*(\d+)?)?$/.exec(text.trim()) ?? [];
  const first = Number(from);
  const last = dash ? Number(to ?? turnCount) : first;
  if (from === undefined || (to !== undefined && last < first)) {
    throw new UserError(`"${text}" is not a range of turns.`, "Give one such as 7, 3-9 or all.");
  }
  const missing = [first, last].find((turn) => turn < 1 || turn > turnCount);
  if (missing !== undefined) {
    throw new UserError(
      `There is no turn ${missing}: ${id} has ${counted(turnCount, "turn")}.`,
      `Give turns from 1 to ${turnCount}.`,
    );
  }
  return { first, last };
}

/** The turn at which the first loop in the range was established, or else the nearest of its turns in the range. */
export function findFocus(run: StoredRun, loops: Finding[], { first, last }: Range): Focus | undefined {
  for (const loop of loops) {
    const [from, to] = [Math.max(first, loop.firstTurn), Math.min(last, loop.lastTurn)];
    const nearest = Math.max(from, Math.min(to, loop.establishedAt ?? loop.lastTurn));
    for (let number = nearest; number <= to; number++) {
      const turn = run.turn(number);
      if (turn.reply) return { finding: loop, turn, reply: turn.reply, isRepeat: repeatsLoop(run, loop) };
    }
  }
  return undefined;
}

/** With no loop to test: a turn whose input has a fault that can be mended. To repeat is to decide as was recorded. */
export function findFaultyTurn(run: StoredRun, findings: Finding[], { first, last }: Range): Focus | undefined {
  for (const finding of findings.filter(({ kind }) => MENDS.has(kind) || kind === "blind-spot")) {
    const { kind, firstTurn, lastTurn } = finding;
    // These are named after the action or the call, and show in the input that follows.
    const from = /^(?:blind-spot|lost-result|cut-input)$/.test(kind) ? Math.max(lastTurn, firstTurn + 1) : firstTurn;
    const number = Math.max(from, first);
    const turn = number <= Math.min(last, run.turnCount) ? run.turn(number) : undefined;
    const recorded = turn?.reply;
    if (!turn || !recorded) continue;
    const isRepeat = (reply: Reply) =>
      kind === "cut-reply" ? reply.finish === "length" : sameDecision(recorded, reply);
    return { finding, turn, reply: recorded, isRepeat };
  }
  return undefined;
}
