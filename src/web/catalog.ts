/** The runs that the page may open. It names them by id alone: the store would also take the path of any file. */
import { existsSync } from "node:fs";
import { LRUCache } from "lru-cache";
import type { Prices } from "../analysis/cost/prices.ts";
import type { CostProfile } from "../analysis/cost/profile.ts";
import { storedTraces } from "../runs/folder.ts";
import { followRun } from "../runs/follow.ts";
import type { Run } from "../runs/run.ts";
import { costOf } from "../runs/scan/cost.ts";
import type { ScannedRun, ScanResult } from "../runs/scan/result.ts";
import type { OpenOptions, Store } from "../runs/store.ts";
import { UserError } from "../trace/errors.ts";
import { isObject } from "../wire/json.ts";
import type { ListedRun } from "./protocol.ts";
import { listed } from "./views.ts";

export type Catalog = {
  list(): ListedRun[];
  /** Its runs can then be opened too, by the ids that it gives them. */
  scan(): Promise<ScanResult>;
  /** Up to date with what its writer has added. */
  open(id: string): Promise<Run>;
  costOf(run: Run): CostProfile;
  /** As the latest scan has it, which also knows the outcomes that are kept beside the logs. */
  hasPassed(id: string): boolean | undefined;
  /** The id of the run that this one replays or forks, if that can be opened. */
  originOf(run: Run): string | undefined;
  /** Calls `onChange` whenever the run has changed, until the function that it gives is called. */
  follow(run: Run, onChange: () => void): () => void;
  /** Differs once a stored run has come, gone or grown. Cheap enough to poll. */
  version(): string;
};

export type Holdings = Pick<OpenOptions, "map"> & {
  store: Store;
  /** Runs to offer besides those in the store: those of a file that the command line named. */
  runs?: Run[];
  /** Scans whatever the command line named. */
  scan?(): Promise<ScanResult>;
  /** What that scan gave at the start, so that a link to one of its runs works before the page asks for it. */
  scanned?: ScannedRun[];
  prices?: Prices;
};

const RUNS_KEPT_OPEN = 8;

export function createCatalog({ store, runs: given = [], map, scan, prices, scanned = [] }: Holdings): Catalog {
  const recent = new LRUCache<string, Run>({ max: RUNS_KEPT_OPEN });
  const followers = new Set<{ run: Run; onChange(): void }>();
  const costs = new WeakMap<Run, CostProfile>();

  /** Only the first to refresh a run learns that it changed, and must tell the others. */
  function announce(changed: Run): void {
    costs.delete(changed);
    for (const { run, onChange } of followers) if (run === changed) onChange();
  }

  async function find(id: string): Promise<Run | undefined> {
    const known = given.find((run) => run.id === id) ?? recent.get(id);
    if (known) return known;
    const place: Pick<ScannedRun, "path" | "run"> | undefined =
      scanned.find((run) => run.id === id) ?? storedTraces(store.dir).find((trace) => trace.id === id);
    if (!place || !existsSync(place.path)) return undefined;
    const run = await store.open(place.path, { run: place.run, map });
    recent.set(id, run);
    return run;
  }

  return {
    list() {
      const others = store.list().filter(({ id }) => !given.some((run) => run.id === id));
      return [...given.filter(isStillThere).map((run) => run.summary()), ...others].map(listed);
    },
    async scan() {
      if (!scan) throw new UserError("This page only watches.", "To see a scan, use `turnscope serve`.");
      const result = await scan();
      scanned = result.runs;
      return result;
    },
    async open(id) {
      const run = await find(id);
      if (!run || !isStillThere(run)) {
        recent.delete(id);
        throw new UserError(
          `There is no run called ${id}.`,
          "It may have been deleted. Pick one from the list of runs.",
        );
      }
      if (run.refresh()) announce(run);
      return run;
    },
    costOf(run) {
      const cost = costs.get(run) ?? costOf(run, prices);
      costs.set(run, cost);
      return cost;
    },
    hasPassed: (id) => scanned.find((run) => run.id === id)?.passed,
    originOf({ header: { parent }, id }) {
      if (!parent) return undefined;
      const named = [...given, ...scanned].filter(({ path }) => path === parent.run);
      // A path says too little when its file holds several runs, but each run knows its own replays.
      const isOwn = (run: Run) => run.replays().some(({ result }) => isObject(result) && result.run === id);
      const origin = named.length === 1 ? named[0] : given.find((run) => run.path === parent.run && isOwn(run));
      return (origin ?? storedTraces(store.dir).find((trace) => trace.id === parent.run))?.id;
    },
    follow(run, onChange) {
      const follower = { run, onChange };
      followers.add(follower);
      const stop = followRun(run, () => announce(run));
      return () => {
        followers.delete(follower);
        stop();
      };
    },
    version: () =>
      storedTraces(store.dir)
        .map(({ id, stats }) => `${id} ${stats.size}`)
        .join(),
  };
}

/** What came from standard input has no file. */
function isStillThere({ path }: Run): boolean {
  return path === "-" || existsSync(path);
}
