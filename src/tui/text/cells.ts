/** Styled text, measured in terminal cells. Views return these, and `components/rows.tsx` draws them. */
import { LRUCache } from "lru-cache";
import stringWidth from "string-width";
import { patternFor } from "../../runs/matches.ts";
import { printable } from "../../trace/text.ts";

/** What a stretch of text means. How that looks depends on the terminal. */
export type Tone = "strong" | "faint" | "accent" | "good" | "bad" | "warn";

/** `isMarked` is reverse video, which needs no colour. */
export type Span = { text: string; tone?: Tone; isMarked?: boolean };

/** One row of the screen, which holds nothing that a terminal would obey. */
export type Line = Span[];

/** Text as it comes, from a trace or from us. */
export type Phrase = string | Span;

const inTone = (tone: Tone) => (text: string) => ({ text, tone });
export const strong: (text: string) => Span = inTone("strong");
export const faint: (text: string) => Span = inTone("faint");
export const accent: (text: string) => Span = inTone("accent");
export const good: (text: string) => Span = inTone("good");
export const bad: (text: string) => Span = inTone("bad");
export const warn: (text: string) => Span = inTone("warn");

export function spanOf(phrase: Phrase): Span {
  return typeof phrase === "string" ? { text: phrase } : phrase;
}

/** Makes one row of any text. */
export function line(...phrases: Phrase[]): Line {
  return phrases.map(spanOf).map((span) => ({ ...span, text: printable(span.text).replace(/[\n\t]/g, " ") }));
}

// ASCII, and the rules, arrows and blocks that we draw with.
const NARROW = /^[ -~·–…←-↓─-▟▶▸○✓✗]*$/;
// Whatever can join its neighbour to make one character: accents, emoji sequences, flags, decomposed Hangul.
const JOINING = /[\p{M}\p{Cf}\p{Emoji_Modifier}\p{Regional_Indicator}\u1100-\u11ff]/u;

const segmenter = new Intl.Segmenter();

function charactersOf(text: string): string[] {
  // Segmenting is a hundred times slower than iterating.
  return JOINING.test(text) ? Array.from(segmenter.segment(text), ({ segment }) => segment) : [...text];
}

const characterWidths = new LRUCache<string, number>({ max: 10_000, memoMethod: (text) => stringWidth(text) });

export function textWidth(text: string): number {
  if (NARROW.test(text)) return text.length;
  return charactersOf(text).reduce((sum, character) => sum + characterWidths.memo(character), 0);
}

export function widthOf(row: Line): number {
  return row.reduce((sum, { text }) => sum + textWidth(text), 0);
}

// No character that is worth showing takes more UTF-16 units than this for each of its cells.
const MOST_UNITS_A_CELL = 8;

/** As much of the start of a text as fits, in whole characters. */
export function head(text: string, width: number): string {
  const start = text.slice(0, Math.max(width + 1, 0) * MOST_UNITS_A_CELL);
  if (NARROW.test(start)) return start.slice(0, Math.max(width, 0));
  let taken = "";
  let room = width;
  for (const character of charactersOf(start)) {
    room -= characterWidths.memo(character);
    if (room < 0) break;
    taken += character;
  }
  return taken;
}

function cut(row: Line, width: number): { kept: Line; isWhole: boolean } {
  const kept: Line = [];
  let room = width;
  for (const span of row) {
    const text = head(span.text, room);
    kept.push({ ...span, text });
    if (text.length < span.text.length) return { kept, isWhole: false };
    room -= textWidth(text);
  }
  return { kept, isWhole: true };
}

/** At most `width` cells, ending in `…` if any were lost. */
export function clip(row: Line, width: number): Line {
  if (width <= 0) return [];
  return cut(row, width).isWhole ? row : [...cut(row, width - 1).kept, faint("…")];
}

/** Exactly `width` cells. */
export function fit(row: Line, width: number, fill: Span = { text: " " }): Line {
  const clipped = clip(row, width);
  return [...clipped, { ...fill, text: fill.text.repeat(Math.max(width - widthOf(clipped), 0)) }];
}

/** One row with `right` at its far end. `left` gives way. */
export function spread(left: Line, right: Line, width: number): Line {
  const end = clip(right, width);
  return [...fit(left, width - widthOf(end)), ...end];
}

/** A bar across the row under the cursor. */
export function selected(row: Line): Line {
  return [{ text: plain(row), tone: "accent", isMarked: true }];
}

/** Leaves out the empty rows. */
export function joined(rows: Line[], separator: Phrase): Line {
  return rows.filter((row) => row.length > 0).flatMap((row, at) => (at > 0 ? [spanOf(separator), ...row] : row));
}

const PADDING = /^ {8,}$/;

/** The stretches of a row between its runs of padding, with neighbours that look alike joined. */
export function columnsOf(row: Line): { gap: number; spans: Line }[] {
  const columns: { gap: number; spans: Line }[] = [];
  let gap = 0;
  for (const span of row.filter(({ text }) => text !== "")) {
    const spans = gap > 0 ? undefined : columns.at(-1)?.spans;
    const last = spans?.at(-1);
    if (!span.isMarked && PADDING.test(span.text)) {
      gap += span.text.length;
      continue;
    }
    if (!spans) columns.push({ gap, spans: [{ ...span }] });
    else if (last && last.tone === span.tone && last.isMarked === span.isMarked) last.text += span.text;
    else spans.push({ ...span });
    gap = 0;
  }
  return columns;
}

export function plain(row: Line): string {
  return row.map(({ text }) => text).join("");
}

/** Marks every occurrence of `query`, whatever its case and however the row is divided into spans. */
export function highlight(row: Line, query: string): Line {
  if (query === "") return row;
  const pattern = new RegExp(patternFor(query), "gi");
  const edges = [...plain(row).matchAll(pattern)].flatMap((match) => [match.index, match.index + match[0].length]);
  if (edges.length === 0) return row;
  let offset = 0;
  return row.flatMap((span) => {
    const start = offset;
    offset += span.text.length;
    return [0, ...edges].flatMap((from, at): Line => {
      const text = span.text.slice(Math.max(from - start, 0), Math.max((edges[at] ?? offset) - start, 0));
      if (text === "") return [];
      return [at % 2 === 1 ? { text, tone: "warn", isMarked: true } : { ...span, text }];
    });
  });
}
