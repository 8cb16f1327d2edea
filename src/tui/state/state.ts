/** All that the screen shows, and all that a key can ask of the world. */
import type { CostProfile } from "../../analysis/cost/profile.ts";
import type { Run, RunSummary } from "../../runs/run.ts";
import type { ScanResult } from "../../runs/scan/result.ts";
import type { DiffOptions } from "../tabs/parts.ts";
import type { TabName } from "../tabs/table.ts";
import type { Span } from "../text/cells.ts";
import type { Rows } from "../text/flow.ts";

export type RunList = {
  /** The trace folder, or a file of several runs. */
  origin: string;
  /** Undefined until the list is first looked at. */
  runs?: RunSummary[];
  /** An id, so that the cursor stays on its run while others come and go. */
  selected?: string;
  marked?: string;
  filter: string;
};

export type ScanView = {
  result: ScanResult;
  origin: string;
  /** Whether there is a list of runs to go back to. */
  hasList: boolean;
  /** The selected problem. One past the last stands for all the runs. */
  cursor: number;
  /** Present while that problem's runs are shown. */
  runs?: { cursor: number; filter: string };
};

/** Where in a run a problem shows. */
export type Sighting = { kind: string; firstTurn: number; signature?: string };

export type Hit = { turn: number; tab: TabName };

export type RunView = {
  run: Run;
  /** Counts the times that the run has grown or been replayed, so that what was drawn from it is drawn again. */
  revision: number;
  turn: number;
  marked?: number;
  tab: TabName;
  focus: "timeline" | "turn";
  /** The first visible row of the tab. */
  top: number;
  isFollowing: boolean;
  /** Of the finding that the run was opened for, which the diagnosis prefers to others at the same turn. */
  signature?: string;
  /** Takes a pass over the whole run, so it is made only once its tab is open. */
  cost?: CostProfile;
  search?: { query: string; hits: Hit[] };
};

/** A page of text laid over another screen. */
export type Sheet = { title: string; rows(props: DiffOptions & { width: number }): Rows; top: number };

/** The caret stands between `before` and `after`. An empty field means `fallback`, and without one must be filled. */
export type Field = { label: string; hint?: string; fallback?: string; before: string; after: string };

export type Form = {
  kind: "form";
  fields: Field[];
  /** The field that is being typed in. */
  at: number;
  onSubmit(answers: string[], state: State): Change;
  /** For a form that acts as it is typed in. Leaving by Esc empties it. */
  onEdit?(answer: string, state: State): Change;
};

export type Question = { kind: "question"; text: string; onYes: Effect };

/** A task, a scan or an experiment that this process is running. */
export type Job = { label: string; done?: number; total?: number };

export type State = {
  columns: number;
  rows: number;
  list: RunList;
  scan?: ScanView;
  view?: RunView;
  sheet?: Sheet;
  dialog?: Form | Question;
  job?: Job;
  /** Shown until the next key. */
  notice?: Span;
  diff: DiffOptions;
  areLoopsFolded: boolean;
  /** What the forms offer first. */
  defaults: { models: string; url?: string };
};

export type InRun = State & { view: RunView };
export type InScan = State & { scan: ScanView };
export type InSheet = State & { sheet: Sheet };

export type Effect =
  | { type: "quit" | "suspend" | "redraw" | "cancel" | "list" | "scan" }
  | { type: "open"; id: string; run?: number; at?: Sighting }
  | { type: "remove"; id: string }
  | { type: "cost"; run: Run }
  | { type: "search"; run: Run; query: string }
  | { type: "compare"; refs: [string, string] }
  | { type: "copy"; text: string }
  | { type: "pager" | "editor"; text: string }
  | { type: "screenshot"; path: string }
  | { type: "task"; task: string; url: string; models: string }
  | { type: "replay"; run: Run; turns: string; models: string; isConfirmed?: boolean }
  | { type: "why"; run: Run; turn: number; models: string; match?: string; isConfirmed?: boolean };

/** What a key or a finished effect makes of the state, and what it asks for next. */
export type Change = Partial<State> & { effect?: Effect };

export function initialState(start: Pick<State, "columns" | "rows" | "list" | "scan" | "view" | "defaults">): State {
  return { ...start, diff: { isMasked: false, context: 2 }, areLoopsFolded: true };
}
