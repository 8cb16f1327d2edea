/** `view`, `export` and `serve` take one run, or a scan of many. This tells which was meant. */
import { statSync } from "node:fs";
import type { ScanOptions, ScanResult } from "../../runs/scan/result.ts";
import type { RunFlags } from "../arguments.ts";
import { progressBar } from "../output.ts";

const SCAN_FLAGS = ["local", "since", "outcomes", "against", "againstOutcomes"] as const;

export type ScanFlags = RunFlags & Pick<ScanOptions, (typeof SCAN_FLAGS)[number] | "prices"> & { scan?: boolean };

export async function meansScan(paths: string[], flags: ScanFlags): Promise<boolean> {
  const [path] = paths;
  if (flags.scan || paths.length > 1 || SCAN_FLAGS.some((name) => flags[name])) return true;
  // With these, a folder is a home-made log of one file a turn, or the holder of the run that is picked.
  if (path === undefined || flags.map || flags.run) return false;
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return path.includes("*");
  return stats.isDirectory() && (await import("../../runs/scan/files.ts")).holdsSeveralRuns(path);
}

export async function scanWith(paths: string[], flags: ScanFlags): Promise<ScanResult> {
  const { scan } = await import("../../runs/scan/scan.ts");
  const progress = progressBar("Scanning");
  return scan(paths, { ...flags, onProgress: progress.update }).finally(progress.clear);
}
