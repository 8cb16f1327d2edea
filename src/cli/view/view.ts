import { openStore } from "../../runs/store.ts";
import type { RunFlags } from "../arguments.ts";
import { progressBar } from "../output.ts";

/** Whether there is a screen to draw on and a keyboard to read. A log on standard input leaves the keyboard free. */
export function hasTerminal(ref?: string): boolean {
  const hasKeyboard = process.stdin.isTTY || (ref === "-" && process.platform !== "win32");
  return Boolean(process.stdout.isTTY && hasKeyboard) && process.env.TERM !== "dumb";
}

/** Opens the TUI on a run's first fault, or without `ref` on the list of runs. Resolves when it is closed. */
export async function viewRun(ref?: string, { run, map }: RunFlags = {}): Promise<void> {
  const { runTui } = await import("../../tui/tui.ts");
  const store = openStore();
  const progress = progressBar("Reading");
  const runs =
    ref === undefined
      ? []
      : await store.openAll(ref, { run, map, onProgress: progress.update }).finally(progress.clear);
  await runTui(store, runs);
}

export async function view(ref: string | undefined, flags: RunFlags): Promise<void> {
  if (hasTerminal(ref) && !flags.json) return viewRun(ref, flags);
  if (ref === undefined) return (await import("../read/ls.ts")).ls(flags);
  await (await import("../diagnose/check.ts")).check(ref, flags);
  // Showing a fault is no failure of `view`.
  process.exitCode = 0;
}
