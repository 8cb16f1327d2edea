import { openStore } from "../../runs/store.ts";
import { createLibrary, scanView } from "../../tui/effects/library.ts";
import { progressBar } from "../output.ts";
import { meansScan, type ScanFlags, scanWith } from "./scan-request.ts";

/** Whether there is a screen to draw on and a keyboard to read. A log on standard input leaves the keyboard free. */
export function hasTerminal(ref?: string): boolean {
  const hasKeyboard = process.stdin.isTTY || (ref === "-" && process.platform !== "win32");
  return Boolean(process.stdout.isTTY && hasKeyboard) && process.env.TERM !== "dumb";
}

/** Opens the TUI on a run's first fault, or on the list of runs. Resolves when it is closed. */
export async function viewRun(ref?: string, { run, map, prices }: ScanFlags = {}): Promise<void> {
  const store = openStore();
  const { update: onProgress, clear } = progressBar("Reading");
  const runs = ref === undefined ? [] : await store.openAll(ref, { run, map, onProgress }).finally(clear);
  const library = await createLibrary(store, runs, { map, prices });
  await (await import("../../tui/tui.ts")).runTui(library, { run: runs.length === 1 ? runs[0] : undefined });
}

async function viewScan(paths: string[], flags: ScanFlags): Promise<void> {
  const result = await scanWith(paths, flags);
  const library = await createLibrary(openStore(), [], { ...flags, paths });
  await (await import("../../tui/tui.ts")).runTui(library, { scan: scanView(result, library) });
}

export async function view(paths: string[], flags: ScanFlags): Promise<void> {
  const [ref] = paths;
  const isScan = await meansScan(paths, flags);
  if (hasTerminal(ref) && !flags.json) return isScan ? viewScan(paths, flags) : viewRun(ref, flags);
  if (isScan) await (await import("../diagnose/scan.ts")).scan(paths, flags);
  else if (ref === undefined) await (await import("../read/ls.ts")).ls(flags);
  else await (await import("../diagnose/check.ts")).check(ref, flags);
  // Showing a fault is no failure of `view`.
  process.exitCode = 0;
}
