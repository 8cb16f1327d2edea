/** Chooses the lines that fit. A line is kept whole, with the lines that enclose it, or left out. */
import { counted } from "../trace/text.ts";
import { formatLine, type Line } from "./lines.ts";
import { isControl, isMessage } from "./roles.ts";
import type { Box, PageElement, Snapshot } from "./snapshot.ts";
import { elementsOf, overlaps } from "./tree.ts";

type Row = {
  line: Line;
  index: number;
  depth: number;
  parent?: Row;
  window: Box;
  isUrgent: boolean;
  notedAgo?: number;
  cost?: number;
};

const FOOTER_TOKENS = 45;
const GAP_TOKENS = 5;

/** A little above what the tokenizers of current models count. */
export function tokensAtMost(text: string): number {
  const pieces = text.match(/[A-Z]?[a-z]{1,7}|[A-Z]{1,3}|\d{1,3}|[!-/:-@[-`{-~]{1,2}|\n *|\S/gu)?.length ?? 0;
  return Math.max(pieces, Math.ceil(text.length / 4));
}

/** The whole page if it fits; otherwise what is on screen, the state and outline of the rest, and what is missing. */
export function fit(lines: Line[], snapshot: Snapshot, budget: number): string[] {
  const { viewport } = snapshot;
  const screen: Box = [0, 0, viewport.width, viewport.height];
  const rows = flatten(lines, screen, messagesIn(snapshot));
  if (fitsWhole(rows, budget)) return rows.map(print);

  const kept = new Set<Row>();
  const isKept = (row: Row | undefined) => row === undefined || kept.has(row);
  const room = budget - FOOTER_TOKENS - GAP_TOKENS;
  let spent = 0;

  function keep(isWanted: (row: Row) => boolean, share = 1, candidates = rows): void {
    const limit = Math.min(room, spent + room * share);
    for (const row of candidates) {
      if (limit - spent < GAP_TOKENS) return;
      if (kept.has(row) || !isWanted(row)) continue;
      const needed = withEnclosing(row).filter((each) => !kept.has(each));
      const gaps = needed.filter(({ index, parent }) => rows[index - 1] !== parent && !isKept(rows[index - 1])).length;
      const cost = needed.reduce((sum, each) => sum + costOf(each), gaps * GAP_TOKENS);
      if (spent + cost > limit) continue;
      spent += cost;
      for (const each of needed) kept.add(each);
    }
  }

  const isOnScreen = ({ line, window }: Row) => overlaps(line.box, window) && overlaps(line.box, screen);
  const hasModal = rows.some(({ line }) => line.hints.covered);
  const isInFront = ({ line }: Row) => hasModal && !line.element.isBehindModal;
  const distance = ({ line }: Row) => Math.abs(line.box[1] - viewport.height / 2);
  const nearestFirst = rows.toSorted((a, b) => distance(a) - distance(b));
  const latestFirst = nearestFirst
    .filter((row) => row.notedAgo !== undefined)
    .sort((a, b) => (a.notedAgo ?? 0) - (b.notedAgo ?? 0));
  keep((row) => row.isUrgent, 0.3, latestFirst);
  keep((row) => row.line.notedAgo !== undefined, 0.4, latestFirst);
  keep((row) => row.isUrgent, 0.5, nearestFirst);
  keep((row) => row.notedAgo === 0, 0.2, latestFirst);
  keep((row) => isOnScreen(row) && isInFront(row), 0.5);
  keep((row) => isOnScreen(row) && Object.keys(row.line.state).length > 0, 0.5);
  keep((row) => hasStateSet(row.line), 0.25, nearestFirst);
  keep((row) => isOnScreen(row) && !isExtra(row.line), 0.7);
  keep((row) => isOnScreen(row) && isControl(row.line.element), 0.15);
  keep((row) => row.line.kind === "heading", 0.2, nearestFirst);
  keep(isOnScreen);
  keep((row) => Object.keys(row.line.state).length > 0, 1, nearestFirst);
  keep((row) => isControl(row.line.element) && row.line.kind !== "link", 0.15, nearestFirst);
  keep((row) => distance(row) < viewport.height, 1, nearestFirst);

  const leftOut = rows.filter((row) => !kept.has(row));
  return [...withGaps(rows, kept), footer(leftOut, viewport.height)];
}

function flatten(lines: Line[], screen: Box, floating: Set<PageElement>): Row[] {
  const rows: Row[] = [];
  const visit = (line: Line, parent?: Row) => {
    const isScroller = parent && ("scroll" in parent.line.state || parent.line.kind === "iframe");
    const row: Row = {
      line,
      parent,
      index: rows.length,
      depth: parent ? parent.depth + 1 : 0,
      window: isScroller ? parent.line.box : (parent?.window ?? screen),
      isUrgent: Boolean(parent?.isUrgent) || /dialog|alert/.test(line.kind) || floating.has(line.element),
      notedAgo: line.notedAgo ?? parent?.notedAgo,
    };
    rows.push(row);
    for (const child of line.children) visit(child, row);
  };
  for (const line of lines) visit(line);
  return rows;
}

const print = ({ line, depth }: Row) => "  ".repeat(depth) + formatLine(line);
const costOf = (row: Row) => (row.cost ??= tokensAtMost(`\n${print(row)}`));
const withEnclosing = (row: Row): Row[] => (row.parent ? [...withEnclosing(row.parent), row] : [row]);

function fitsWhole(rows: Row[], budget: number): boolean {
  let spent = 0;
  return rows.every((row) => {
    spent += costOf(row);
    return spent <= budget;
  });
}

/** Words that can be seen come before wordless boxes, and before what only a hover would show. */
const isExtra = ({ element, words, hints }: Line) =>
  "shown" in hints || (!words && "at" in hints && !isControl(element));

const LARGEST_MESSAGE = 30;

/** The elements of toasts and their like, which may come with no action to say so: small, and marked or floating. */
function messagesIn({ root, styles }: Snapshot): Set<PageElement> {
  const holders = elementsOf(root).filter((element) => isMessage(element, styles));
  return new Set(
    holders
      .map(elementsOf)
      .filter(({ length }) => length <= LARGEST_MESSAGE)
      .flat(),
  );
}

function hasStateSet({ state }: Line): boolean {
  return Object.values(state).some((value) => value !== "" && value !== "false");
}

function withGaps(rows: Row[], kept: Set<Row>): string[] {
  let next = 0;
  return rows
    .filter((row) => kept.has(row))
    .flatMap((row) => {
      const skipped = row.index - next;
      next = row.index + 1;
      return skipped > 0 ? [`${"  ".repeat(row.depth)}… ${skipped} more`, print(row)] : [print(row)];
    });
}

function footer(leftOut: Row[], screenHeight: number): string {
  const above = leftOut.filter(({ line }) => line.box[1] + line.box[3] <= 0).length;
  const below = leftOut.filter(({ line }) => line.box[1] >= screenHeight).length;
  const controls = leftOut.filter(({ line }) => isControl(line.element)).length;
  const total = `${counted(leftOut.length, "line")} with ${counted(controls, "control")}`;
  return `Left out: ${total}, ${above} above the screen and ${below} below. Use scroll, find or read to reach them.`;
}
