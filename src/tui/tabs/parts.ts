/** What a tab is, and what several draw in the same way. */
import type { CostProfile } from "../../analysis/cost/profile.ts";
import { diffTurns, type TurnDiff } from "../../analysis/diff/turn-diff.ts";
import { worldBetween } from "../../analysis/diff/world.ts";
import type { Run } from "../../runs/run.ts";
import type { Turn, WorldChange } from "../../trace/events.ts";
import { describeCall, type ToolCall } from "../../trace/message.ts";
import type { Hint } from "../keys.ts";
import {
  accent,
  bad,
  faint,
  fit,
  good,
  type Line,
  line,
  type Phrase,
  type Span,
  strong,
  textWidth,
  warn,
  widthOf,
} from "../text/cells.ts";
import { type Rows, wrap } from "../text/flow.ts";

export type DiffOptions = {
  /** Undefined leaves it to the width. */
  isSideBySide?: boolean;
  isMasked: boolean;
  /** Unchanged lines shown around each change. */
  context: number;
};

export type TabProps = DiffOptions & {
  run: Run;
  /** Changes whenever the run, or what is known of it, does. */
  revision?: number;
  turn: number;
  marked?: number;
  /** What is being searched for. */
  query?: string;
  cost?: CostProfile;
  width: number;
};

/** `about` goes into docs/keys.md, and `hints` into the footer. */
export type Tab = { about: string; hints: Hint[]; rows(props: TabProps): Rows };

export const TEXT_HINTS: Hint[] = [
  ["pager", "pager"],
  ["copy", "copy"],
];

/** Rules and columns stop here, however much room there is. */
export const WIDEST = 200;

export function heading(title: Phrase | Phrase[], width: number): Line {
  return fit(line(faint("─ "), ...[title].flat(), " "), Math.min(width, WIDEST), faint("─"));
}

export function diffBetween(a: Turn, b: Turn, { run, isMasked }: TabProps): TurnDiff {
  return diffTurns(a, b, { masked: isMasked, world: worldBetween(a, b, run.blob), header: run.header });
}

export function callRows(call: ToolCall, width: number, sign = "→ ", fate?: Span): Rows {
  const args = describeCall(call).slice(call.name.length);
  const notes = [call.label ?? call.target, call.id && `(${call.id})`]
    .filter(Boolean)
    .map((note) => faint(`  ${note}`));
  return wrap([strong(call.name), args, ...notes, ...(fate?.text ? ["  ", fate] : [])], width, [accent(sign)]);
}

const shownValue = (text: string | undefined) => (text === undefined ? "(absent)" : text || '""');

function changeRow({ attribute, before, after }: WorldChange): Line {
  if (before === undefined && after === undefined) return line(attribute);
  return line(attribute, "  ", bad(shownValue(before)), " → ", good(shownValue(after)));
}

/** Changes to the page, under the element that each happened to. `note` goes beside each, or else once below all. */
export function* worldChanges(changes: WorldChange[], width: number, note = ""): Rows {
  const margin = line("  ");
  const widest = Math.max(0, ...changes.map((change) => widthOf(changeRow(change))));
  const isNoteBeside = note !== "" && widest + textWidth(note) + 6 <= width;
  for (const [at, change] of changes.entries()) {
    if (change.element !== changes[at - 1]?.element) yield* wrap(strong(change.element), width, margin);
    const row = isNoteBeside ? [...fit(changeRow(change), widest + 2), warn(note)] : changeRow(change);
    yield* wrap(row, width, line("    "), line("      "));
  }
  if (note && !isNoteBeside) yield* wrap(warn(note), width, margin);
}
