/** Keeps what is on screen in step with the disk. */
import { followRun } from "../../runs/follow.ts";
import type { Run } from "../../runs/run.ts";
import type { Session } from "../session.ts";
import { grown } from "../state/run-view.ts";
import type { Change, State } from "../state/state.ts";
import { warn } from "../text/cells.ts";
import type { Library } from "./library.ts";

const LIST_POLL_MS = 1000;

export function freshList({ list }: State, library: Library): Change {
  const warnings: string[] = [];
  const runs = library.list((warning) => warnings.push(warning));
  return { list: { ...list, runs }, ...(warnings.length > 0 && !list.runs && { notice: warn(warnings.join("\n")) }) };
}

/** Goes on until the function that it returns is called. */
export function watch(session: Session, library: Library): () => void {
  let followed: { run?: Run; stop?: () => void } = {};

  const loadList = () => session.apply((state) => (state.view ? {} : freshList(state, library)));
  const takeInGrowth = () => session.apply(({ view }) => ({ view: view && grown(view) }));

  function keepUp(): void {
    const run = session.state().view?.run;
    if (run === followed.run) return;
    followed.stop?.();
    followed = { run, stop: run && followRun(run, takeInGrowth) };
    void loadList();
  }

  const unsubscribe = session.subscribe(keepUp);
  const timer = setInterval(loadList, LIST_POLL_MS);
  keepUp();
  return () => {
    unsubscribe();
    clearInterval(timer);
    followed.stop?.();
  };
}
