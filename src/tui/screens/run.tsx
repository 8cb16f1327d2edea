/** An open run: its title, diagnosis and map, then the timeline beside the selected turn. */
import { Box, Text } from "ink";
import type { ReactNode } from "react";
import { labelOf } from "../../model/label.ts";
import type { Run } from "../../runs/run.ts";
import { compact, counted, excerpt } from "../../trace/text.ts";
import { Row, Rows, Rule } from "../components/rows.tsx";
import type { Hint } from "../keys.ts";
import { type RunLayout, runLayout, tabRows } from "../state/layout.ts";
import type { InRun, RunView } from "../state/state.ts";
import { TAB_NAMES, TABS } from "../tabs/table.ts";
import { accent, faint, highlight, type Line, line, type Span, strong, widthOf } from "../text/cells.ts";
import { scrollSigns } from "../text/scroll.ts";
import { diagnosis } from "../views/diagnosis.ts";
import { mapLine } from "../views/map.ts";
import { statusLabel } from "../views/marks.ts";
import { timeline } from "../views/timeline.ts";
import { runCommands } from "./run-commands.ts";
import type { Screen } from "./screen.ts";

function Title({ run, width }: { run: Run; width: number }): ReactNode {
  const { id, status, model, turns, tokens, task = "", findings } = run.summary();
  const looping = findings.reduce((sum, { kind, tokensWasted = 0 }) => sum + (kind === "loop" ? tokensWasted : 0), 0);
  const name = strong(excerpt(id, Math.floor(width / 3)));
  const facts = line(name, "  ", statusLabel(status), `  ${counted(turns, "turn")}`);
  const extras = [
    tokens === undefined ? "" : `  ${compact(tokens)} tokens`,
    model ? faint(`  ${labelOf(model)}`) : "",
    looping > 0 ? `  ${compact(looping)} tokens spent looping` : "",
  ];
  // A fact is shown whole or not at all; the task takes what is left.
  for (const extra of extras) if (widthOf(line(...facts, extra)) <= width) facts.push(...line(extra));
  const room = width - widthOf(facts);
  return <Row>{room > 20 ? line(...facts, faint(`  ${excerpt(task, room - 2)}`)) : facts}</Row>;
}

type PaneProps = { state: InRun; layout: RunLayout };

function Diagnosis({ state: { view }, layout: { width, diagnosisHeight, gap } }: PaneProps): ReactNode {
  return (
    <Box flexDirection="column" height={diagnosisHeight}>
      <Rows>{diagnosis(view.run, view, width, diagnosisHeight, gap > 0)}</Rows>
    </Box>
  );
}

function position({ turn, run, isFollowing, marked }: RunView): Line {
  const place = run.turnCount > 0 ? `Turn ${turn} of ${run.turnCount} ` : "Turns ";
  return line(faint("─ "), place, accent(marked ? `* ${marked} marked ` : isFollowing ? "following " : ""));
}

function Timeline({ state: { view, areLoopsFolded }, layout: { timelineWidth, paneHeight } }: PaneProps): ReactNode {
  return (
    <Box flexDirection="column" width={timelineWidth}>
      <Rule>{position(view)}</Rule>
      <Rows>{timeline(view, areLoopsFolded, timelineWidth, paneHeight)}</Rows>
    </Box>
  );
}

function Divider({ height }: { height: number }): ReactNode {
  return <Text dimColor>{`─┬─${"\n │".repeat(height)}`}</Text>;
}

/** All the tabs if they fit, closer together if they must, or else only the open one. */
function tabBar({ tab, focus }: RunView, width: number): Line {
  const active: Span = { text: ` ${tab} `, tone: focus === "turn" ? "accent" : undefined, isMarked: true };
  const spaced = (gap: string) => TAB_NAMES.map((name) => (name === tab ? active : faint(` ${name}${gap}`)));
  return [spaced(" "), spaced("")].find((bar) => widthOf(bar) <= width) ?? [active];
}

function TurnPane({ state, layout: { timelineWidth, turnWidth, paneHeight } }: PaneProps): ReactNode {
  const { view } = state;
  const window = tabRows(state).window(view.top, paneHeight);
  const [lead, signs] = [timelineWidth === 0 ? position(view) : [], scrollSigns(window)];
  return (
    <Box flexDirection="column" width={turnWidth}>
      <Rule end={signs}>{[...lead, ...tabBar(view, turnWidth - widthOf([...lead, ...signs]))]}</Rule>
      <Rows>{window.rows.map((row) => highlight(row, view.search?.query ?? ""))}</Rows>
    </Box>
  );
}

function RunScreen(state: InRun): ReactNode {
  const { run, turn } = state.view;
  const layout = runLayout(state);
  const { width, gap, diagnosisHeight, timelineWidth, turnWidth, paneHeight } = layout;
  return (
    <Box flexDirection="column" gap={gap}>
      <Title run={run} width={width} />
      {diagnosisHeight > 0 && <Diagnosis state={state} layout={layout} />}
      <Rows>{[mapLine(run.map(), turn, width)]}</Rows>
      <Box>
        {timelineWidth > 0 && <Timeline state={state} layout={layout} />}
        {timelineWidth > 0 && turnWidth > 0 && <Divider height={paneHeight} />}
        {turnWidth > 0 && <TurnPane state={state} layout={layout} />}
      </Box>
    </Box>
  );
}

function hints({ view: { focus, tab, search } }: InRun): Hint[] {
  const matches: Hint[] = search ? [["match", "nextMatch", "previousMatch"]] : [];
  const tabs: Hint = ["tab", "previousTab", "nextTab"];
  const own = TABS[tab].hints;
  if (focus === "turn")
    return [...matches, ["scroll", "down", "up"], ["back", "back"], tabs, ...own, ["turn", "otherDown", "otherUp"]];
  return [
    ...matches,
    ["turn", "down", "up"],
    tabs,
    ["read", "open"],
    ["evidence", "findings"],
    ["replay", "replay"],
    ["why", "why"],
    ["finding", "nextFinding", "previousFinding"],
    ["search", "search"],
    ["mark", "mark"],
    ["runs", "back"],
    ...own,
  ];
}

export const runScreen: Screen<InRun> = {
  isOpen: ({ view }) => view !== undefined,
  Body: RunScreen,
  hints,
  commands: runCommands,
};
