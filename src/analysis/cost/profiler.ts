/** Reads a run's events once, and says where its tokens and money went. */
import { previousOf, type RunEvent, type TraceEvent, type TurnEvent } from "../../trace/events.ts";
import { estimateTokens, type Reply, type Usage } from "../../trace/message.ts";
import { createContextReader } from "../inputs/contexts.ts";
import { createRecent } from "../recent.ts";
import { asidesOf, billOf, type Charge, chargeOf, reconciled } from "./bill.ts";
import { type CachedCall, cacheBreakAt } from "./cache.ts";
import { ASIDES, createParts, REASONING, REPLIES, UNLOGGED } from "./parts.ts";
import { type Prices, surchargeOn } from "./prices.ts";
import { type CacheBreak, type CostProfile, type GrowthPoint, totalOf } from "./profile.ts";

/** What a turn hands on to the one that continues it. */
type Handed = { reply?: Reply; counted?: CachedCall; unlogged?: number };

const MOST_CONVERSATIONS = 128;
const MOST_POINTS = 400;

export function profileCost(events: Iterable<TraceEvent>, prices?: Prices): CostProfile {
  const readContext = createContextReader();
  const parts = createParts();
  const handed = createRecent<number, Handed>(MOST_CONVERSATIONS);
  const [offered, called] = [new Set<string>(), new Set<string>()];
  const logged: Charge[] = [];
  const cacheBreaks: CacheBreak[] = [];
  let run: RunEvent | undefined;
  let stated: Usage | undefined;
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
    for (const said of [reply, ...context.seams().map(({ message }) => message)])
      for (const { name } of said?.toolCalls ?? []) called.add(name);

    const now = usage?.input && charge ? { ...charge, context } : undefined;
    const found = counted && now && run?.source !== "replay" ? cacheBreakAt(counted, now) : undefined;
    if (found && now) cacheBreaks.push({ ...found, dollars: surchargeOn(now, found.tokens, prices) });
    handed.set(turn, { reply, counted: now ?? counted, unlogged });
    turns++;
    logged.push(...asidesOf(event));
    if (!charge) return;
    const { output = 0, reasoning = estimateTokens(reply?.reasoning ?? "") } = charge.usage;
    parts.add(REASONING, Math.min(reasoning, output));
    parts.add(REPLIES, output - Math.min(reasoning, output));
    logged.push(charge);
  }

  for (const event of events) {
    if (event.type === "run") run = event;
    else if (event.type === "turn") addTurn(event);
    else if (event.type === "end") stated = event.usage;
  }

  const charges = reconciled(logged, stated);
  const bill = billOf(charges, prices);
  const [asides, ofTurns] = [charges.filter(({ isAside }) => isAside), charges.filter(({ isAside }) => !isAside)];
  parts.add(ASIDES, totalOf(billOf(asides).tokens));
  const { parts: split, largest } = parts.finish(totalOf(bill.tokens));
  const sizeOf = (name: string) => split.find(({ kind, tool }) => kind === "schema" && tool === name)?.tokens ?? 0;
  const names = [...new Set(charges.map(({ model }) => model))];
  const models = names.map((model) => {
    const own = charges.filter((charge) => charge.model === model);
    const { tokens, dollars } = billOf(own, prices);
    return { model: model ?? "an unnamed model", turns: own.length, tokens, dollars };
  });
  return {
    turns,
    ...bill,
    models,
    parts: split,
    largest,
    unusedTools: [...offered].filter((name) => !called.has(name)).sort((a, b) => sizeOf(b) - sizeOf(a)),
    cacheBreaks,
    growth: growthOf(ofTurns, new Set(cacheBreaks.map(({ turn }) => turn))),
  };
}

function growthOf(charges: Charge[], broken: Set<number>): GrowthPoint[] {
  const size = Math.ceil(charges.length / MOST_POINTS);
  const points: GrowthPoint[] = [];
  for (const [at, { turn, usage }] of charges.entries()) {
    const [input, cacheRead] = [Math.round(usage.input ?? 0), Math.round(usage.cached ?? 0)];
    const index = Math.floor(at / size);
    const point = points[index] ?? { firstTurn: turn, lastTurn: turn, input, cacheRead };
    const isBreak = point.isBreak || broken.has(turn) || undefined;
    points[index] = { ...point, ...(input > point.input && { input, cacheRead }), lastTurn: turn, isBreak };
  }
  return points;
}
