/** All that the screen shows, and all that a key can ask of the world. */
import type { Comparison } from "../../analysis/diff/compare.ts";
import type { Run, RunSummary } from "../../runs/run.ts";
import type { Place } from "../keys.ts";
import type { Span } from "../text/cells.ts";

export const TABS = ["Input diff", "Input", "Reply", "Page", "Replay"] as const;
export type Tab = (typeof TABS)[number];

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

export type Hit = { turn: number; tab: Tab };

export type RunView = {
  run: Run;
  /** Counts the times that the run has grown or been replayed, so that what was drawn from it is drawn again. */
  revision: number;
  turn: number;
  marked?: number;
  tab: Tab;
  focus: "timeline" | "turn";
  /** The first visible row of the tab. */
  top: number;
  isFollowing: boolean;
  /** The run has just opened on a turn so large that the rest of the screen is drawn first. */
  isLoading?: boolean;
  search?: { query: string; hits: Hit[] };
};

/** A page laid over the list or the run. */
export type Sheet = { kind: "help" } | { kind: "findings"; run: Run } | { kind: "compare"; comparison: Comparison };

export type DiffOptions = {
  /** Undefined leaves it to the width. */
  isSideBySide?: boolean;
  isMasked: boolean;
  /** Unchanged lines shown around each change. */
  context: number;
};

/** The caret stands between `before` and `after`. An empty field means `fallback`. */
export type Field = { label: string; hint?: string; fallback?: string; before: string; after: string };

export type Form = {
  kind: "form";
  purpose: "goTo" | "search" | "filter" | "compare" | "replay" | "task";
  fields: Field[];
  /** The field that is being typed in. */
  at: number;
};

export type Question = { kind: "question"; text: string; onYes: Effect };

/** A task or a replay that this process is running. */
export type Job = { label: string; done?: number; total?: number };

export type State = {
  columns: number;
  rows: number;
  list: RunList;
  view?: RunView;
  sheet?: Sheet & { top: number };
  dialog?: Form | Question;
  job?: Job;
  /** Shown until the next key. */
  notice?: Span;
  diff: DiffOptions;
  areLoopsFolded: boolean;
  /** What the forms offer first. */
  defaults: { models: string; url?: string };
};

export type Effect =
  | { type: "quit" | "suspend" | "redraw" | "cancel" }
  | { type: "open" | "remove"; id: string }
  | { type: "search"; run: Run; query: string }
  | { type: "compare"; refs: [string, string] }
  | { type: "copy"; text: string }
  | { type: "pager" | "editor"; text: string }
  | { type: "screenshot"; path: string }
  | { type: "task"; task: string; url: string; models: string }
  | { type: "replay"; run: Run; turns: string; models: string; isConfirmed?: boolean };

/** What a key or a finished effect makes of the state, and what it asks for next. */
export type Change = Partial<State> & { effect?: Effect };

export function initialState(start: Pick<State, "columns" | "rows" | "list" | "view" | "defaults">): State {
  return { ...start, diff: { isMasked: false, context: 2 }, areLoopsFolded: true };
}

export function placeOf({ sheet, view }: State): Place {
  if (sheet) return "sheet";
  return view ? "run" : "runs";
}
