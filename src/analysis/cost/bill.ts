/** What a run is charged for: its calls with their reported counts, and estimates where they have none. */
import type { RunEvent, TurnEvent } from "../../trace/events.ts";
import { describeCall, estimateTokens, type Usage } from "../../trace/message.ts";
import { type PricedCall, type Prices, priceOf, tokensOf } from "./prices.ts";
import { addTokens, type CostProfile, NO_TOKENS } from "./profile.ts";

/** `isAside`: the log bills it and holds no turn for it, as with a sub-agent's call. `turn` is then the one before. */
export type Charge = PricedCall & {
  turn: number;
  usage: Usage;
  responseId?: string;
  estimated: boolean;
  isAside?: boolean;
};

/** Undefined for a call that failed and reports no counts. `sent` is the estimated size of its input. */
export function chargeOf(event: TurnEvent, run: RunEvent | undefined, sent: number): Charge | undefined {
  const { turn, timestamp, provider, responseId, reply, usage = {} } = event;
  if (!reply && usage.input === undefined) return undefined;
  const written = () => (reply ? [reply.text, reply.reasoning, ...reply.toolCalls.map(describeCall)].join("") : "");
  const { input = sent, output = estimateTokens(written()) } = usage;
  const estimated = usage.input === undefined || (reply !== undefined && usage.output === undefined);
  const model = event.modelVersion ?? event.model ?? run?.model;
  return { turn, timestamp, provider, model, responseId, usage: { ...usage, input, output }, estimated };
}

export function asidesOf({ turn, provider, model, alsoBilled = [] }: TurnEvent): Charge[] {
  return alsoBilled.map((call) => ({ turn, provider, model, ...call, estimated: false, isAside: true }));
}

/** Totals that a log states for the whole run win. They are shared out by size, as a price depends on each call's own. */
export function reconciled(charges: Charge[], stated: Usage | undefined): Charge[] {
  if (!stated) return charges;
  const sumOf = (field: keyof Usage) => charges.reduce((sum, { usage }) => sum + (usage[field] ?? 0), 0);
  const totals = (Object.entries(stated) as [keyof Usage, number | undefined][]).flatMap(([field, total]) => {
    const by = [field, "input" as const].find((each) => sumOf(each) > 0);
    return total === undefined ? [] : { field, total, by, sum: by ? sumOf(by) : charges.length };
  });
  const isCounted = stated.input !== undefined && stated.output !== undefined;
  return charges.map(({ usage, estimated, ...charge }) => {
    const shares = totals.map(({ field, total, by, sum }) => [field, (total * (by ? (usage[by] ?? 0) : 1)) / sum]);
    return { ...charge, usage: { ...usage, ...Object.fromEntries(shares) }, estimated: estimated && !isCounted };
  });
}

export function billOf(charges: Charge[], prices?: Prices): Pick<CostProfile, "tokens" | "estimated" | "dollars"> {
  const each = charges.map((charge) => priceOf(charge, prices));
  const isPriced = each.length > 0 && each.every((price) => price !== undefined);
  const { input, output, cacheRead, cacheWrite } = charges
    .map(({ usage }) => tokensOf(usage))
    .reduce(addTokens, NO_TOKENS);
  const { round } = Math;
  return {
    tokens: { input: round(input), output: round(output), cacheRead: round(cacheRead), cacheWrite: round(cacheWrite) },
    estimated: charges.some(({ estimated }) => estimated),
    dollars: isPriced ? each.reduce((sum, price) => sum + price, 0) : undefined,
  };
}
