/** Reads a run's events once, and says where its tokens and money went. */
import { previousOf, type RunEvent, type TraceEvent, type TurnEvent } from "../../trace/events.ts";
import { describeCall, estimateTokens, type Reply, type Usage } from "../../trace/message.ts";
import { createContextReader } from "../inputs/contexts.ts";
import { createRecent } from "../recent.ts";
import { type CachedCall, cacheBreakAt } from "./cache.ts";
import { createParts, REASONING, REPLIES, UNLOGGED } from "./parts.ts";
import { type PricedCall, type Prices, priceOf, surchargeOn, tokensOf } from "./prices.ts";
import { addTokens, type CacheBreak, type CostProfile, type GrowthPoint, NO_TOKENS } from "./profile.ts";

/** A call as it is charged for: with its reported counts, and estimates where it has none. */
export type Charge = PricedCall & { turn: number; usage: Usage; estimated: boolean };

/** What a turn hands on to the one that continues it. */
type Handed = { reply?: Reply; counted?: CachedCall; unlogged?: number };

const MOST_CONVERSATIONS = 128;
const MOST_POINTS = 400;

/** Undefined for a call that failed and reports no counts. `sent` is the estimated size of its input. */
export function chargeOf(event: TurnEvent, run: RunEvent | undefined, sent: number): Charge | undefined {
  const { turn, timestamp, provider, reply, usage = {} } = event;
  if (!reply && usage.input === undefined) return undefined;
  const written = reply && [reply.text, reply.reasoning, ...reply.toolCalls.map(describeCall)].join("");
  const { input = sent, output = estimateTokens(written ?? "") } = usage;
  const estimated = usage.input === undefined || (reply !== undefined && usage.output === undefined);
  const model = event.modelVersion ?? event.model ?? run?.model;
  return { turn, timestamp, provider, model, usage: { ...usage, input, output }, estimated };
}

export function profileCost(events: Iterable<TraceEvent>, prices?: Prices): CostProfile {
  const readContext = createContextReader();
  const parts = createParts();
  const handed = createRecent<number, Handed>(MOST_CONVERSATIONS);
  const [offered, called] = [new Set<string>(), new Set<string>()];
  const charges: Charge[] = [];
  const cacheBreaks: CacheBreak[] = [];
  let run: RunEvent | undefined;
  let turns = 0;

  function addTurn(event: TurnEvent): void {
    const { turn, reply, usage } = event;
    const context = readContext(turn, event.input);
    const charge = chargeOf(event, run, context.tokens);
    const { reply: asked, counted, unlogged: unloggedBefore } = handed.get(previousOf(event) ?? 0) ?? {};
    const input = charge?.usage.input ?? 0;
    const isWhole = run?.fidelity === "exact" || (context.system && (context.tools || run?.fidelity !== "partial"));
    let unlogged = unloggedBefore;
    parts.addInput(turn, context, asked, (size) => {
      // What the log leaves out is taken to be what the first count has over its input, and to stay that size.
      if (usage?.input !== undefined && !isWhole) unlogged = Math.min(unlogged ?? Math.max(input - size, 0), input);
      const missing = size === 0 ? input : usage?.input === undefined ? 0 : (unlogged ?? 0);
      parts.add(UNLOGGED, missing);
      return size > 0 ? (input - missing) / size : 0;
    });
    for (const { name } of event.input.tools ?? []) offered.add(name);
    for (const { toolCalls = [] } of [
      reply ?? {},
      ...context.seams().map(({ message }) => message),
    ] as Partial<Reply>[])
      for (const { name } of toolCalls) called.add(name);

    const now = usage?.input && charge ? { ...charge, context } : undefined;
    const found = counted && now && run?.source !== "replay" ? cacheBreakAt(counted, now) : undefined;
    if (found && now) cacheBreaks.push({ ...found, dollars: surchargeOn(now, found.tokens, prices) });
    handed.set(turn, { reply, counted: now ?? counted, unlogged });
    turns++;
    if (!charge) return;
    const { output = 0, reasoning = estimateTokens(reply?.reasoning ?? "") } = charge.usage;
    parts.add(REASONING, Math.min(reasoning, output));
    parts.add(REPLIES, output - Math.min(reasoning, output));
    charges.push(charge);
  }

  for (const event of events) {
    if (event.type === "run") run = event;
    else if (event.type === "turn") addTurn(event);
  }

  const { parts: split, largest } = parts.finish();
  const sizeOf = (name: string) => split.find(({ kind, tool }) => kind === "schema" && tool === name)?.tokens ?? 0;
  const names = [...new Set(charges.map(({ model }) => model))];
  const models = names.map((model) => {
    const own = charges.filter((charge) => charge.model === model);
    const { tokens, dollars } = billOf(own, prices);
    return { model: model ?? "an unnamed model", turns: own.length, tokens, dollars };
  });
  return {
    turns,
    ...billOf(charges, prices),
    models,
    parts: split,
    largest,
    unusedTools: [...offered].filter((name) => !called.has(name)).sort((a, b) => sizeOf(b) - sizeOf(a)),
    cacheBreaks,
    growth: growthOf(charges, new Set(cacheBreaks.map(({ turn }) => turn))),
  };
}

export function billOf(charges: Charge[], prices?: Prices): Pick<CostProfile, "tokens" | "estimated" | "dollars"> {
  const each = charges.map((charge) => priceOf(charge, prices));
  const isPriced = each.length > 0 && each.every((price) => price !== undefined);
  return {
    tokens: charges.map(({ usage }) => tokensOf(usage)).reduce(addTokens, NO_TOKENS),
    estimated: charges.some(({ estimated }) => estimated),
    dollars: isPriced ? each.reduce((sum, price) => sum + price, 0) : undefined,
  };
}

function growthOf(charges: Charge[], broken: Set<number>): GrowthPoint[] {
  const size = Math.ceil(charges.length / MOST_POINTS);
  const points: GrowthPoint[] = [];
  for (const [at, { turn, usage }] of charges.entries()) {
    const { input = 0, cached: cacheRead = 0 } = usage;
    const index = Math.floor(at / size);
    const point = points[index] ?? { firstTurn: turn, lastTurn: turn, input, cacheRead };
    const isBreak = point.isBreak || broken.has(turn) || undefined;
    points[index] = { ...point, ...(input > point.input && { input, cacheRead }), lastTurn: turn, isBreak };
  }
  return points;
}
