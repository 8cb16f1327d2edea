/** The trace folder, and the one way to open a RUN of any format. */
import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { openIndex } from "../trace/database.ts";
import { messageOf, UserError } from "../trace/errors.ts";
import { TRACE_FILE } from "../trace/events.ts";
import { traceDir } from "../trace/files.ts";
import { forgetRun } from "../trace/indexer.ts";
import { counted } from "../trace/text.ts";
import { type ConvertOptions, convert, convertCached, STDIN, versionOf } from "./convert.ts";
import { removeUnfinished } from "./folder.ts";
import { reopenOnChange } from "./follow.ts";
import { listRuns } from "./list.ts";
import { locate } from "./locate.ts";
import { type Origin, openTrace, type ReadOptions } from "./open-trace.ts";
import type { Run, RunSummary } from "./run.ts";

export type OpenOptions = ConvertOptions &
  ReadOptions & {
    /** Which run, from 1, in a file that holds several. */
    run?: number;
  };

export type Store = {
  readonly dir: string;
  /** The most recently written first. */
  list(onWarning?: (text: string) => void): RunSummary[];
  /** Throws `SeveralRuns` when the file holds several and `options.run` picks none. */
  open(ref: string, options?: OpenOptions): Promise<Run>;
  /** Every run of the file, or only the one that `options.run` picks. */
  openAll(ref: string, options?: OpenOptions): Promise<Run[]>;
  /** Keeps every run of the file, or the one that `options.run` picks, in the trace folder. */
  import(path: string, options?: OpenOptions): Promise<Run[]>;
  /** The id that `ref` stands for. Throws for anything outside the trace folder. */
  idOf(ref: string): string;
  /** Deletes a run of the trace folder, and gives its id. */
  remove(ref: string): string;
  close(): void;
};

export class SeveralRuns extends UserError {
  constructor(
    ref: string,
    readonly runs: RunSummary[],
  ) {
    super(`${ref} holds ${runs.length} runs.`, `Choose one with --run N, from 1 to ${runs.length}.`, { runs });
  }
}

export function openStore(folder: string = traceDir()): Store {
  const dir = resolve(folder);
  const index = openIndex(dir);
  let isTidy = false;

  async function openAll(ref: string, options: OpenOptions = {}): Promise<Run[]> {
    const { kind, id, path } = locate(dir, ref);
    const open = (origin: Origin) => openTrace(index, origin, options);
    if (kind !== "foreign") return pick([{ id, path, trace: path }], ref, options.run).map(open);

    return pick(await convertCached(index, path, options), ref, options.run).map((origin, at) => {
      const reopen = () => openOne(path, { map: options.map, rules: options.rules, run: options.run ?? at + 1 });
      return reopenOnChange(open(origin), () => versionOf(path), reopen);
    });
  }

  async function openOne(ref: string, options?: OpenOptions): Promise<Run> {
    const runs = await openAll(ref, options);
    const [run] = runs;
    if (run && runs.length === 1) return run;
    const summaries = runs.map((each) => each.summary());
    throw new SeveralRuns(ref, summaries);
  }

  async function importFile(path: string, options: OpenOptions = {}): Promise<Run[]> {
    if (!isTidy) removeUnfinished(dir);
    isTidy = true;
    const { ids, warnings } = await convert(path === STDIN ? path : resolve(path), dir, options);
    let kept: string[] = [];
    try {
      kept = pick(ids, path, options.run);
    } finally {
      for (const id of ids) if (!kept.includes(id)) remove(id);
    }
    return kept.map((id) => {
      const trace = join(dir, id, TRACE_FILE);
      return openTrace(index, { id, path: trace, trace, warnings }, options);
    });
  }

  function idOf(ref: string): string {
    const { kind, id } = locate(dir, ref);
    if (kind === "stored") return id;
    throw new UserError(`${ref} is not a run in ${dir}.`, "Turnscope never changes or deletes a file outside it.");
  }

  function remove(ref: string): string {
    const id = idOf(ref);
    try {
      rmSync(join(dir, id), { recursive: true });
    } catch (error) {
      throw new UserError(`Cannot delete ${id}: ${messageOf(error)}.`, "Check the folder's permissions.");
    }
    index.use((db) => forgetRun(db, id));
    return id;
  }

  const list: Store["list"] = (onWarning) => listRuns(index, onWarning);
  return { dir, list, open: openOne, openAll, import: importFile, idOf, remove, close: index.close };
}

function pick<T>(runs: T[], ref: string, number?: number): T[] {
  if (runs.length === 0) throw new UserError(`${ref} holds no model calls.`, "Check that it is the right file.");
  if (number === undefined) return runs;
  const run = runs[number - 1];
  if (run !== undefined) return [run];
  throw new UserError(
    `There is no run ${number}: ${ref} holds ${counted(runs.length, "run")}.`,
    `Give --run a number from 1 to ${runs.length}.`,
  );
}
