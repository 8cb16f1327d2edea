/** Moving the cursor and scrolling. How far either can go depends on what is drawn. */
import { layoutOf } from "../views/layout.ts";
import { sheetRows, tabRows } from "../views/reading.ts";
import { moveInList } from "./run-list.ts";
import { atTurn } from "./run-view.ts";
import type { Change, Hit, RunView, State } from "./state.ts";

export function pageSize(state: State): number {
  return Math.max(layoutOf(state).bodyHeight - 1, 1);
}

export function moveIn(pane: RunView["focus"], view: RunView, state: State, by: number): Change {
  if (pane === "timeline") return { view: atTurn(view, view.turn + by) };
  const { top } = tabRows(view, state).window(view.top + by, layoutOf(state).bodyHeight);
  return { view: { ...view, top } };
}

/** Moves whatever has the focus. */
export function move(state: State, by: number): Change {
  const { sheet, view, list } = state;
  if (sheet) {
    const { top } = sheetRows(sheet, state).window(sheet.top + by, layoutOf(state).bodyHeight);
    return { sheet: { ...sheet, top } };
  }
  return view ? moveIn(view.focus, view, state, by) : { list: moveInList(list, by) };
}

const ROWS_ABOVE_MATCH = 3;

export function showHit({ turn, tab }: Hit, from: RunView, state: State): Change {
  const view = { ...atTurn(from, turn), tab };
  const row = tabRows(view, state).find(view.search?.query ?? "") ?? 0;
  return moveIn("turn", { ...view, top: 0 }, state, row - ROWS_ABOVE_MATCH);
}
