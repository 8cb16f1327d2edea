/** Turns rows into escape sequences. */
import { isNarrow, type Line, type Span, type Tone, textWidth } from "../text/cells.ts";

export type Palette = Record<Tone, string>;

const COLOURLESS: Palette = { strong: "1", faint: "2", accent: "1", good: "", bad: "", warn: "" };
const BASIC: Palette = { ...COLOURLESS, accent: "36", good: "32", bad: "31", warn: "35" };
// A theme's own yellow and cyan often vanish on white, and its blue on black. These two read on both.
const RICH: Palette = { ...BASIC, accent: "38;5;32", warn: "38;5;136" };

export function paletteFor(stream: NodeJS.WriteStream): Palette {
  const { NO_COLOR, FORCE_COLOR, TERM, COLORTERM, TERM_PROGRAM } = process.env;
  if (NO_COLOR) return COLOURLESS;
  const depth = stream.getColorDepth({ FORCE_COLOR, TERM, COLORTERM, TERM_PROGRAM });
  if (depth >= 8) return RICH;
  return depth >= 4 ? BASIC : COLOURLESS;
}

function styledSpan({ text, tone, isMarked }: Span, palette: Palette): string {
  const codes = [tone && palette[tone], isMarked && "7"].filter(Boolean).join(";");
  return codes && text ? `\x1b[${codes}m${text}\x1b[0m` : text;
}

export function styled(row: Line, palette: Palette): string {
  return row.map((span) => styledSpan(span, palette)).join("");
}

/** Terminals disagree on how wide an emoji is, so whatever follows wide text is put in its column by number. */
export function aligned(row: Line, palette: Palette): string {
  let column = 1;
  let text = "";
  for (const span of row) {
    column += textWidth(span.text);
    text += styledSpan(span, palette) + (isNarrow(span.text) ? "" : `\x1b[${column}G`);
  }
  return text.trimEnd();
}

/** What turns the rows `before` into the rows `after`, and leaves the cursor below them. */
export function repaint(before: string[] | undefined, after: string[]): string {
  const rows = after.map((row, at) => (row === before?.[at] ? "" : `\x1b[${at + 1}H\x1b[2K${row}`)).join("");
  return rows && `${before ? "" : "\x1b[2J"}${rows}\x1b[${after.length + 1}H`;
}
