/** The runs that the page may open. It names them by id alone: the store would also take the path of any file. */
import { LRUCache } from "lru-cache";
import { followRun } from "../runs/follow.ts";
import type { Run } from "../runs/run.ts";
import type { Store } from "../runs/store.ts";
import { UserError } from "../trace/errors.ts";
import type { ListedRun } from "./protocol.ts";
import { listed } from "./views.ts";

export type Catalog = {
  list(): ListedRun[];
  /** Up to date with what its writer has added. */
  open(id: string): Promise<Run>;
  /** Calls `onChange` whenever the run has changed, until the function that it gives is called. */
  follow(run: Run, onChange: () => void): () => void;
};

const RUNS_KEPT_OPEN = 8;

/** `given` are the runs of a file that the command line named. */
export function createCatalog(store: Store, given: Run[]): Catalog {
  const recent = new LRUCache<string, Run>({ max: RUNS_KEPT_OPEN });
  const followers = new Set<{ id: string; onChange(): void }>();

  /** Only the first to refresh a run learns that it changed, and must tell the others. */
  function announce({ id }: Run): void {
    for (const follower of followers) if (follower.id === id) follower.onChange();
  }

  async function find(id: string): Promise<Run> {
    const known = given.find((run) => run.id === id) ?? recent.get(id);
    if (known) return known;
    const stored = store.list().find((run) => run.id === id);
    if (!stored) throw new UserError(`There is no run called ${id}.`, "Pick one from the list of runs.");
    const run = await store.open(stored.path);
    recent.set(id, run);
    return run;
  }

  return {
    list() {
      const others = store.list().filter(({ id }) => !given.some((run) => run.id === id));
      return [...given.map((run) => run.summary()), ...others].map(listed);
    },
    async open(id) {
      const run = await find(id);
      if (run.refresh()) announce(run);
      return run;
    },
    follow(run, onChange) {
      const follower = { id: run.id, onChange };
      followers.add(follower);
      const stop = followRun(run, () => announce(run));
      return () => {
        followers.delete(follower);
        stop();
      };
    },
  };
}
