/** A table with a cursor. It reads and draws only the items in view. */
import type { ReactNode } from "react";
import { accent, faint, fit, joined, type Line, line, selected, spread, widthOf } from "../text/cells.ts";
import { Rows } from "./rows.tsx";

export type Column<Item> = { title: string; cell(item: Item): Line; isNumber?: boolean };

type Props<Item> = {
  columns: Column<Item>[];
  items: Item[];
  cursor: number;
  isMarked?(item: Item): boolean;
  /** Rows under each item, for what has no room in a column. */
  below?: { height: number; rows(item: Item, width: number): Line[] };
  width: number;
  height: number;
};

const GAP = "  ";

/** Each column is as wide as its content; while they do not fit, the widest gives way. */
function lineUp<Item>(columns: Column<Item>[], items: Item[], width: number): Line[] {
  const titles = columns.map(({ title }) => line(faint(title)));
  const cells = [titles, ...items.map((item) => columns.map(({ cell }) => cell(item)))];
  const widths = columns.map((_, at) => Math.max(...cells.map((row) => widthOf(row[at] ?? []))));
  const total = widths.reduce((sum, each) => sum + each + GAP.length, -GAP.length);
  for (let excess = total - width; excess > 0; excess--) {
    const widest = Math.max(...widths);
    widths[widths.lastIndexOf(widest)] = widest - 1;
  }
  const place = (cell: Line, at: number) =>
    columns[at]?.isNumber ? spread([], cell, widths[at] ?? 0) : fit(cell, widths[at] ?? 0);
  return cells.map((row) => joined(row.map(place), GAP));
}

export function Table<Item>({ columns, items, cursor, isMarked, below, width, height }: Props<Item>): ReactNode {
  const count = Math.floor((height - 1) / (1 + (below?.height ?? 0)));
  const top = Math.max(Math.min(cursor - Math.floor(count / 2), items.length - count), 0);
  const visible = items.slice(top, top + count);
  const [titles = [], ...cells] = lineUp(columns, visible, width - 2);
  const indented = (row: Line) => [...line("  "), ...row];
  const rows = visible.flatMap((item, at) => {
    const isSelected = top + at === cursor;
    const row = [accent(isMarked?.(item) ? "* " : isSelected ? "▸ " : "  "), ...(cells[at] ?? [])];
    return [isSelected ? selected(fit(row, width)) : row, ...(below?.rows(item, width - 2).map(indented) ?? [])];
  });
  return <Rows>{[indented(titles), ...rows]}</Rows>;
}
