import { fit, tokensAtMost } from "./budget.ts";
import { linesOf } from "./lines.ts";
import type { Snapshot } from "./snapshot.ts";
import { abridge, quoted } from "./tree.ts";

/** Turns the whole page into what the model is shown. `budget` is in tokens. */
export type Pruner = (snapshot: Snapshot, options: { budget: number }) => string;

export const DEFAULT_BUDGET = 3000;

/** Keeps state, on controls and on the elements around them, whatever else it trims. */
export const state: Pruner = (snapshot, { budget }) => {
  const { scroll, viewport, notices = [] } = snapshot;
  const furthest = scroll.height - viewport.height;
  const head = headOf(snapshot);
  if (furthest > 0 || scroll.x !== 0) {
    head.push(`scroll: ${scroll.y} of ${Math.max(furthest, 0)} px${scroll.x ? `, ${scroll.x} px across` : ""}`);
  }
  head.push(...notices.map((notice) => `notice: ${notice}`));
  return viewOf(snapshot, head, budget, true);
};

/** Saves tokens the usual way: of each element it keeps the role, the name and the text. */
export const naive: Pruner = (snapshot, { budget }) => viewOf(snapshot, headOf(snapshot), budget, false);

function viewOf(snapshot: Snapshot, head: string[], budget: number, withState: boolean): string {
  const room = budget - tokensAtMost(head.join("\n"));
  return [...head, ...fit(linesOf(snapshot, { withState }), snapshot, room)].join("\n");
}

function headOf({ url, title, tabs = [], dialog }: Snapshot): string[] {
  const head = [`url: ${abridge(url, 200)}`];
  if (title) head.push(`title: ${quoted(title, 120)}`);
  head.push(...tabs.map((tab, index) => `tab ${index + 1}${tab.active ? " (this one)" : ""}: ${abridge(tab.url, 80)}`));
  if (dialog) head.push(`dialog: ${dialog.type} ${quoted(dialog.message, 300)} blocks the page until it is answered`);
  return head;
}
