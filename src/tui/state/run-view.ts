/** Where the cursor of an open run can go. */
import { isFault, type TurnRow } from "../../analysis/report.ts";
import type { Run } from "../../runs/run.ts";
import type { Match } from "../../runs/search.ts";
import type { TabName } from "../tabs/table.ts";
import { isBlamed } from "../tabs/why.ts";
import { runLayout, tabRows } from "./layout.ts";
import type { Change, Hit, InRun, RunView, Sighting } from "./state.ts";

export type Direction = 1 | -1;

const TAB_OF_KIND: Record<string, TabName> = { "cache-break": "Cost", ending: "Reply", "false-success": "Reply" };

/** A run opens where it is asked to, or else on its first fault; without one, a run in progress on its newest turn. */
export function openView(run: Run, at?: Sighting): RunView {
  const faults = run.findings().filter(isFault);
  const firstFault = faults.reduce((first, { firstTurn }) => Math.min(first, firstTurn), Number.POSITIVE_INFINITY);
  const isFollowing = run.status === "running" && faults.length === 0;
  const view: RunView = { run, revision: 0, turn: 1, tab: "Input diff", focus: "timeline", top: 0, isFollowing };
  if (at) return { ...atTurn(view, at.firstTurn), tab: TAB_OF_KIND[at.kind] ?? view.tab, signature: at.signature };
  if (run.header.source === "replay") return { ...view, tab: "Replay" };
  return faults.length > 0 ? atTurn(view, firstFault) : grown(view);
}

export function atTurn(view: RunView, wanted: number): RunView {
  const turn = Math.max(Math.min(wanted, view.run.turnCount), 1);
  if (turn === view.turn) return view;
  return { ...view, turn, top: 0, isFollowing: view.isFollowing && turn === view.run.turnCount };
}

/** After the run's file has changed. It may also have shrunk. */
export function grown(view: RunView): RunView {
  const { run, turn, marked = 0, isFollowing, revision } = view;
  const moved = atTurn(view, isFollowing ? run.turnCount : turn);
  return { ...moved, revision: revision + 1, marked: marked <= run.turnCount ? view.marked : undefined };
}

export function findingFrom({ run, turn }: RunView, direction: Direction): number | undefined {
  const starts = run.findings().map(({ firstTurn }) => firstTurn);
  const ahead = starts.filter((start) => (start - turn) * direction > 0);
  return ahead.sort((a, b) => (a - b) * direction)[0];
}

export function rowFrom(
  { run, turn }: RunView,
  direction: Direction,
  isWanted: (row: TurnRow) => boolean,
): number | undefined {
  for (let at = turn + direction; at >= 1 && at <= run.turnCount; at += direction) {
    const row = run.row(at);
    if (row && isWanted(row)) return at;
  }
  return undefined;
}

const TAB_OF_PART: Record<string, TabName> = { reply: "Reply", result: "Reply", error: "Reply", effect: "Page" };

/** One hit for each tab of each turn that has a match, in order. */
export function hitsOf(matches: Match[]): Hit[] {
  const hits = matches.map(({ turn, where }): Hit => ({ turn, tab: TAB_OF_PART[where] ?? "Input" }));
  return [...new Map(hits.map((hit) => [`${hit.turn} ${hit.tab}`, hit])).values()].sort((a, b) => a.turn - b.turn);
}

export function currentHit({ search, turn, tab }: RunView): number {
  return search?.hits.findIndex((hit) => hit.turn === turn && hit.tab === tab) ?? -1;
}

/** Goes round at either end. */
export function hitFrom(view: RunView, direction: Direction): Hit | undefined {
  const hits = view.search?.hits ?? [];
  const current = currentHit(view);
  if (current >= 0) return hits.at((current + direction) % hits.length);
  if (direction > 0) return hits.find(({ turn }) => turn >= view.turn) ?? hits[0];
  return hits.findLast(({ turn }) => turn <= view.turn) ?? hits.at(-1);
}

export function moveIn(pane: RunView["focus"], state: InRun, by: number): Change {
  const { view } = state;
  if (pane === "timeline") return { view: atTurn(view, view.turn + by) };
  return { view: { ...view, top: tabRows(state).window(view.top + by, runLayout(state).paneHeight).top } };
}

const ROWS_ABOVE_MATCH = 3;

export function showHit({ turn, tab }: Hit, from: InRun): Change {
  const state = { ...from, view: { ...atTurn(from.view, turn), tab, top: 0 } };
  return moveIn("turn", state, (tabRows(state).find(state.view.search?.query ?? "") ?? 0) - ROWS_ABOVE_MATCH);
}

/** Scrolls the Input tab to the next part that `why` blames, going round at either end. Undefined if it blames none. */
export function showBlamed(from: InRun, direction: Direction): Change | undefined {
  const state: InRun = { ...from, view: { ...from.view, tab: "Input", top: 0 } };
  const rows = tabRows(state);
  const height = runLayout(state).paneHeight;
  const tops = rows.where(isBlamed).map((row) => rows.window(row - ROWS_ABOVE_MATCH, height).top);
  const now = from.view.tab === "Input" ? from.view.top : -1;
  const top =
    direction > 0 ? (tops.find((top) => top > now) ?? tops[0]) : (tops.findLast((top) => top < now) ?? tops.at(-1));
  return top === undefined ? undefined : { view: { ...state.view, top } };
}
