import { describeUnusedPrices } from "../../analysis/cost/prices.ts";
import { type CostProfile, type GrowthPoint, totalOf } from "../../analysis/cost/profile.ts";
import * as words from "../../analysis/cost/wording.ts";
import { costOf, readPrices } from "../../runs/scan/cost.ts";
import { compact, counted } from "../../trace/text.ts";
import type { RunFlags } from "../arguments.ts";
import { openRun } from "../open.ts";
import { note, print, printJson, printTable, styled } from "../output.ts";
import { refuseFolderOfRuns } from "./folder.ts";

const MOST = { parts: 10, items: 5, breaks: 8, tools: 12 };
const BAR_CELLS = 20;
const CHART = { columns: 64, rows: 5 };
const EIGHTHS = " ▁▂▃▄▅▆▇█";

export async function cost(ref: string, flags: RunFlags & { prices?: string }): Promise<void> {
  const prices = flags.prices ? readPrices(flags.prices) : undefined;
  await refuseFolderOfRuns(ref, flags);
  const run = await openRun(ref, flags);
  const profile = costOf(run, prices);
  const unused = describeUnusedPrices(
    profile.models.map(({ model }) => model),
    prices,
  );
  if (unused) note(styled("yellow", unused));
  if (flags.json) return printJson({ run: run.id, ...profile });

  const [totals, ...details] = words.describeCost(profile);
  print(styled("bold", run.id), `  ${totals}`);
  for (const line of details) print(styled("dim", line));
  await printParts(profile);
  printGrowth(profile.growth);
  printBreaks(profile);
}

async function printParts(profile: CostProfile): Promise<void> {
  const { parts, largest, models, unusedTools } = profile;
  const total = totalOf(profile.tokens);
  if (total === 0) return;
  if (models.length > 1)
    await printTable(
      models.map((each) => [
        `  ${each.model}`,
        counted(each.turns, "turn"),
        words.describeSpend(totalOf(each.tokens), each.dollars),
      ]),
    );

  const others = parts.slice(MOST.parts);
  const rest = {
    name: counted(others.length, "smaller part"),
    tokens: others.reduce((sum, { tokens }) => sum + tokens, 0),
  };
  print(
    styled("bold", "\nWhere the tokens went"),
    styled("dim", "  an estimate; each piece counts every time it was sent"),
  );
  await printTable(
    [...parts.slice(0, MOST.parts), ...(others.length > 0 ? [rest] : [])].map(({ name, tokens }) => [
      `  ${name}`,
      compact(tokens).padStart(5),
      words.percent(tokens / total).padStart(4),
      styled("cyan", "█".repeat(Math.round((tokens / total) * BAR_CELLS))),
    ]),
  );

  print(styled("bold", "\nLargest items"), styled("dim", "  size × times sent"));
  await printTable(
    largest
      .slice(0, MOST.items)
      .map((item) => [
        `  ${compact(item.tokens).padStart(5)}`,
        words.describeItem(item),
        `turn ${item.turn}`,
        `${item.part}: ${item.text}`,
      ]),
  );

  const unused = words.describeUnusedTools(profile);
  const names = unusedTools.slice(0, MOST.tools).join(", ") + (unusedTools.length > MOST.tools ? ", …" : "");
  if (unused) print(styled("bold", `\n${unused}`), `\n  ${names}`);
}

function printGrowth(growth: GrowthPoint[]): void {
  if (growth.length < 2) return;
  const size = Math.ceil(growth.length / CHART.columns);
  const width = Math.min(Math.floor(CHART.columns / Math.ceil(growth.length / size)), 3);
  const columns = Array.from({ length: Math.ceil(growth.length / size) }, (_, at) =>
    growth.slice(at * size, (at + 1) * size),
  );
  const heights = columns.map((points) => Math.max(...points.map(({ input }) => input)));
  const top = Math.max(...heights, 1);
  print(styled("bold", "\nInput tokens by turn"));
  for (let row = CHART.rows - 1; row >= 0; row--) {
    const eighths = (height: number) => Math.max(0, Math.min(Math.ceil(((height / top) * CHART.rows - row) * 8), 8));
    const bars = heights.map((height) => EIGHTHS.charAt(eighths(height)).repeat(width)).join("");
    print(
      styled("dim", `${(row === CHART.rows - 1 ? compact(top) : "").padStart(7)} `),
      styled("cyan", bars.trimEnd()),
    );
  }
  const marks = columns.map((points) => (points.some(({ isBreak }) => isBreak) ? "^" : "").padEnd(width)).join("");
  if (marks.trim()) print(styled("yellow", `${"break".padStart(7)} ${marks.trimEnd()}`));
  const [first, last] = [String(growth[0]?.firstTurn), String(growth.at(-1)?.lastTurn)];
  print(styled("dim", `${"turn".padStart(7)} ${first} ${last.padStart(marks.length - first.length - 1)}`));
}

function printBreaks({ cacheBreaks }: CostProfile): void {
  if (cacheBreaks.length === 0) return;
  print(
    styled("yellow", `\n${words.describeBreaks(cacheBreaks)}`),
    styled("dim", "  over reading them from the cache"),
  );
  const largest = new Set(cacheBreaks.toSorted((a, b) => b.tokens - a.tokens).slice(0, MOST.breaks));
  for (const { turn, tokens, dollars, summary } of cacheBreaks.filter((each) => largest.has(each)))
    print(styled("bold", `  turn ${turn}`), `  ${words.describeSpend(tokens, dollars)}. ${summary}`);
  if (cacheBreaks.length > largest.size)
    print(styled("dim", `  and ${cacheBreaks.length - largest.size} more in --json`));
  for (const cause of new Set(cacheBreaks.map((each) => each.cause)))
    print(styled("cyan", "  Try: "), words.BREAK_CAUSES[cause].advice);
}
