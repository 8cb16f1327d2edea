/** A run's cost profile, and the user's own prices. */
import * as z from "zod";
import type { Prices, Rates } from "../../analysis/cost/prices.ts";
import type { CostProfile } from "../../analysis/cost/profile.ts";
import { profileCost } from "../../analysis/cost/profiler.ts";
import { UserError } from "../../trace/errors.ts";
import type { Run } from "../run.ts";
import { KEY, type Layout, type Row, readTable } from "./user-table.ts";

/** It reads the whole run, so a front end should ask once. */
export function costOf(run: Pick<Run, "events">, prices?: Prices): CostProfile {
  return profileCost(run.events(), prices);
}

// Our own names, then those of genai-prices and LiteLLM.
const NAMES: Record<keyof Rates, string> = {
  input: "input|prompt",
  output: "output|completion",
  cacheRead: "cacheread(?:input)?|cached(?:input)?",
  cacheWrite: "cachewrite|cachecreation(?:input)?",
  cacheWriteHour: "cachewrite(?:hour|1h)",
};
const PER_MILLION = "(?:price|cost)?(?:usd)?(?:per)?(?:mtok|1?m|million)?(?:tokens)?(?:usd)?";
const PER_TOKEN = "costpertoken|tokencost";

const COLUMNS = Object.entries(NAMES).map(([rate, names]) => ({
  rate,
  pattern: new RegExp(`^(?:${names})(?:${PER_MILLION}|(${PER_TOKEN}))$`),
}));

const Price = z.number().nonnegative();

const LAYOUT: Layout = {
  what: "the prices",
  cure: 'Give dollars for a million tokens, as in {"my-model": {"input": 3, "output": 15, "cacheRead": 0.3}}, or a CSV with those columns and "model".',
  fits: (columns) => COLUMNS.slice(0, 2).every(({ pattern }) => columns.some((column) => pattern.test(column))),
};

export function readPrices(path: string): Prices {
  const prices = new Map<string, Rates>();
  for (const row of readTable(path, LAYOUT)) {
    const refuse = (problem: string) => new UserError(`In ${path}, ${row.place} ${problem}.`, LAYOUT.cure);
    const { input, output, ...cache } = ratesIn(row, refuse);
    // A note under the table, or a model that is not priced by the token.
    if (input === undefined && output === undefined) continue;
    const { model, modelname, modelid, name, id, [KEY]: key } = row.cells;
    const named = String(model ?? modelname ?? modelid ?? key ?? id ?? name ?? "").toLowerCase();
    if (named === "") throw refuse("names no model");
    if (input === undefined || output === undefined)
      throw refuse(`has no price for ${input === undefined ? "input" : "output"}`);
    const [rates, earlier] = [{ input, output, ...cache }, prices.get(named)];
    if (earlier && JSON.stringify(earlier) !== JSON.stringify(rates)) throw refuse(`gives ${named} a second price`);
    prices.set(named, rates);
  }
  return prices;
}

function ratesIn({ cells }: Row, refuse: (problem: string) => Error): Partial<Rates> {
  const given = Object.entries(cells).filter(([, value]) => !/^(?:|-|n\/a)$/i.test(String(value ?? "")));
  const rates = COLUMNS.flatMap(({ rate, pattern }) => {
    const [column, value] = given.find(([column]) => pattern.test(column)) ?? [];
    if (column === undefined) return [];
    const { data } = Price.safeParse(typeof value === "string" ? numberIn(value) : value);
    if (data === undefined) throw refuse(`has ${JSON.stringify(value)} for ${rate}, which is not a price in dollars`);
    return [[rate, pattern.exec(column)?.[1] ? data * 1e6 : data]];
  });
  return Object.fromEntries(rates);
}

/** `$3.75`, or with a decimal comma. `1,250` could be either, and is refused. */
function numberIn(text: string): number {
  const bare = text.replace(/\$|USD|\s/gi, "");
  return bare === "" || /^[1-9]\d{0,2},\d{3}$/.test(bare) ? Number.NaN : Number(bare.replace(",", "."));
}
