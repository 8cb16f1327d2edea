/** Takes over the terminal and gives it back. */
import { openSync } from "node:fs";
import { isatty, ReadStream } from "node:tty";
import type { Line } from "../text/cells.ts";
import { aligned, type Palette, paletteFor, repaint } from "./ansi.ts";

// The alternate screen, no cursor, no wrapping at the right edge, and pastes told apart from keys.
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h";
const LEAVE = "\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";

export type Screen = {
  readonly keyboard: NodeJS.ReadStream;
  readonly palette: Palette;
  /** What to write so that the screen shows these rows. Empty if it already does. */
  changesFor(rows: Line[]): string;
  leave(): void;
};

/** Standard input may be the log that is being viewed. */
export function keyboardDescriptor(): number {
  return isatty(0) ? 0 : openSync("/dev/tty", "r");
}

export function sizeOfTerminal(): { columns: number; rows: number } {
  return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}

export function enterScreen(): Screen {
  // A stream of our own can be destroyed. Once Ink has read it, a paused `process.stdin` would go on taking keys.
  const keyboard = new ReadStream(keyboardDescriptor());
  const palette = paletteFor(process.stdout);
  let shown: string[] | undefined;
  // A terminal rearranges its rows when it is resized.
  const forget = () => {
    shown = undefined;
  };

  function changesFor(rows: Line[]): string {
    const before = shown;
    shown = rows.map((row) => aligned(row, palette));
    return repaint(before, shown);
  }

  function leave(): void {
    process.off("exit", leave);
    process.stdout.off("resize", forget).write(LEAVE);
    keyboard.setRawMode(false);
    keyboard.destroy();
  }

  // Also after a crash, and before Node prints it.
  process.on("exit", leave);
  process.stdout.on("resize", forget).write(ENTER);
  keyboard.setRawMode(true);
  return { keyboard, palette, changesFor, leave };
}
