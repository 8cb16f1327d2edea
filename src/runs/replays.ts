import type { Index } from "../trace/database.ts";
import type { EndEvent } from "../trace/events.ts";
import { catchUp, traceFile } from "../trace/indexer.ts";
import { isReplay, storedTraces } from "./folder.ts";

/** The end events, which hold the results, of the stored replays of a run known by any of `names`. Newest first. */
export function replaysOf(index: Index, names: string[]): EndEvent[] {
  return storedTraces(index.dir)
    .filter(({ path }) => isReplay(path))
    .map(({ path }) => index.use((db) => catchUp(db, traceFile(index.dir, path))))
    .flatMap(({ header, end }) => (end && header?.parent && names.includes(header.parent.run) ? [end] : []));
}
