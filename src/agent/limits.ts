import type { Call } from "../model/chain.ts";
import { tokensOf } from "../model/shrink.ts";
import type { Input } from "../trace/message.ts";
import { counted } from "../trace/text.ts";

export type Limits = { maxTurns: number; maxTokens?: number };

export type Spent = { turns: number; tokens: number };

/** A turn that a fork redid from its recording made no attempt, and costs nothing. */
export function spend(spent: Spent, { usage, attempts }: Call, input: Input): Spent {
  if (attempts.length === 0) return spent;
  const sent = usage?.input ?? tokensOf(input);
  return { turns: spent.turns + 1, tokens: spent.tokens + sent + (usage?.output ?? 0) };
}

/** Why no more model calls may be made, if that is so. */
export function limitReached(
  { turns, tokens }: Spent,
  { maxTurns, maxTokens = Number.POSITIVE_INFINITY }: Limits,
): string | undefined {
  if (turns >= maxTurns) return `Reached the limit of ${counted(maxTurns, "turn")} (--max-turns).`;
  return tokens >= maxTokens ? `Reached the limit of ${counted(maxTokens, "token")} (--max-tokens).` : undefined;
}
