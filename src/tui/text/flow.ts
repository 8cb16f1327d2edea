/** Lays text out in rows, one row at a time, so that a huge text costs only as much of it as is looked at. */
import { printable } from "../../trace/text.ts";
import {
  clip,
  faint,
  fit,
  head,
  joined,
  type Line,
  type Phrase,
  type Span,
  spanOf,
  textWidth,
  widthOf,
} from "./cells.ts";

export type Rows = Iterable<Line>;

// A line break, a run of spaces or a word. The bounds keep each step short, whatever the text.
const TOKEN = /\r?\n|[ \t]{1,400}|[^ \t\r\n]{1,400}|\r/gu;

/** Wraps at spaces, and inside a word that is longer than a row. Every row starts with a gutter. */
export function* wrap(phrases: Phrase | Phrase[], width: number, first: Line = [], rest: Line = blank(first)): Rows {
  // Two cells hold any one character.
  const full = Math.max(width - widthOf(first), 2);
  let row: Line = [];
  let gutter = first;
  let room = full;

  function add(span: Span, text: string, cells: number): void {
    const last = row.at(-1);
    if (last && last.tone === span.tone && last.isMarked === span.isMarked) last.text += text;
    else row.push({ ...span, text });
    room -= cells;
  }

  function finish(): Line {
    const finished = [...gutter, ...row];
    [row, gutter, room] = [[], rest, full];
    return finished;
  }

  for (const span of [phrases].flat().map(spanOf)) {
    for (const [token] of span.text.matchAll(TOKEN)) {
      if (token.endsWith("\n")) {
        yield finish();
        continue;
      }
      let text = printable(token).replaceAll("\t", "    ");
      let cells = textWidth(text);
      if (cells > room && text.startsWith(" ")) [text, cells] = [text.slice(0, room), room];
      if (cells > room && cells <= full) yield finish();
      while (cells > room) {
        const start = head(text, room) || (room === full ? text : "");
        add(span, start, 0);
        yield finish();
        text = text.slice(start.length);
        cells = textWidth(text);
      }
      add(span, text, cells);
    }
  }
  yield finish();
}

function blank(like: Line): Line {
  return [{ text: " ".repeat(widthOf(like)) }];
}

export const DIVIDER: Span = faint(" │ ");

/** The width of each of `count` columns that share `width`. */
export function columnWidth(width: number, count: number): number {
  return Math.floor((width - (count - 1) * DIVIDER.text.length) / count);
}

/** Columns side by side, each `width` cells wide, for as long as the longest lasts. */
export function* beside(columns: Rows[], width: number): Rows {
  const sources = columns.map((rows) => rows[Symbol.iterator]());
  for (;;) {
    const cells = sources.map((source) => source.next());
    if (cells.every(({ done }) => done)) return;
    yield cells.flatMap((cell, at) => [...(at > 0 ? [DIVIDER] : []), ...fit(cell.done ? [] : cell.value, width)]);
  }
}

/** The first `count` rows, the last of them ending in `…` if there were more. */
export function atMost(rows: Rows, count: number, width: number): Line[] {
  const taken: Line[] = [];
  for (const row of rows) {
    if (taken.length >= count)
      return taken.map((kept, at) => (at === count - 1 ? clip([...kept, faint("…")], width) : kept));
    taken.push(row);
  }
  return taken;
}

const GAP: Span = { text: "   " };

/** Short items one after another, never split between rows. */
export function* pack(items: Line[], width: number): Rows {
  let row: Line = [];
  for (const item of items) {
    const longer = joined([row, item], GAP);
    const overflows = row.length > 0 && widthOf(longer) > width;
    if (overflows) yield row;
    row = overflows ? item : longer;
  }
  if (row.length > 0) yield row;
}
