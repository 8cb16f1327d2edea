/** Where the TUI's runs come from: the trace folder, or a file that holds several. */
import type { Run, RunSummary } from "../../runs/run.ts";
import type { Store } from "../../runs/store.ts";
import { UserError } from "../../trace/errors.ts";
import type { Change, State } from "../state/state.ts";
import { warn } from "../text/cells.ts";

export type Library = {
  readonly dir: string;
  /** What the list is a list of. */
  readonly origin: string;
  list(onWarning?: (text: string) => void): RunSummary[];
  open(ref: string): Promise<Run>;
  remove(id: string): void;
};

/** `opened` are the runs that were named on the command line. Several take the trace folder's place in the list. */
export function createLibrary(store: Store, opened: Run[]): Library {
  const file = opened.length > 1 ? opened[0]?.path : undefined;
  return {
    dir: store.dir,
    origin: file ?? store.dir,
    list: (onWarning) => (file ? opened.map((run) => run.summary()) : store.list(onWarning)),
    open: async (ref) => opened.find(({ id }) => id === ref) ?? store.open(ref),
    remove(id) {
      if (file) throw new UserError(`${id} is part of ${file}.`, "Turnscope never changes a file that it reads.");
      store.remove(id);
    },
  };
}

/** The list is read only while it is on screen. Its warnings are shown the first time. */
export function freshList({ list, view }: State, library: Library): Change {
  if (view) return {};
  const warnings: string[] = [];
  const runs = library.list((warning) => warnings.push(warning));
  return { list: { ...list, runs }, ...(warnings.length > 0 && !list.runs && { notice: warn(warnings.join("\n")) }) };
}
