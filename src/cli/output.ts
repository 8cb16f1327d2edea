/** All that the commands print. Text passes through `printable`, so nothing from a trace can steer the terminal. */
import { fstatSync, writeFileSync } from "node:fs";
import { styleText } from "node:util";
import { printable } from "../trace/text.ts";

export type Style = "bold" | "dim" | "inverse" | "red" | "green" | "yellow" | "magenta" | "cyan";
export type Styled = string | { text: string; style: Style };

export function styled(style: Style, text: string): Styled {
  return { text, style };
}

function hasColour({ isTTY }: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== "0" : isTTY && TERM !== "dumb";
}

function plain(piece: Styled): string {
  return typeof piece === "string" ? piece : piece.text;
}

function coloured(piece: Styled): string {
  if (typeof piece === "string") return printable(piece);
  return styleText(piece.style, printable(piece.text), { validateStream: false });
}

/** Node's own stream drops the rest of a write that only partly fits on the disk, and says nothing. */
export function writeOutput(data: string | Uint8Array): void {
  const { stdout } = process;
  if (!fstatSync(stdout.fd).isFile()) return void stdout.write(data);
  try {
    writeFileSync(stdout.fd, data);
  } catch (error) {
    stdout.emit("error", error);
  }
}

function textFor(stream: NodeJS.WriteStream, lines: Styled[][]): string {
  const joined = (textOf: typeof plain) => lines.map((pieces) => `${pieces.map(textOf).join("")}\n`).join("");
  return hasColour(stream) ? joined(coloured) : printable(joined(plain));
}

/** A line of the result. */
export function print(...pieces: Styled[]): void {
  printAll([pieces]);
}

/** Many lines in one write, which is much quicker than a write for each. */
export function printAll(lines: Styled[][]): void {
  writeOutput(textFor(process.stdout, lines));
}

/** A line of progress or a warning. It goes to stderr, which keeps stdout clean for pipes and `--json`. */
export function note(...pieces: Styled[]): void {
  process.stderr.write(textFor(process.stderr, [pieces]));
}

export function printJson(document: unknown): void {
  // JSON escapes only the first 32 control characters, and terminals obey the others too.
  const text = JSON.stringify(document, null, 2).replace(/[\x7f-\x9f]/g, (c) => `\\u00${c.charCodeAt(0).toString(16)}`);
  writeOutput(`${text}\n`);
}

export type ProgressBar = { update(done: number, total: number): void; clear(): void };

const BAR_CELLS = 24;
const REDRAW_MS = 100;

/** Shown on a terminal only, and only once the work has taken long enough to wonder about. */
export function progressBar(label: string): ProgressBar {
  let drawnAt = performance.now() + 2 * REDRAW_MS;
  let isDrawn = false;
  return {
    update(done, total) {
      if (!process.stderr.isTTY || performance.now() - drawnAt < REDRAW_MS) return;
      const share = total > 0 ? Math.min(done / total, 1) : 0;
      const bar = "█".repeat(Math.round(share * BAR_CELLS)).padEnd(BAR_CELLS, "░");
      process.stderr.write(`\r\x1b[K${printable(label)} ${bar} ${Math.floor(share * 100)}%`);
      drawnAt = performance.now();
      isDrawn = true;
    },
    clear() {
      if (isDrawn) process.stderr.write("\r\x1b[K");
      isDrawn = false;
    },
  };
}

/** Pads every column but the last, which may be of any length. */
export async function printTable(rows: Styled[][]): Promise<void> {
  const padded = rows.map((row) => row.slice(0, -1).map(plain));
  // Measuring in terminal cells takes a slow import, which plain ASCII does not need.
  const isPlain = padded.every((cells) => /^[ -~]*$/.test(cells.join("")));
  const widthOf = isPlain ? (text: string) => text.length : (await import("string-width")).default;
  const widths: number[] = [];
  for (const cells of padded) {
    cells.forEach((text, at) => {
      widths[at] = Math.max(widths[at] ?? 0, widthOf(text));
    });
  }
  const lines = rows.map((row) => {
    const line: Styled[] = [];
    row.forEach((cell, at) => {
      line.push(cell, at < row.length - 1 ? " ".repeat((widths[at] ?? 0) - widthOf(plain(cell)) + 2) : "");
    });
    return line;
  });
  printAll(lines);
}
