/** Sets two runs side by side: where they part, why, and what each cost. */
import type { Turn } from "../../trace/events.ts";
import type { StoredRun } from "../../trace/run.ts";
import { combine, type Digest } from "../digest.ts";
import { actionsOf } from "../steps/action.ts";
import { describeDecision, sameDecision } from "../steps/decision.ts";
import { align, realign } from "./align.ts";
import { type Change, diffTurns } from "./turn-diff.ts";

export type RunTotals = {
  id: string;
  status?: string;
  turns: number;
  /** These are absent when the trace does not say. */
  tokens?: number;
  /** From the first call to the end. */
  durationMs?: number;
  /** Spent waiting for the model. */
  modelMs?: number;
};

export type DecidedTurn = { turn: number; action: string };

export type Comparison = {
  /** The first turn at which the runs decide differently, or that only one of them has. */
  divergesAt: number | null;
  /** `input`: the models were shown different things. `decision`: they were shown the same. `length`: one run ended. */
  cause: "input" | "decision" | "length" | null;
  /** The first turn whose inputs differ by more than masks hide, up to the divergence. */
  inputsDifferAt: number | null;
  /** How the inputs differ at the divergence, masked. */
  changes: Change[];
  runs: [RunTotals, RunTotals];
  /** The decisions of both runs, aligned so that the same ones are side by side. */
  steps: { a?: DecidedTurn; b?: DecidedTurn; same: boolean }[];
};

export function compareRuns(a: StoredRun, b: StoredRun): Comparison {
  const [left, right] = [survey(a), survey(b)];
  const equal = align(left.keys, right.keys).pairs;
  const steps = realign(
    equal,
    () => 0,
    () => 0,
  ).map(({ from = -1, to = -1 }) => ({
    a: left.decisions[from],
    b: right.decisions[to],
    same: left.keys[from] === right.keys[to],
  }));
  return { ...divergence(a, b, left.keys, right.keys), runs: [left.totals, right.totals], steps };
}

function divergence(a: StoredRun, b: StoredRun, left: Digest[], right: Digest[]): Omit<Comparison, "runs" | "steps"> {
  const shared = Math.min(a.turnCount, b.turnCount);
  let turn = 1;
  while (turn <= shared && (left[turn - 1] === right[turn - 1] || decideAlike(a.turn(turn), b.turn(turn)))) turn++;

  // Each provider takes its own parameters, and they are not what a model is shown.
  const changesAt = (number: number) =>
    diffTurns(a.turn(number), b.turn(number), { masked: true }).changes.filter(({ section }) => section !== "params");
  let inputsDifferAt: number | null = null;
  for (let number = 1; number <= Math.min(turn, shared) && inputsDifferAt === null; number++) {
    if (changesAt(number).length > 0) inputsDifferAt = number;
  }

  if (turn > shared) {
    const isAsLong = a.turnCount === b.turnCount;
    return { divergesAt: isAsLong ? null : turn, cause: isAsLong ? null : "length", inputsDifferAt, changes: [] };
  }
  const changes = changesAt(turn);
  return { divergesAt: turn, cause: changes.length > 0 ? "input" : "decision", inputsDifferAt, changes };
}

function decideAlike({ reply: a }: Turn, { reply: b }: Turn): boolean {
  return a !== undefined && b !== undefined && a.toolCalls.length > 0 && sameDecision(a, b);
}

function survey(run: StoredRun): { keys: Digest[]; decisions: DecidedTurn[]; totals: RunTotals } {
  const keys: Digest[] = [];
  const decisions: DecidedTurn[] = [];
  let [tokens, modelMs, start, finish] = [0, 0, Number.NaN, Number.NaN];
  for (let turn = 1; turn <= run.turnCount; turn++) {
    const { reply, usage, latencyMs = 0, timestamp = "" } = run.turn(turn);
    keys.push(combine(reply ? actionsOf(reply).map(({ key }) => key) : []));
    decisions.push({ turn, action: describeDecision(reply) });
    tokens += (usage?.input ?? 0) + (usage?.output ?? 0);
    modelMs += latencyMs;
    start ||= Date.parse(timestamp);
    finish = Date.parse(timestamp) + latencyMs || finish;
  }
  const durationMs = (Date.parse(run.end?.timestamp ?? "") || finish) - start;
  const totals = { id: run.id, status: run.end?.status, turns: run.turnCount };
  return {
    keys,
    decisions,
    totals: {
      ...totals,
      tokens: tokens || undefined,
      durationMs: durationMs || undefined,
      modelMs: modelMs || undefined,
    },
  };
}
