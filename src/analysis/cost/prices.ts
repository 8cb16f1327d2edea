/** What a call cost. The table is the one that ships in @pydantic/genai-prices, which is never asked to update. */
import { createRequire } from "node:module";
import type * as GenaiPrices from "@pydantic/genai-prices";
import type { TurnEvent } from "../../trace/events.ts";
import type { Usage } from "../../trace/message.ts";
import type { Tokens } from "./profile.ts";

/** Dollars for a million tokens. A cache price that is absent is the price of input. */
export type Rates = { input: number; output: number; cacheRead?: number; cacheWrite?: number; cacheWriteHour?: number };

/** A user's own rates, by the model's name in lower case. They win over the table, and over a price in the log. */
export type Prices = ReadonlyMap<string, Rates>;

export type PricedCall = Pick<TurnEvent, "provider" | "model" | "timestamp" | "usage">;

const MILLION = 1e6;
const DATED = /[-@](?:\d{8}|\d{4}-\d\d-\d\d|latest)$/;

export function tokensOf({ input = 0, output = 0, cached = 0, cacheWrite = 0 }: Usage = {}): Tokens {
  return { input: Math.max(input - cached - cacheWrite, 0), output, cacheRead: cached, cacheWrite };
}

/** Undefined when the model has no known price. */
export function priceOf(call: PricedCall, prices?: Prices): number | undefined {
  const stated = ownRates(call, prices) ? undefined : call.usage?.dollars;
  if (stated !== undefined) return stated;
  const rates = ratesOf(call, prices);
  if (!rates) return undefined;
  const { input, output, cacheRead, cacheWrite } = tokensOf(call.usage);
  const cached = cacheRead * (rates.cacheRead ?? rates.input) + cacheWrite * writeRate(rates, call.usage);
  return (input * rates.input + output * rates.output + cached) / MILLION;
}

/** How much more the call paid for `tokens` of its input than if it had read them from the cache. */
export function surchargeOn(call: PricedCall, tokens: number, prices?: Prices): number | undefined {
  const rates = ratesOf(call, prices);
  if (!rates) return undefined;
  const written = Math.min(call.usage?.cacheWrite ?? 0, tokens);
  const paid = written * writeRate(rates, call.usage) + (tokens - written) * rates.input;
  return (paid - tokens * (rates.cacheRead ?? rates.input)) / MILLION;
}

function writeRate(rates: Rates, { cacheWrite = 0, cacheWriteHour = 0 }: Usage = {}): number {
  const usual = rates.cacheWrite ?? rates.input;
  const hourShare = cacheWrite > 0 ? Math.min(cacheWriteHour / cacheWrite, 1) : 0;
  return usual * (1 - hourShare) + (rates.cacheWriteHour ?? usual) * hourShare;
}

/** A warning, if the user's prices are for none of these models. A misspelt name would leave the table's in force. */
export function describeUnusedPrices(models: (string | undefined)[], prices: Prices | undefined): string | undefined {
  if (!prices || models.some((model) => ownRates({ model }, prices))) return undefined;
  const [named] = models.filter(Boolean);
  return `Your prices were not used: ${named ? `they name no model that answered, such as ${named}` : "the logs name no model"}.`;
}

function ownRates({ model = "" }: PricedCall, prices: Prices | undefined): Rates | undefined {
  if (!prices) return undefined;
  const name = model.toLowerCase();
  const bare = name.slice(name.lastIndexOf("/") + 1);
  return prices.get(name) ?? prices.get(bare) ?? prices.get(bare.replace(DATED, ""));
}

function ratesOf(call: PricedCall, prices: Prices | undefined): Rates | undefined {
  const own = ownRates(call, prices);
  const listed = own ? undefined : listedPrice(call);
  if (!listed) return own;
  // Past a tier's start, the whole call is at that tier's price.
  const rate = (price: GenaiPrices.ModelPrice[string]) =>
    typeof price === "object"
      ? (price.tiers.findLast(({ start }) => (call.usage?.input ?? 0) > start)?.price ?? price.base)
      : price;
  const [input, output] = [rate(listed.input_mtok), rate(listed.output_mtok)];
  if (input === undefined || output === undefined) return undefined;
  const [cacheRead, cacheWrite] = [rate(listed.cache_read_mtok), rate(listed.cache_write_mtok)];
  return { input, output, cacheRead, cacheWrite, cacheWriteHour: rate(listed.cache_write_1h_mtok) };
}

const lookedUp = new Map<string, GenaiPrices.ModelPrice | undefined>();

/** A price depends on the date, and with some providers on the hour. */
function listedPrice({ model, provider, timestamp }: PricedCall): GenaiPrices.ModelPrice | undefined {
  if (!model) return undefined;
  const key = `${provider} ${model} ${timestamp?.slice(0, 13)}`;
  if (!lookedUp.has(key)) lookedUp.set(key, lookUp(model.replace(/^models\//, ""), provider, timestamp));
  return lookedUp.get(key);
}

function lookUp(model: string, provider?: string, time = ""): GenaiPrices.ModelPrice | undefined {
  // Loading the table takes longer than checking a small run, so it waits until a price is wanted.
  const { calcPrice }: typeof GenaiPrices = createRequire(import.meta.url)("@pydantic/genai-prices");
  const timestamp = Number.isNaN(Date.parse(time)) ? undefined : new Date(time);
  const find = (name: string, providerId?: string) => calcPrice({}, name, { providerId, timestamp })?.model_price;
  // Routers name a model `provider/model`. A log's own provider may only be the API that it was called through.
  const [, router, routed] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
  return (provider ? find(model, provider) : undefined) ?? find(routed ?? model, router);
}
