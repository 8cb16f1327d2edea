/** Other programs: the pager, the editor, the clipboard and the picture viewer. Trace text never reaches a shell. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { UserError } from "../../trace/errors.ts";
import { keyboardDescriptor } from "../terminal.ts";

const isWindows = process.platform === "win32";
const NOT_FOUND = 127;

function commandFor(kind: "pager" | "editor"): string {
  const { PAGER, VISUAL, EDITOR } = process.env;
  if (kind === "pager") return PAGER || (isWindows ? "more" : "less");
  return EDITOR || VISUAL || (isWindows ? "notepad" : "vi");
}

/** Shows a private copy of the text, so that editing it changes no trace. */
export async function openText(kind: "pager" | "editor", text: string): Promise<void> {
  const command = commandFor(kind);
  const folder = mkdtempSync(join(tmpdir(), "turnscope-"));
  try {
    const file = join(folder, "turn.txt");
    writeFileSync(file, text);
    // The variable may hold arguments, as in `code --wait`, so a shell reads it.
    const [code] = await once(
      spawn(`${command} ${isWindows ? '"%TURNSCOPE_FILE%"' : '"$TURNSCOPE_FILE"'}`, {
        shell: true,
        stdio: [keyboardDescriptor(), "inherit", "inherit"],
        // With the usual LESS=F, less would quit on a short text before anyone had read it.
        env: { ...process.env, TURNSCOPE_FILE: file, LESS: `${process.env.LESS ?? ""} -+F` },
      }),
      "exit",
    );
    if (code === NOT_FOUND)
      throw new UserError(`Cannot run ${command}.`, `Set ${kind.toUpperCase()} to a program that you have.`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Does what Ctrl-Z would have done outside raw mode, and returns once the shell brings us back. */
export async function suspend(): Promise<void> {
  if (!isWindows) process.kill(0, "SIGTSTP");
  // The stop arrives within this wait. Where there is no job control, it never does, and nor would SIGCONT.
  await setTimeout(50);
}

function desktopPrograms(): { copy: string[]; open: string } | undefined {
  if (process.platform === "darwin") return { copy: ["pbcopy"], open: "open" };
  if (isWindows) return { copy: ["clip"], open: "explorer" };
  if (process.env.WAYLAND_DISPLAY) return { copy: ["wl-copy"], open: "xdg-open" };
  return process.env.DISPLAY ? { copy: ["xclip", "-selection", "clipboard"], open: "xdg-open" } : undefined;
}

/** False if there is no such program. */
async function launch([program, ...args]: (string | undefined)[], input = ""): Promise<boolean> {
  if (!program) return false;
  const child = spawn(program, args.map(String), { stdio: ["pipe", "ignore", "ignore"], detached: !isWindows });
  child.stdin.on("error", () => {}).end(input);
  child.unref();
  return once(child, "spawn").then(
    () => true,
    () => false,
  );
}

// Terminals drop longer requests without a word.
const MOST_BYTES_BY_TERMINAL = 750_000;

/** Asks both the desktop and the terminal (OSC 52), which is the one that works over SSH. */
export async function copy(text: string): Promise<void> {
  const bytes = Buffer.from(text);
  const isShort = bytes.length <= MOST_BYTES_BY_TERMINAL;
  if (isShort) process.stdout.write(`\x1b]52;c;${bytes.toString("base64")}\x07`);
  if (!(await launch(desktopPrograms()?.copy ?? [], text)) && !isShort) {
    throw new UserError("This is too long for the terminal's clipboard.", "Press e to open it in your editor.");
  }
}

/** False when there is no desktop to show it on. */
export function openPicture(path: string): Promise<boolean> {
  return launch([desktopPrograms()?.open, path]);
}
