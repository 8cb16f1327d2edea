/** The folders that the server was started with, and the only way from a client's words to a file. */
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { temporaryFolder } from "../runs/convert.ts";
import { isReplay, storedTraces } from "../runs/folder.ts";
import type { Run } from "../runs/run.ts";
import { holdsSeveralRuns } from "../runs/scan/files.ts";
import type { ScanOptions, ScanResult } from "../runs/scan/result.ts";
import { scan } from "../runs/scan/scan.ts";
import { openStore, SeveralRuns } from "../runs/store.ts";
import { UserError } from "../trace/errors.ts";
import { traceDir } from "../trace/files.ts";

export type Reach = {
  /** `ref` is a path, with `#N` for one of a file's runs, or a stored run's id, its start or `last`. */
  open(ref: string): Promise<Run>;
  /** With no paths, of all the folders. */
  scan(paths?: string[], options?: Pick<ScanOptions, "since" | "outcomes" | "against">): Promise<ScanResult>;
};

export function createReach(folders: string[]): Reach {
  const roots = folders.map(realFolder);
  // The index and converted logs go here, so that nothing in the user's folders is written or swept away.
  const store = openStore(temporaryFolder());

  const isInside = (real: string) => roots.some((root) => join(real, sep).startsWith(join(root, sep)));
  const leadsInside = (path: string) => existsSync(path) && isInside(realpathSync.native(path));
  const found = (given: string) => [".", ...roots].map((base) => resolve(base, given)).find(leadsInside);

  /** What is outside is refused in the same words as what is not there. */
  function refuse(given: string): never {
    throw new UserError(
      `There is no ${given} below ${roots.join(" or ")}.`,
      "list_runs names the runs that there are.",
    );
  }

  function stored(name: string): string | undefined {
    const dirs = new Set([traceDir(), ...roots, ...roots.map((root) => join(root, "traces"))].filter(leadsInside));
    const traces = [...dirs].flatMap((dir) => (statSync(dir).isDirectory() ? storedTraces(dir) : []));
    const ours = traces.filter(({ path }) => leadsInside(path)).sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
    if (name === "last") return ours.find(({ path }) => !isReplay(path))?.path;
    const alike = ours.filter(({ id }) => id.startsWith(name));
    const only = new Set(alike.map(({ id }) => id)).size === 1 ? alike[0] : alike.find(({ id }) => id === name);
    if (!only && alike.length > 0)
      throw new UserError(`"${name}" starts ${alike.length} runs.`, "Give more of the id.");
    return only?.path;
  }

  /** A pipe would never end, and a log that is a folder may link to files anywhere. */
  function readable(path: string): string {
    const stats = statSync(path);
    const entries = stats.isDirectory() ? readdirSync(path, { recursive: true, withFileTypes: true }) : [];
    const links = entries.filter((entry) => entry.isSymbolicLink()).map((link) => join(link.parentPath, link.name));
    if ((stats.isFile() || stats.isDirectory()) && links.every(leadsInside)) return path;
    throw new UserError(`${path} is not an ordinary file, or has links out of the folders that may be read.`);
  }

  async function open(ref: string): Promise<Run> {
    const [, name = ref, number] = (!found(ref) && /^(.+)#(\d+)$/.exec(ref)) || [];
    const path = readable(found(name) ?? stored(name) ?? refuse(name));
    if (await holdsSeveralRuns(path))
      throw new UserError(`${name} holds several runs.`, "Give it to scan or list_runs.");
    return store
      .open(path, { alone: true, run: number === undefined ? undefined : Number(number) })
      .catch((error: unknown) => {
        if (!(error instanceof SeveralRuns)) throw error;
        throw new UserError(error.message, `Add #1 to #${error.runs.length} to its name.`);
      });
  }

  const pathOf = (given: string) => found(given) ?? refuse(given);
  return {
    open,
    scan: (paths, { since, outcomes, against } = {}) =>
      scan(paths?.length ? paths.map(pathOf) : roots, {
        since,
        outcomes: outcomes && readable(pathOf(outcomes)),
        against: against?.map(pathOf),
        dir: store.dir,
        mayRead: isInside,
      }),
  };
}

function realFolder(folder: string): string {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(folder);
  throw new UserError(`${folder} is not a folder.`, "Give mcp the folders that hold your logs.");
}
