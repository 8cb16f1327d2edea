/** The list of turns. It reads only the turns that it draws. */
import type { Finding } from "../../analysis/report.ts";
import type { Run } from "../../runs/run.ts";
import { counted } from "../../trace/text.ts";
import type { RunView } from "../state/state.ts";
import { accent, bad, faint, fit, type Line, line, selected, spread, strong } from "../text/cells.ts";
import { markLabel } from "./marks.ts";

/** One turn, or a folded stretch of a loop. */
type Item = { first: number; last: number; loop?: Finding };

const OPENING_TURNS = 3;
const FEWEST_FOLDED = 3;
const ROOMY_WIDTH = 36;

/** A folded loop shows its opening, its last turn, and the turns around the selected and the marked one. */
function itemAt(turn: number, loops: Finding[], pinned: number[], isFolded: boolean): Item {
  const loop = loops.find(({ firstTurn, lastTurn }) => firstTurn <= turn && turn <= lastTurn);
  const single = { first: turn, last: turn, loop };
  if (!loop || !isFolded) return single;
  const first = Math.max(loop.firstTurn + OPENING_TURNS, ...pinned.filter((pin) => pin <= turn).map((pin) => pin + 2));
  const last = Math.min(loop.lastTurn - 1, ...pinned.filter((pin) => pin >= turn).map((pin) => pin - 2));
  return first <= turn && turn <= last && last - first + 1 >= FEWEST_FOLDED ? { first, last, loop } : single;
}

/** Keeps the selected turn as near the middle as the ends of the run allow. */
function visibleItems({ run, turn, marked }: RunView, isFolded: boolean, height: number): Item[] {
  const loops = run.findings().filter(({ kind }) => kind === "loop" || kind === "wait");
  const at = (number: number) => itemAt(number, loops, [turn, marked ?? turn], isFolded);
  const items = [at(turn)];
  let [above, below] = [turn - 1, turn + 1];
  while (items.length < height && (above >= 1 || below <= run.turnCount)) {
    if (below <= run.turnCount && (above < 1 || items.length % 2 === 1)) {
      const item = at(below);
      items.push(item);
      below = item.last + 1;
    } else {
      const item = at(above);
      items.unshift(item);
      above = item.first - 1;
    }
  }
  return items;
}

function bracket({ first, loop }: Item): Line {
  if (!loop) return line("  ");
  const sign = first === loop.firstTurn ? "┌ " : first === loop.lastTurn ? "└ " : "│ ";
  return [loop.kind === "loop" ? bad(sign) : faint(sign)];
}

function foldedRow(item: Item, digits: number): Line {
  const count = item.last - item.first + 1;
  return line(
    " ".repeat(digits + 3),
    ...bracket(item),
    faint(`… ${counted(count, "more", "more")} in this ${item.loop?.kind}`),
  );
}

function turnRow(view: RunView, item: Item, digits: number, width: number): Line {
  const { action = "(unreadable)", mark = "none" } = view.run.row(item.first) ?? {};
  // The count of a reply's further actions stays in sight when the first is cut short.
  const [, first = action, more = ""] = /^(.*)( \(\+\d+\))$/s.exec(action) ?? [];
  const isSelected = item.first === view.turn;
  const number = String(item.first).padStart(digits);
  const cursor = isSelected ? "▸" : item.first === view.marked ? "*" : " ";
  const start = line(accent(`${cursor} `), isSelected ? strong(number) : faint(number), " ", ...bracket(item));
  const row = spread(
    [...start, ...line(isSelected ? strong(first) : first)],
    line(faint(more), " ", markLabel(mark, width < ROOMY_WIDTH)),
    width,
  );
  return isSelected && view.focus === "timeline" ? selected(row) : row;
}

function emptyNote({ status }: Run): Line {
  return line(faint(status === "running" ? "  Waiting for the first turn…" : "  No turns."));
}

export function timeline(view: RunView, isFolded: boolean, width: number, height: number): Line[] {
  if (view.run.turnCount === 0) return [emptyNote(view.run)];
  const digits = Math.max(String(view.run.turnCount).length, 2);
  return visibleItems(view, isFolded, height).map((item) =>
    item.first === item.last ? turnRow(view, item, digits, width) : fit(foldedRow(item, digits), width),
  );
}
