/** How the screen is shared out, and what is laid out in the parts that scroll. Both drawing and moving need to know. */
import { LRUCache } from "lru-cache";
import { messageOf } from "../../trace/errors.ts";
import type { TabProps } from "../tabs/parts.ts";
import { TABS, type TabName } from "../tabs/table.ts";
import { bad, plain } from "../text/cells.ts";
import { DIVIDER, type Rows, wrap } from "../text/flow.ts";
import { type Scrollable, scrollable } from "../text/scroll.ts";
import { diagnosisHeight } from "../views/diagnosis.ts";
import type { InRun, InSheet, RunView, State } from "./state.ts";

export const SMALLEST = { columns: 40, rows: 12 };

/** Inside a margin of one cell on each side, and above the footer and the row on which Ink keeps its cursor. */
export function roomOf({ columns, rows }: State): { width: number; height: number } {
  return { width: Math.max(columns, SMALLEST.columns) - 2, height: Math.max(rows, SMALLEST.rows) - 2 };
}

/** Of a table under a title and a blank row. */
export const tableHeight = (state: State): number => roomOf(state).height - 2;

export type RunLayout = {
  width: number;
  diagnosisHeight: number;
  /** Blank rows between the title, the diagnosis, the map and the panes. */
  gap: number;
  paneHeight: number;
  /** Zero when the turn takes the whole width. */
  timelineWidth: number;
  /** Zero when the timeline takes the whole width. */
  turnWidth: number;
};

const NARROWEST_FOR_BOTH = 76;
const NARROWEST_FOR_READING = 110;
const NARROWEST_SIDE_BY_SIDE = 130;
const SHORTEST_WITH_GAPS = 26;

function timelineWidthFor(width: number, focus: "timeline" | "turn"): number {
  if (focus === "turn" && width < NARROWEST_FOR_READING) return 0;
  return width < NARROWEST_FOR_BOTH ? width : Math.min(Math.max(Math.round(width * 0.3), 32), 60);
}

export function runLayout(state: InRun): RunLayout {
  const { width, height } = roomOf(state);
  const timelineWidth = timelineWidthFor(width, state.view.focus);
  const turnWidth = timelineWidth > 0 ? Math.max(width - timelineWidth - DIVIDER.text.length, 0) : width;
  const gap = height >= SHORTEST_WITH_GAPS ? 1 : 0;
  // A turn that is being read on a small screen gets the diagnosis's rows too.
  const isReading = timelineWidth === 0 && gap === 0;
  const diagnosis = isReading ? 0 : diagnosisHeight(state.view.run, width, Math.floor(height / 3), gap > 0);
  // Around the diagnosis are the title, the map and the tabs.
  const paneHeight = height - diagnosis - 3 * (1 + gap);
  return { width, diagnosisHeight: diagnosis, gap, paneHeight, timelineWidth, turnWidth };
}

export function isSideBySide({ diff }: State, width: number): boolean {
  return diff.isSideBySide ?? width >= NARROWEST_SIDE_BY_SIDE;
}

function* rowsOfTab({ tab, ...props }: TabProps & { tab: TabName }): Rows {
  try {
    if (props.run.turnCount > 0) yield* TABS[tab].rows(props);
  } catch (error) {
    // The file can be deleted or replaced while it is open. That costs this pane, not the session.
    yield* wrap(bad(`Cannot show turn ${props.turn}: ${messageOf(error)}`), props.width);
  }
}

const laidOut = new LRUCache<object, { settings: string; rows: Scrollable }>({ max: 4 });

/** Scrolling goes on with the rows already laid out, for as long as their subject and settings stay the same. */
function kept(subject: object, given: object, layOut: () => Rows): Scrollable {
  const [known, settings] = [laidOut.get(subject), JSON.stringify(given)];
  const rows = known?.settings === settings ? known.rows : scrollable(layOut());
  laidOut.set(subject, { settings, rows });
  return rows;
}

function tabSettings({ tab, turn, marked, search, revision }: RunView) {
  return { tab, turn, marked, query: search?.query, revision };
}

const optionsAt = (width: number, state: State) => ({ ...state.diff, width, isSideBySide: isSideBySide(state, width) });

export function tabRows(state: InRun): Scrollable {
  const { run, cost } = state.view;
  const { turnWidth, width } = runLayout(state);
  const settings = { ...optionsAt(turnWidth || width, state), ...tabSettings(state.view) };
  return kept(run, settings, () => rowsOfTab({ ...settings, run, cost }));
}

export function sheetRows(state: InSheet): Scrollable {
  const options = optionsAt(roomOf(state).width, state);
  return kept(state.sheet.rows, [options, state.view?.revision], () => state.sheet.rows(options));
}

/** The open sheet or tab, whole and unwrapped, for another program. */
export function shownText({ sheet, view, diff }: State): string {
  const whole = { ...diff, width: Number.POSITIVE_INFINITY, isSideBySide: false };
  const rows =
    sheet?.rows(whole) ?? (view && rowsOfTab({ ...whole, ...tabSettings(view), run: view.run, cost: view.cost }));
  return `${Array.from(rows ?? [], plain).join("\n")}\n`;
}
