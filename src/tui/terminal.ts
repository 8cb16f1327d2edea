/** Takes over the terminal for an Ink app, lends it to other programs, and gives it back as it was. */
import { openSync } from "node:fs";
import { isatty, ReadStream } from "node:tty";
import type { Instance } from "ink";

// What Ink 6 leaves to us: the alternate screen, no wrapping at the right edge, and pastes told apart from keys.
const ENTER = "\x1b[?1049h\x1b[H\x1b[?7l\x1b[?2004h";
const LEAVE = "\x1b[?2004l\x1b[?7h\x1b[?1049l";

export type Terminal = {
  /** Shows the app until `close`, and fails if the app does. */
  open(): Promise<void>;
  close(): void;
  /** Gives the terminal to `work`, then takes it back. */
  lend(work: () => Promise<unknown>): Promise<void>;
  isLent(): boolean;
};

/** Standard input may be the log that is being viewed. */
export function keyboardDescriptor(): number {
  return isatty(0) ? 0 : openSync("/dev/tty", "r");
}

export function sizeOfTerminal(): { columns: number; rows: number } {
  return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}

export function createTerminal(mount: (keyboard: ReadStream) => Instance): Terminal {
  let shown: { keyboard: ReadStream; app?: Instance } | undefined;
  let opened: { resolve(): void; reject(error: unknown): void } | undefined;

  function show(): void {
    if (!opened) return;
    // A stream of our own can be destroyed. Once Ink has read it, a paused `process.stdin` would go on taking keys.
    shown = { keyboard: new ReadStream(keyboardDescriptor()).setRawMode(true) };
    // Also after a crash, and before Node prints it.
    process.on("exit", hide).stdout.write(ENTER);
    shown.app = mount(shown.keyboard);
    shown.app.waitUntilExit().catch(opened.reject);
  }

  function hide(): void {
    if (!shown) return;
    shown.app?.unmount();
    shown.keyboard.setRawMode(false).destroy();
    shown = undefined;
    process.off("exit", hide).stdout.write(LEAVE);
  }

  return {
    open: () =>
      new Promise<void>((resolve, reject) => {
        opened = { resolve, reject };
        show();
      }).finally(() => {
        opened = undefined;
        hide();
      }),
    close: () => opened?.resolve(),
    async lend(work) {
      hide();
      await work().finally(show);
    },
    isLent: () => !shown,
  };
}
