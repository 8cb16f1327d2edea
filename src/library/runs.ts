/** The commands that work on the trace folder as a whole. */
import type { AgentOptions, AgentResult } from "../agent/options.ts";
import * as queries from "../runs/queries.ts";
import type { RunSummary } from "../runs/run.ts";
import type { ScanOptions, ScanResult } from "../runs/scan/result.ts";
import type { Match } from "../runs/search.ts";
import type { Store } from "../runs/store.ts";
import type { TraceOptions } from "./trace.ts";

type FolderOption = Pick<TraceOptions, "dir">;

export async function withStore<T>(dir: string | undefined, use: (store: Store) => T | Promise<T>): Promise<T> {
  const store = (await import("../runs/store.ts")).openStore(dir);
  try {
    return await use(store);
  } finally {
    store.close();
  }
}

/** The stored runs, newest first. */
export function listRuns({ dir }: FolderOption = {}): Promise<RunSummary[]> {
  return withStore(dir, (store) => store.list());
}

/** Ranks the problems of every run in some files, folders and globs, or else in the trace folder. */
export async function scanRuns(paths: string | string[] = [], options?: ScanOptions): Promise<ScanResult> {
  return (await import("../runs/scan/scan.ts")).scan([paths].flat(), options);
}

/** Finds text in every stored run. */
export function searchRuns(text: string, { dir }: FolderOption = {}): Promise<(Match & { run: string })[]> {
  return withStore(dir, async (store) => (await queries.searchAll(store, text)).matches);
}

/** Keeps the runs of another agent's log in the trace folder. */
export function importRuns(path: string, { dir, run, map }: Omit<TraceOptions, "rules"> = {}): Promise<RunSummary[]> {
  return withStore(dir, async (store) => (await store.import(path, { run, map })).map((each) => each.summary()));
}

/** Deletes a stored run, and gives its id. */
export function removeRun(ref: string, { dir }: FolderOption = {}): Promise<string> {
  return withStore(dir, (store) => store.remove(ref));
}

/** Runs Turnscope's own browser agent on a task, and records it. Rejects only for bad input or set-up. */
export async function runAgent(options: AgentOptions): Promise<AgentResult> {
  return (await import("../agent/run-agent.ts")).runAgent(options);
}
