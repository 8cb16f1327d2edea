/** All that the viewer is told, whether by the server or by the file it came in. Plain JSON. */

import type { CostProfile } from "../analysis/cost/profile.ts";
import type { TurnDiff } from "../analysis/diff/turn-diff.ts";
import type { WorldDiff } from "../analysis/diff/world.ts";
import type { Ending } from "../analysis/ending.ts";
import type { TurnRow } from "../analysis/report.ts";
import type { Box } from "../page/snapshot.ts";
import type { ReplayResult } from "../replay/result.ts";
import type { WhyResult } from "../replay/why/result.ts";
import type { RunMap, RunSummary } from "../runs/run.ts";
import type { ScannedRun, ScanResult } from "../runs/scan/result.ts";
import type { OutcomeEvent, RunEvent, StoredResult, Turn, TurnEvent } from "../trace/events.ts";

/** The timeline is fetched and drawn a page at a time, so a run of any length costs the same. */
export const ROWS_PER_PAGE = 200;

/** The first turn of the page that holds a turn. */
export const pageOf = (turn: number): number => Math.floor(Math.max(turn - 1, 0) / ROWS_PER_PAGE) * ROWS_PER_PAGE + 1;

/** The server says something on the socket at least this often, so that silence means trouble. */
export const HEARTBEAT_MS = 2000;

export type Problem = { error: string; cure?: string };

/** Without its path: a report is passed on, and should not tell of the machine that made it. */
export type ListedRun = Omit<RunSummary, "path" | "parent">;

export type Replay = Omit<ReplayResult, "source">;

export type Why = Omit<WhyResult, "source">;

export type Overview = ListedRun &
  Pick<RunEvent, "fidelity" | "fidelityNote" | "notReplayable"> & {
    answer?: string;
    reason?: string;
    /** What a grader said, in the log or in the scan that the run was opened from. */
    passed?: boolean;
    ending: Ending;
    warnings: string[];
    map: RunMap;
    /** The newest first. For a replay, its own result. */
    replays: Replay[];
    /** Likewise, the searches of `why`. */
    whys: Why[];
    /** The run that this one replays or forks. `id` is present when the page can open it. */
    origin?: { name: string; id?: string; turn?: number };
  };

export type Row = TurnRow & Pick<Turn, "replayOf">;

export type TurnView = Pick<Turn, "turn" | "reply" | "error" | "usage" | "latencyMs" | "attempts" | "replayOf"> & {
  model?: string;
  row?: TurnRow;
  outcome?: OutcomeEvent;
  /** Those of `outcome`, or for a log that has none, what follows the reply in the next input. */
  results: StoredResult[];
  /** As this turn's reply left it. */
  plan?: string;
  url?: string;
  /** The names of the screenshots around the action. */
  before?: string;
  after?: string;
  /** Against the turn that continues this one. */
  diff?: TurnDiff;
  /** For a blind spot: what the model was told of the page before the action and after it. */
  told?: { before: string; after: string };
  /** For a blind spot: where the elements that changed were before the action. */
  boxesBefore?: Box[];
};

/** What the page needs to know of its server. `models` is absent when it may not start tasks. */
export type Listing = { runs: ListedRun[]; models?: string[] };

export type Scan = Omit<ScanResult, "runs"> & { runs: Omit<ScannedRun, "path">[] };

/** The task that the serving process is running, or ran last. It has no `run` until its page is open. */
export type Task = {
  phase: "running" | "stopping" | "ended";
  run?: string;
  problem?: Problem;
  /** The model call under way: what it is doing, and since when. `isTroubled` once anything has failed. */
  call?: { text: string; since: number; isTroubled: boolean };
};

/** The socket's text messages. Its binary ones are JPEG frames of the agent's browser. */
export type Notice = { type: "task"; task?: Task } | { type: "changed" } | { type: "alive" };

/** A turn as a trace stores it, with what the page could not work out for want of the unpruned pages. */
export type ArchivedTurn = TurnEvent & {
  outcome?: OutcomeEvent;
  next?: number;
  /** Against `next`, where no effect was recorded. */
  worldDiff?: WorldDiff;
  boxesBefore?: Box[];
};

/** A whole run, inside a report. */
export type Archive = {
  overview: Overview;
  rows: Row[];
  cost: CostProfile;
  turns: ArchivedTurn[];
  /** Data URLs by blob name. */
  pictures: Record<string, string>;
};

/** What a report holds. */
export type Contents = { run: Archive } | { scan: Scan };
