/** All that the viewer is told, whether by the server or by the file it came in. Plain JSON. */

import type { TurnDiff } from "../analysis/diff/turn-diff.ts";
import type { Ending } from "../analysis/ending.ts";
import type { TurnRow } from "../analysis/report.ts";
import type { ReplayResult } from "../replay/result.ts";
import type { RunMap, RunSummary } from "../runs/run.ts";
import type { Delta, OutcomeEvent, RunEvent, Turn } from "../trace/events.ts";
import type { Message } from "../trace/message.ts";

/** The timeline is fetched and drawn a page at a time, so a run of any length costs the same. */
export const ROWS_PER_PAGE = 200;

export type Problem = { error: string; cure?: string };

/** Without its path: a report is passed on, and should not tell of the machine that made it. */
export type ListedRun = Omit<RunSummary, "path" | "parent">;

export type Replay = Omit<ReplayResult, "source">;

export type Overview = ListedRun &
  Pick<RunEvent, "fidelity" | "fidelityNote"> & {
    answer?: string;
    reason?: string;
    ending: Ending;
    warnings: string[];
    map: RunMap;
    /** The newest first. */
    replays: Replay[];
  };

export type TurnView = Pick<Turn, "turn" | "reply" | "error" | "usage" | "latencyMs" | "attempts"> & {
  model?: string;
  row?: TurnRow;
  outcome?: OutcomeEvent;
  plan?: string;
  url?: string;
  /** The names of the screenshots around the action. */
  before?: string;
  after?: string;
  /** Against the turn that continues this one. */
  diff?: TurnDiff;
};

/** What the page needs to know of its server. `models` is absent when it may not start tasks. */
export type Listing = { runs: ListedRun[]; models?: string[] };

/** The task that the serving process is running, or ran last. */
export type Task = { phase: "running" | "stopping" | "ended"; run?: string; problem?: Problem };

/** The socket's text messages. Its binary ones are JPEG frames of the agent's browser. */
export type Notice = { type: "task"; task?: Task } | { type: "changed" };

/** A turn's messages. `[start, length]` stands for those of the earlier turn `base`. */
export type History = { base?: number; parts: (Message | [number, number])[] };

/** A whole run, inside a report. */
export type Archive = {
  overview: Overview;
  rows: TurnRow[];
  /** For each turn, as what changed since the turn before: the JSON of its `TurnView`, `History` and other input. */
  views: Delta[];
  histories: Delta[];
  settings: Delta[];
  /** Data URLs by blob name. */
  pictures: Record<string, string>;
};
