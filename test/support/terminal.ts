import xterm from "@xterm/headless";
import { spawn } from "node-pty";
import stringWidth from "string-width";

export const KEYS = { enter: "\r", escape: "\x1b", tab: "\t", down: "\x1b[B", ctrlC: "\x03", ctrlU: "\x15" };

const PATIENCE_MS = 90_000;

const JOINER = 0x200d;

/** The emulator's own widths predate emoji. In today's terminals one takes two cells, however many are joined in it. */
const WIDE_EMOJI = {
  version: "emoji",
  wcwidth: (code: number) => (code < 0x300 ? 1 : stringWidth(String.fromCodePoint(code))) as 0 | 1 | 2,
  // From the lowest bit: whether it joins the character before, two bits of width, and whether it is a joiner.
  charProperties(code: number, before: number) {
    const joins = before > 0 && (before >> 3 === 1 || this.wcwidth(code) === 0);
    return (Number(code === JOINER) << 3) | (joins ? (before & 6) | 1 : this.wcwidth(code) << 1);
  },
};

type Options = { cwd?: string; env?: Record<string, string | undefined>; columns?: number; rows?: number };

/** Runs a program in a real pseudo-terminal, and reads the screen that a user would see. */
export function openTerminal([file = "", ...args]: string[], { cwd, env, columns = 80, rows = 24 }: Options = {}) {
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  emulator.unicode.register(WIDE_EMOJI);
  emulator.unicode.activeVersion = WIDE_EMOJI.version;
  const variables = Object.entries({ ...process.env, NO_COLOR: undefined, FORCE_COLOR: undefined, ...env });
  const child = spawn(file, args, {
    name: env?.TERM ?? "xterm-256color",
    cols: columns,
    rows,
    cwd,
    env: Object.fromEntries(variables.filter(([, value]) => value !== undefined)),
  });

  let output = "";
  let isOver = false;
  const watchers = new Set<() => void>();
  const tell = () => {
    for (const watcher of watchers) watcher();
  };
  child.onData((data) => {
    output += data;
    emulator.write(data, tell);
  });
  const exited = new Promise<{ exitCode: number; signal?: number }>((resolve) =>
    child.onExit((exit) =>
      emulator.write("", () => {
        isOver = true;
        tell();
        resolve(exit);
      }),
    ),
  );

  function lines() {
    const buffer = emulator.buffer.active;
    return Array.from(
      { length: emulator.rows },
      (_, y) => buffer.getLine(buffer.baseY + y)?.translateToString(true) ?? "",
    );
  }
  const text = () => lines().join("\n");

  /** Gives the screen once it shows what is wanted, and fails with the screen if it never does. */
  function waitFor(wanted: string | RegExp | ((screen: string) => boolean)) {
    const holds = (screen: string) => {
      if (typeof wanted === "function") return wanted(screen);
      return typeof wanted === "string" ? screen.includes(wanted) : wanted.test(screen);
    };
    return new Promise<string>((resolve, reject) => {
      const settle = () => {
        clearTimeout(timer);
        watchers.delete(check);
        if (holds(text())) resolve(text());
        else reject(new Error(`The screen never showed ${wanted}:\n${text()}`));
      };
      // A frame can arrive in several pieces; the program brackets each whole one.
      const check = () => (isOver || (!emulator.modes.synchronizedOutputMode && holds(text()))) && settle();
      const timer = setTimeout(settle, PATIENCE_MS);
      watchers.add(check);
      check();
    });
  }

  return {
    child,
    emulator,
    exited,
    lines,
    text,
    waitFor,
    /** Every byte so far, escape sequences included. */
    output: () => output,
    press(keys: string, wanted: Parameters<typeof waitFor>[0]) {
      child.write(keys);
      return waitFor(wanted);
    },
    resize(newColumns: number, newRows: number) {
      emulator.resize(newColumns, newRows);
      child.resize(newColumns, newRows);
    },
    async close() {
      if (!isOver) child.kill("SIGTERM");
      await exited;
    },
  };
}
