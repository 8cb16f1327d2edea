/** The Cost tab: where the whole run's tokens went, how its input grew, and where the prompt cache broke. */
import { type CostProfile, type GrowthPoint, totalOf } from "../../analysis/cost/profile.ts";
import {
  BREAK_CAUSES,
  describeBreaks,
  describeCost,
  describeItem,
  describeSpend,
  describeUnusedTools,
  percent,
} from "../../analysis/cost/wording.ts";
import { compact, counted } from "../../trace/text.ts";
import { accent, faint, fit, line, type Span, spread, strong, textWidth, warn } from "../text/cells.ts";
import { type Rows, wrap } from "../text/flow.ts";
import { cellsOf, holds } from "../views/map.ts";
import { heading, type Tab, type TabProps, TEXT_HINTS } from "./parts.ts";

const WIDEST = 110;
const MOST_PARTS = 10;
const FIGURES_AND_SHORTEST_BAR = 17;

function* shares({ parts, tokens }: CostProfile, width: number): Rows {
  const others = parts.slice(MOST_PARTS);
  const rest = { name: counted(others.length, "other"), tokens: others.reduce((sum, part) => sum + part.tokens, 0) };
  const shown = others.length > 1 ? [...parts.slice(0, MOST_PARTS), rest] : parts;
  const nameWidth = Math.min(Math.max(...shown.map(({ name }) => textWidth(name))), width - FIGURES_AND_SHORTEST_BAR);
  const most = Math.max(1, ...shown.map((part) => part.tokens));
  yield heading([accent("where they went"), faint(" estimated")], width);
  for (const part of shown) {
    const figures = `${compact(Math.round(part.tokens)).padStart(6)}${percent(part.tokens / (totalOf(tokens) || 1)).padStart(5)} `;
    const cells = Math.max(Math.min(width - nameWidth - figures.length, 40), 0);
    yield [
      ...fit(line(part.name), nameWidth),
      ...line(figures, accent("▇".repeat(Math.round((part.tokens / most) * cells)))),
    ];
  }
}

const CHART_HEIGHT = 4;
const EIGHTHS = " ▁▂▃▄▅▆▇█";
const AXIS_WIDTH = 6;

function* chart(growth: GrowthPoint[], turn: number, width: number): Rows {
  const room = width - AXIS_WIDTH;
  const columns = cellsOf(growth, room);
  const each = Math.min(Math.floor(room / columns.length), 3);
  const peak = Math.max(1, ...growth.map(({ input }) => input));
  const isBreak = (points: GrowthPoint[]) => points.some((point) => point.isBreak);
  function bar(points: GrowthPoint[], level: number): Span {
    const height = (Math.max(...points.map(({ input }) => input)) / peak) * CHART_HEIGHT - level;
    const text = EIGHTHS.charAt(Math.round(Math.min(Math.max(height, 0), 1) * 8)).repeat(each);
    return { text, tone: holds(points, turn) ? "accent" : isBreak(points) ? "warn" : "faint" };
  }
  const sign = (points: GrowthPoint[]) =>
    holds(points, turn) ? accent("^".padEnd(each)) : warn((isBreak(points) ? "!" : "").padEnd(each));

  yield heading(
    [accent("input by turn"), faint(" ^ this one"), faint(isBreak(growth) ? "  ! cache break" : "")],
    width,
  );
  for (let level = CHART_HEIGHT - 1; level >= 0; level--) {
    const label = level === CHART_HEIGHT - 1 ? compact(peak) : level === 0 ? "0" : "";
    yield line(faint(`${label} `.padStart(AXIS_WIDTH)), ...columns.map((points) => bar(points, level)));
  }
  yield line(" ".repeat(AXIS_WIDTH), ...columns.map(sign));
}

function* breaks({ cacheBreaks }: CostProfile, width: number): Rows {
  yield heading(warn(describeBreaks(cacheBreaks)), width);
  for (const { turn, tokens, dollars, summary } of cacheBreaks)
    yield* wrap([strong(`turn ${turn}`), faint(`  ${describeSpend(tokens, dollars)}  `), summary], width, [warn("! ")]);
  for (const cause of new Set(cacheBreaks.map(({ cause }) => cause)))
    yield* wrap(faint(BREAK_CAUSES[cause].advice), width, [faint("→ ")]);
}

function* largest(profile: CostProfile, width: number): Rows {
  yield heading([accent("largest items"), faint(" size × times sent")], width);
  for (const item of profile.largest) {
    const name = line(
      `${compact(Math.round(item.tokens)).padStart(5)}  `,
      item.part,
      faint(`  turn ${item.turn}  ${item.text}`),
    );
    yield spread(name, line(faint(` ${describeItem(item)}`)), width);
  }
}

function* rows({ cost: profile, turn, width: room }: TabProps): Rows {
  if (!profile) return yield line(faint("Counting…"));
  const width = Math.min(room, WIDEST);
  const [totals = "", ...details] = describeCost(profile);
  const unused = describeUnusedTools(profile);
  const breakHere = profile.cacheBreaks.find((each) => each.turn === turn);
  yield* wrap(strong(totals), width);
  if (breakHere) yield* wrap(breakHere.summary, width, [warn("! ")]);
  for (const detail of details) yield* wrap(faint(detail), width);
  if (profile.parts.length > 0) yield* shares(profile, width);
  if (profile.growth.length > 1) yield* chart(profile.growth, turn, width);
  if (profile.cacheBreaks.length > 0) yield* breaks(profile, width);
  if (profile.largest.length > 0) yield* largest(profile, width);
  if (!unused) return;
  yield heading(accent("unused tools"), width);
  yield* wrap([`${unused}: `, faint(profile.unusedTools.join(", "))], width);
}

export const costTab: Tab = {
  about: "Where the whole run's tokens and money went, how its input grew, and each cache break",
  hints: TEXT_HINTS,
  rows,
};
