/** The parts of the screen that scroll: a turn's tabs, and the sheets. */
import { messageOf } from "../../trace/errors.ts";
import type { DiffOptions, RunView, Sheet, State, Tab } from "../state/state.ts";
import { bad, faint, plain } from "../text/cells.ts";
import { type Rows, wrap } from "../text/flow.ts";
import { lastResult, type Scrollable, scrollable } from "../text/scroll.ts";
import { compareSheet } from "./compare.ts";
import { findingsSheet } from "./diagnosis.ts";
import { helpSheet } from "./help.ts";
import { layoutOf } from "./layout.ts";
import { diffTab } from "./tabs/diff.ts";
import { inputTab } from "./tabs/input.ts";
import { pageTab } from "./tabs/page.ts";
import { replayTab } from "./tabs/replay.ts";
import { replyTab } from "./tabs/reply.ts";

const TAB_VIEWS: Record<Tab, (view: RunView, width: number, options: DiffOptions) => Rows> = {
  "Input diff": diffTab,
  Input: inputTab,
  Reply: replyTab,
  Page: pageTab,
  Replay: replayTab,
};

function* tab(view: RunView, width: number, options: DiffOptions): Rows {
  try {
    if (view.run.turnCount > 0) yield* TAB_VIEWS[view.tab](view, width, options);
  } catch (error) {
    // The file can be deleted or replaced while it is open. That costs this pane, not the session.
    yield* wrap(bad(`Cannot show turn ${view.turn}: ${messageOf(error)}`), width);
  }
}

function sheet(shown: Sheet, width: number, options: DiffOptions): Rows {
  if (shown.kind === "compare") return compareSheet(shown.comparison, width, options);
  return shown.kind === "help" ? helpSheet(width) : findingsSheet(shown.run, width);
}

const NARROWEST_SIDE_BY_SIDE = 130;

export function isSideBySide(state: State): boolean {
  return state.diff.isSideBySide ?? layoutOf(state).turnWidth >= NARROWEST_SIDE_BY_SIDE;
}

const lastTab = lastResult<Scrollable>();
const lastSheet = lastResult<Scrollable>();

export function tabRows(view: RunView, state: State): Scrollable {
  if (view.isLoading) return scrollable([[faint("Reading…")]]);
  const layout = layoutOf(state);
  const width = layout.turnWidth || layout.width;
  const dependencies = [view.run, view.revision, view.turn, view.marked, view.tab, view.search, width, state.diff];
  return lastTab(dependencies, () =>
    scrollable(tab(view, width, { ...state.diff, isSideBySide: isSideBySide(state) })),
  );
}

export function sheetRows(shown: Sheet, state: State): Scrollable {
  const { width } = layoutOf(state);
  const subject = shown.kind === "compare" ? shown.comparison : state.view?.run;
  return lastSheet([shown.kind, subject, state.view?.revision, width, state.diff], () =>
    scrollable(sheet(shown, width, { ...state.diff, isSideBySide: isSideBySide(state) })),
  );
}

/** The open tab or sheet, whole and unwrapped, for another program. */
export function shownText(state: State): string | undefined {
  const width = Number.POSITIVE_INFINITY;
  const options = { ...state.diff, isSideBySide: false };
  const rows = state.sheet ? sheet(state.sheet, width, options) : state.view && tab(state.view, width, options);
  return rows && `${Array.from(rows, plain).join("\n")}\n`;
}
