/** Rows that are laid out as far as someone has scrolled, and no further. */
import { faint, type Line, line, plain, warn } from "./cells.ts";
import type { Rows } from "./flow.ts";

export type Window = { top: number; rows: Line[]; hasMore: boolean };

export type Scrollable = {
  /** Up to `height` rows. `top` is moved back if it would leave the window part empty. */
  window(top: number, height: number): Window;
  /** The first row that holds the text, in any case. */
  find(query: string): number | undefined;
  /** The places of the rows that pass the test. It lays out all of them. */
  where(isWanted: (row: Line) => boolean): number[];
};

// Enough for any reader, and few enough that a jump to the end is over in a moment.
const MOST_ROWS = 20_000;

export function scrollable(rows: Rows): Scrollable {
  const source = rows[Symbol.iterator]();
  const known: Line[] = [];

  function reach(count: number): void {
    while (known.length < count && known.length <= MOST_ROWS) {
      const next = source.next();
      if (next.done) return;
      known.push(known.length < MOST_ROWS ? next.value : line(warn("… too long to show: o opens all of it")));
    }
  }

  return {
    window(wanted, height) {
      reach(wanted + height + 1);
      const top = Math.max(Math.min(wanted, known.length - height), 0);
      return { top, rows: known.slice(top, top + height), hasMore: top + height < known.length };
    },
    where(isWanted) {
      reach(MOST_ROWS);
      return known.flatMap((row, at) => (isWanted(row) ? at : []));
    },
    find(query) {
      const wanted = query.toLowerCase();
      for (let at = 0; ; at++) {
        reach(at + 2);
        const [row, next = []] = known.slice(at, at + 2);
        if (!row) return undefined;
        // The text may have been wrapped on to the next row.
        const index = plain([...row, ...next])
          .toLowerCase()
          .indexOf(wanted);
        if (index >= 0 && index < plain(row).length) return at;
      }
    },
  };
}

/** Says which way there is more to read. */
export function scrollSigns({ top, hasMore }: Window): Line {
  return top > 0 || hasMore ? [faint(` ${top > 0 ? "↑" : ""}${hasMore ? "↓" : ""}`)] : [];
}
