/** The agent: look at the page, ask the model, record its answer, act, and go round again. */

import type { Call } from "../model/chain.ts";
import { explainFailure } from "../model/failure.ts";
import { tokensOf } from "../model/shrink.ts";
import type { Snapshot } from "../page/snapshot.ts";
import { layOut } from "../prompt/layout.ts";
import type { Draft } from "../trace/draft.ts";
import { UserError } from "../trace/errors.ts";
import type { EndEvent } from "../trace/events.ts";
import type { Input, Tool } from "../trace/message.ts";
import { counted } from "../trace/text.ts";
import { type Actor, carryOut, intentionOf, worldOf } from "./act.ts";
import { NO_MEMORY, remember } from "./memory.ts";
import { type Decision, decisionsOf, unusable } from "./tools.ts";

export type Ending = Pick<EndEvent, "status" | "answer" | "reason">;

export type Agent = Actor & {
  task: string;
  system: string;
  tools: Tool[];
  pruner: { name: string; prune(snapshot: Snapshot): string };
  /** Whether the model is told what its last action changed. */
  signal: boolean;
  vision: boolean;
  limits: Limits;
  /** The model call. It may end the run instead, as a fork does when the page has left the recording. */
  ask(input: Input, turn: number, page: Snapshot): Promise<Call | Ending>;
  record(draft: Draft): void;
};

const MOST_UNUSABLE = 5;

export async function runLoop(agent: Agent): Promise<Ending> {
  const { task, system, tools, session, pruner, abort, record } = agent;
  let memory = NO_MEMORY;
  let spent: Spent = { turns: 0, tokens: 0 };
  let unusableInARow = 0;

  for (let turn = 1; ; turn++) {
    abort.throwIfAborted();
    const limit = limitReached(spent, agent.limits);
    if (limit) return { status: "limit", reason: limit };

    // Look.
    const page = await session.snapshot();
    const screenshot = await session.screenshot();
    const view = pruner.prune(page);
    const isShown = agent.vision || memory.wantsScreenshot;
    const input = layOut(system, tools, { task, ...memory, view, screenshot: isShown ? screenshot : undefined });

    // Ask.
    const timestamp = new Date().toISOString();
    const call = await agent.ask(input, turn, page);
    if ("status" in call) return call;
    const failure = explainFailure(call);
    const decisions = call.reply ? decisionsOf(call.reply) : [unusable(`That was no valid call: ${failure?.message}`)];
    const intentions = decisions.map((decision, at) => intentionOf(decision, call.reply?.toolCalls[at], page, view));
    spent = spend(spent, call, input);

    // Record, before anything is done about it.
    const reply = call.reply && { ...call.reply, toolCalls: intentions.flatMap((each) => each.call ?? []) };
    record({ type: "turn", timestamp, ...call, reply, world: worldOf(page, screenshot, pruner.name), input });
    abort.throwIfAborted();
    if (failure?.type === "setup") throw new UserError(failure.message, failure.cure);
    if (failure?.type === "outage") return failed(failure.message, failure.cure);
    const [first] = decisions;
    if (first?.type === "done") return endingOf(first);

    // Act.
    const { results, effect, warning, stuck } = await carryOut(intentions, page, agent);
    record({
      type: "outcome",
      timestamp: new Date().toISOString(),
      // What a lone call did is the turn's own effect.
      results: results.length > 1 ? results : results.map(({ effect: _, ...result }) => result),
      effect,
      warning,
    });
    if (stuck) return { status: "stuck", reason: stuck };
    unusableInARow = first?.type === "unusable" ? unusableInARow + 1 : 0;
    if (unusableInARow === MOST_UNUSABLE)
      return failed(`No usable call in ${MOST_UNUSABLE} turns running.`, results[0]?.text);

    memory = remember(memory, { turn, intentions, results, effect, warning }, agent.signal);
  }
}

function failed(...sentences: (string | undefined)[]): Ending {
  return { status: "failed", reason: sentences.join(" ").trim() };
}

function endingOf({ answer, success }: Extract<Decision, { type: "done" }>): Ending {
  return success === false ? { status: "failed", answer, reason: "The model gave up." } : { status: "done", answer };
}

type Limits = { maxTurns: number; maxTokens?: number };

type Spent = { turns: number; tokens: number };

/** A turn that a fork redid from its recording made no attempt, and costs nothing. */
function spend(spent: Spent, { usage, attempts }: Call, input: Input): Spent {
  if (attempts.length === 0) return spent;
  const sent = usage?.input ?? tokensOf(input);
  return { turns: spent.turns + 1, tokens: spent.tokens + sent + (usage?.output ?? 0) };
}

/** Why no more model calls may be made, if that is so. */
function limitReached(
  { turns, tokens }: Spent,
  { maxTurns, maxTokens = Number.POSITIVE_INFINITY }: Limits,
): string | undefined {
  if (turns >= maxTurns) return `Reached the limit of ${counted(maxTurns, "turn")} (--max-turns).`;
  return tokens >= maxTokens ? `Reached the limit of ${counted(maxTokens, "token")} (--max-tokens).` : undefined;
}
