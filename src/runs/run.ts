/** An open run, as every front end sees it. */

import type { Ending } from "../analysis/ending.ts";
import type { Finding, IdenticalGroup, TurnMark, TurnRow } from "../analysis/report.ts";
import type { EndEvent, RunEvent } from "../trace/events.ts";
import { isAlive } from "../trace/files.ts";
import type { TraceState } from "../trace/indexer.ts";
import type { StoredRun } from "../trace/run.ts";
import type { Match } from "./search.ts";

/** Without an end event, a run is `running` while its writer lives, then `interrupted`; a log is `unknown`. */
export type RunStatus = EndEvent["status"] | "running" | "interrupted" | "unknown";

export type RunSummary = {
  id: string;
  path: string;
  source: RunEvent["source"];
  /** `turnscope`, or the format that it was read from. */
  format: string;
  status: RunStatus;
  task?: string;
  model?: string;
  timestamp?: string;
  turns: number;
  toolCalls: number;
  tokens?: number;
  parent?: RunEvent["parent"];
  findings: Finding[];
};

/** A run in at most a few hundred equal slices, for drawing it whole whatever its length. */
export type RunMap = { firstTurn: number; lastTurn: number; mark: TurnMark; contextTokens: number }[];

export type Run = StoredRun & {
  readonly status: RunStatus;
  /** Lines that were skipped, and the like. Front ends must show them. */
  readonly warnings: string[];
  summary(): RunSummary;
  /** Faults come before notes. */
  findings(): Finding[];
  /** How it ended, in words. */
  ending(): Ending;
  identical(): IdenticalGroup[];
  /** Cheap for any turn of any run. Undefined when there is no such turn. */
  row(turn: number): TurnRow | undefined;
  /** Each slice has the most alarming mark and the largest context among its turns. */
  map(): RunMap;
  /** The turn that continues this one: the next, unless conversations are interleaved. */
  next(turn: number): number | undefined;
  /** The end events, which hold the results, of this run's replays, newest first. For a replay, its own. */
  replays(): EndEvent[];
  /** Ignores case. */
  search(text: string): Match[];
  /** Where a blob is on disk, for opening it in another program. */
  blobPath(name: string): string | undefined;
  /** Takes in what a writer has added, and says whether anything changed. Cheap enough to poll. */
  refresh(): boolean;
};

export function summarise(id: string, path: string, state: TraceState, findings: Finding[]): RunSummary {
  const { header, turns, toolCalls, tokens } = state;
  return {
    id,
    path,
    source: header?.source ?? "import",
    format: header?.format ?? "turnscope",
    status: statusOf(state),
    task: header?.task,
    model: state.model ?? header?.model,
    timestamp: header?.timestamp,
    turns,
    toolCalls,
    tokens,
    parent: header?.parent,
    findings,
  };
}

export function statusOf({ header, end }: Pick<TraceState, "header" | "end">): RunStatus {
  if (end) return end.status;
  if (header?.pid === undefined) return "unknown";
  return isAlive(header.pid) ? "running" : "interrupted";
}
