/** How the screen is shared out. */
import type { State } from "../state/state.ts";
import { DIVIDER } from "../text/flow.ts";
import { diagnosisHeight } from "./diagnosis.ts";

export const SMALLEST = { columns: 40, rows: 12 };

export type Layout = {
  /** Inside a margin of one cell on each side. */
  width: number;
  /** The rows above the footer. */
  height: number;
  diagnosisHeight: number;
  /** Blank rows between the title, the diagnosis, the map and the panes. */
  gap: number;
  /** The rows of whatever scrolls. */
  bodyHeight: number;
  /** Zero when the turn takes the whole width. */
  timelineWidth: number;
  /** Zero when the timeline takes the whole width. */
  turnWidth: number;
};

const NARROWEST_FOR_BOTH = 76;
const NARROWEST_FOR_READING = 110;
const SHORTEST_WITH_GAPS = 26;

function timelineWidthFor(width: number, focus: "timeline" | "turn"): number {
  if (focus === "turn" && width < NARROWEST_FOR_READING) return 0;
  return width < NARROWEST_FOR_BOTH ? width : Math.min(Math.max(Math.round(width * 0.3), 32), 60);
}

export function layoutOf({ columns, rows, view, sheet }: State): Layout {
  const width = Math.max(columns, SMALLEST.columns) - 2;
  // The footer takes one row, and Ink keeps its cursor on another.
  const height = Math.max(rows, SMALLEST.rows) - 2;
  if (sheet || !view) {
    return {
      width,
      height,
      diagnosisHeight: 0,
      gap: 0,
      bodyHeight: height - (sheet ? 1 : 3),
      timelineWidth: 0,
      turnWidth: width,
    };
  }
  const timelineWidth = timelineWidthFor(width, view.focus);
  const turnWidth = timelineWidth > 0 ? Math.max(width - timelineWidth - DIVIDER.text.length, 0) : width;
  const gap = height >= SHORTEST_WITH_GAPS ? 1 : 0;
  // A turn that is being read on a small screen gets the diagnosis's rows too.
  const isReading = timelineWidth === 0 && gap === 0;
  const diagnosis = isReading ? 0 : diagnosisHeight(view.run, width, Math.floor(height / 3), gap > 0);
  // Around the diagnosis are the title, the map and the tabs.
  return {
    width,
    height,
    diagnosisHeight: diagnosis,
    gap,
    bodyHeight: height - diagnosis - 3 * (1 + gap),
    timelineWidth,
    turnWidth,
  };
}
