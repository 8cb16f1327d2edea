/** The whole run on one line: what came of each turn, then how the context grew. */
import type { TurnMark } from "../../analysis/report.ts";
import type { RunMap } from "../../runs/run.ts";
import { compact } from "../../trace/text.ts";
import { faint, type Line, line, type Span } from "../text/cells.ts";
import { MARKS } from "./marks.ts";

const BARS = "▁▂▃▄▅▆▇█";
const WORST_FIRST: TurnMark[] = ["blind", "error", "refused", "unchanged", "identical", "changed", "none"];

/** The slices shared evenly among at most `count` cells. */
export function cellsOf<Slice>(map: Slice[], count: number): Slice[][] {
  const cells = Math.min(Math.max(count, 1), map.length);
  const edge = (at: number) => Math.floor((at * map.length) / cells);
  return Array.from({ length: cells }, (_, at) => map.slice(edge(at), edge(at + 1)));
}

export function holds(cell: { firstTurn: number; lastTurn: number }[], turn: number): boolean {
  return cell.some(({ firstTurn, lastTurn }) => firstTurn <= turn && turn <= lastTurn);
}

const largest = (map: RunMap) => Math.max(...map.map(({ contextTokens }) => contextTokens));

export function mapLine(map: RunMap, turn: number, width: number): Line {
  if (map.length === 0) return [];
  const peak = largest(map);
  const [first = 0, last = 0] = [map[0]?.contextTokens, map.at(-1)?.contextTokens];
  // A peak well above both ends is a context that was compacted on the way.
  const sizes = peak > 1.05 * Math.max(first, last) ? [first, peak, last] : [first, last];
  const growth = ` ${sizes.map(compact).join(" → ")} tokens`;
  const room = width - "run ".length - "   context ".length - growth.length;

  const marks = cellsOf(map, Math.floor(room * 0.7)).map((cell): Span => {
    const { sign, tone } = MARKS[WORST_FIRST.find((worst) => cell.some(({ mark }) => mark === worst)) ?? "none"];
    return holds(cell, turn) ? { text: sign, tone: "accent", isMarked: true } : { text: sign, tone };
  });
  const bars = cellsOf(map, room - marks.length).map((cell): Span => {
    const level = Math.round((largest(cell) / (peak || 1)) * (BARS.length - 2));
    return { text: BARS.charAt(level), tone: holds(cell, turn) ? "accent" : "faint" };
  });
  return line(faint("run "), ...marks, faint("   context "), ...bars, faint(growth));
}
