/** Where the TUI's runs come from: the trace folder, a file that holds several, or the paths of a scan. */
import type { CostProfile } from "../../analysis/cost/profile.ts";
import type { Run, RunSummary } from "../../runs/run.ts";
import type { ScanOptions, ScanResult } from "../../runs/scan/result.ts";
import type { Store } from "../../runs/store.ts";
import { UserError } from "../../trace/errors.ts";
import type { Change, ScanView, State } from "../state/state.ts";
import { warn } from "../text/cells.ts";

export type Library = {
  readonly dir: string;
  /** Where the runs are, in words. */
  readonly origin: string;
  /** False when the command line asked for a scan, which then has no list behind it. */
  readonly hasList: boolean;
  list(onWarning?: (text: string) => void): RunSummary[];
  open(ref: string, run?: number): Promise<Run>;
  scan(hooks: Pick<ScanOptions, "onProgress" | "signal">): Promise<ScanResult>;
  cost(run: Run): Promise<CostProfile>;
  remove(id: string): void;
};

type Options = ScanOptions & { paths?: string[] };

const loadCost = () => import("../../runs/scan/cost.ts");

/** `opened` are the runs that were named on the command line. Several take the trace folder's place in the list. */
export async function createLibrary(store: Store, opened: Run[], options: Options = {}): Promise<Library> {
  const file = opened.length > 1 ? opened[0]?.path : undefined;
  const { map, local, paths = file ? [file] : [] } = options;
  const prices = options.prices === undefined ? undefined : (await loadCost()).readPrices(options.prices);
  return {
    dir: store.dir,
    origin: [...paths, ...(local ? ["local sessions"] : [])].join(", ") || store.dir,
    hasList: !options.paths,
    list: (onWarning) => (file ? opened.map((run) => run.summary()) : store.list(onWarning)),
    open: async (ref, run) => opened.find(({ id }) => id === ref && !run) ?? store.open(ref, { run, map }),
    scan: async (hooks) =>
      (await import("../../runs/scan/scan.ts")).scan(paths, { ...options, ...hooks, dir: store.dir }),
    cost: async (run) => (await loadCost()).costOf(run, prices),
    remove(id) {
      if (file) throw new UserError(`${id} is part of ${file}.`, "Turnscope never changes a file that it reads.");
      store.remove(id);
    },
  };
}

export function scanView(result: ScanResult, { origin, hasList }: Library): ScanView {
  return { result, origin, hasList, cursor: 0 };
}

/** The list is read only while it is on screen. Its warnings are shown the first time. */
export function freshList({ list, scan, view }: State, library: Library): Change {
  if (view || scan) return {};
  const warnings: string[] = [];
  const runs = library.list((warning) => warnings.push(warning));
  return { list: { ...list, runs }, ...(warnings.length > 0 && !list.runs && { notice: warn(warnings.join("\n")) }) };
}
