/** An open run: its title, diagnosis and map, then the timeline beside the selected turn. */
import { labelOf } from "../../model/label.ts";
import type { Run } from "../../runs/run.ts";
import { compact, counted, excerpt } from "../../trace/text.ts";
import { type RunView, type State, TABS } from "../state/state.ts";
import {
  accent,
  faint,
  fit,
  highlight,
  type Line,
  line,
  RULE,
  type Span,
  spread,
  strong,
  widthOf,
} from "../text/cells.ts";
import { DIVIDER } from "../text/flow.ts";
import type { Window } from "../text/scroll.ts";
import { diagnosis } from "./diagnosis.ts";
import type { Layout } from "./layout.ts";
import { mapLine } from "./map.ts";
import { statusLabel } from "./marks.ts";
import { tabRows } from "./reading.ts";
import { timeline } from "./timeline.ts";

function title(run: Run, width: number): Line {
  const { id, status, model, turns, tokens, task, findings } = run.summary();
  const looping = findings.reduce((sum, { kind, tokensWasted = 0 }) => sum + (kind === "loop" ? tokensWasted : 0), 0);
  const facts = line(
    strong(excerpt(id, Math.floor(width / 3))),
    "  ",
    statusLabel(status),
    "  ",
    counted(turns, "turn"),
  );
  const extras = [
    tokens === undefined ? "" : `  ${compact(tokens)} tokens`,
    model ? faint(`  ${labelOf(model)}`) : "",
    looping > 0 ? `  ${compact(looping)} tokens spent looping` : "",
  ];
  // A fact is shown whole or not at all; the task takes what is left.
  for (const extra of extras) if (widthOf(line(...facts, extra)) <= width) facts.push(...line(extra));
  return width - widthOf(facts) > 20 ? [...facts, ...line(faint(`  ${excerpt(task ?? "", width)}`))] : facts;
}

/** Says which way there is more to read. */
export function scrollSigns({ top, hasMore }: Window): Line {
  return top > 0 || hasMore ? line(faint(` ${top > 0 ? "↑" : ""}${hasMore ? "↓" : ""}`)) : [];
}

function tabBar({ tab, focus }: RunView, window: Window, width: number, lead: Line): Line {
  const active: Span = { text: ` ${tab} `, tone: focus === "turn" ? "accent" : undefined, isMarked: true };
  const all = [...lead, ...TABS.map((name) => (name === tab ? active : faint(` ${name} `)))];
  return spread(widthOf(all) <= width ? all : [...lead, active], scrollSigns(window), width, RULE);
}

function position({ turn, run, isFollowing, marked }: RunView): Line {
  const place = run.turnCount > 0 ? `Turn ${turn} of ${run.turnCount} ` : "Turns ";
  return line(faint("─ "), place, accent(marked ? `* ${marked} marked ` : isFollowing ? "following " : ""));
}

function padded(rows: Line[], height: number): Line[] {
  return Array.from({ length: height }, (_, at) => rows[at] ?? []);
}

function panes(view: RunView, state: State, { timelineWidth, turnWidth, bodyHeight }: Layout): Line[] {
  const turns = () => [
    fit(position(view), timelineWidth, RULE),
    ...timeline(view, state.areLoopsFolded, timelineWidth, bodyHeight),
  ];
  if (turnWidth === 0) return turns();

  const window = tabRows(view, state).window(view.top, bodyHeight);
  const turn = [
    tabBar(view, window, turnWidth, timelineWidth === 0 ? position(view) : []),
    ...window.rows.map((row) => highlight(row, view.search?.query ?? "")),
  ];
  if (timelineWidth === 0) return turn;
  const row = (left: Line, at: number) => [
    ...fit(left, timelineWidth),
    at === 0 ? faint("─┬─") : DIVIDER,
    ...(turn[at] ?? []),
  ];
  return padded(turns(), bodyHeight + 1).map(row);
}

export function runScreen(view: RunView, state: State, layout: Layout): Line[] {
  const { run, turn } = view;
  const { width, diagnosisHeight, gap } = layout;
  return [
    ...padded([title(run, width)], 1 + gap),
    ...padded(diagnosis(run, turn, width, diagnosisHeight, gap > 0), diagnosisHeight + gap),
    ...padded([mapLine(run.map(), turn, width)], 1 + gap),
    ...panes(view, state, layout),
  ];
}
