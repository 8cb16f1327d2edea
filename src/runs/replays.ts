/** Which stored experiments belong to a run. A path cannot say: its file may hold several runs, or be overwritten. */
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import type { Index } from "../trace/database.ts";
import type { EndEvent, RunEvent, TraceEvent } from "../trace/events.ts";
import { catchUp, traceFile } from "../trace/indexer.ts";
import { writtenMessages } from "../trace/input.ts";
import { describeCall, type Message, type Reply } from "../trace/message.ts";
import { isReplay, storedTraces } from "./folder.ts";

type Source = { id: string; path: string; isOneOfSeveral?: boolean };

/** `TURNS-OPENING-WHOLE`: a run that has grown since is still the run, and most others differ in their first turn. */
export function digestOf(events: Iterable<TraceEvent>, mostTurns = Number.POSITIVE_INFINITY): string {
  const hash = createHash("sha256");
  const soFar = () => hash.copy().digest("hex").slice(0, 24);
  const said = ({ text, toolCalls = [] }: Message | Reply) => [text, toolCalls.map(describeCall)];
  let turns = 0;
  let opening = "";
  for (const event of events) {
    if (event.type !== "turn") continue;
    const { timestamp, input, reply } = event;
    hash.update(JSON.stringify([timestamp, writtenMessages(input).map(said), reply && said(reply)]));
    opening ||= soFar();
    if (++turns >= mostTurns) break;
  }
  return `${turns}-${opening}-${soFar()}`;
}

/** The end events, which hold the results, of a run's replays. Newest first. */
export function replaysOf(index: Index, source: Source, events: () => Iterable<TraceEvent>): EndEvent[] {
  const digests = new Map<number, string>();
  function digestUpTo(turns: number): string {
    const digest = digests.get(turns) ?? digestOf(events(), turns);
    digests.set(turns, digest);
    return digest;
  }

  function isOwn({ parent, timestamp }: RunEvent): boolean {
    if (!parent?.digest)
      return parent?.run === source.id || (parent?.run === source.path && isAsItWas(source, timestamp));
    const [turns, opening] = parent.digest.split("-");
    return opening === digestUpTo(1).split("-")[1] && parent.digest === digestUpTo(Number(turns));
  }

  return storedTraces(index.dir)
    .filter(({ path }) => isReplay(path))
    .map(({ path }) => index.use((db) => catchUp(db, traceFile(index.dir, path))))
    .flatMap(({ header, end }) => (end && header && isOwn(header) ? [end] : []));
}

/** For a replay that names only a path: that can mean one run alone, and the file has not changed since. */
function isAsItWas({ path, isOneOfSeveral }: Source, timestamp = ""): boolean {
  const modified = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  return !isOneOfSeveral && modified !== undefined && modified <= Date.parse(timestamp);
}
