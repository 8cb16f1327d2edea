/** Whether an action that was chosen for one state of a page still means the same after the actions before it. */
import { type PageAction, refsOf, SCREEN } from "./actions.ts";
import { rowOf } from "./rows.ts";
import type { Snapshot } from "./snapshot.ts";
import { describe, pathTo, quoted } from "./tree.ts";

/** These take the page as they find it. */
const FOR_ANY_PAGE = /^(?:navigate|back|tab|wait|find|read|look)$/;

/** `seen` is the page that the model was shown, and `earlier` what it has done since. Undefined if `action` can run. */
export function whyStale(action: PageAction, earlier: PageAction[], seen: Snapshot, now: Snapshot): string | undefined {
  if (now.dialog) return action.name === "dialog" ? undefined : "a dialog opened";
  if (FOR_ANY_PAGE.test(action.name)) return undefined;
  if (seen.root.ref !== now.root.ref) return "another page opened";
  const isOnScreen = Object.values(action.args).includes(SCREEN);
  if (isOnScreen && (seen.scroll.x !== now.scroll.x || seen.scroll.y !== now.scroll.y)) return "the page has scrolled";
  const touched = earlier.flatMap(refsOf).flatMap((ref) => [ref, rowOf(seen, ref)?.ref]);
  return refsOf(action)
    .map((ref) => whyNotTheSame(ref, touched, seen, now))
    .find(Boolean);
}

/** A list that is drawn again may keep its elements and move their words, so to be there still is not enough. */
function whyNotTheSame(ref: string, touched: (string | undefined)[], seen: Snapshot, now: Snapshot) {
  const [was, is] = [seen, now].map(({ root }) => pathTo(root, ref).at(-1));
  // A ref that was never there is the model's mistake, which the action will report.
  if (!was) return undefined;
  const name = `[${ref}] ${describe(was)}`;
  if (!is || (is.hidden && !was.hidden)) return `${name} is gone`;
  if (is.isBehindModal && !was.isBehindModal) return `a dialog now covers ${name}`;
  // The model expects what it has worked to answer: "Add" turns into "Added", and the count beside it rises.
  if (!touched.includes(ref) && describe(is) !== describe(was)) return `${name} is now ${describe(is)}`;
  const [oldRow, row] = [rowOf(seen, ref), rowOf(now, ref)];
  if (!oldRow || !row || oldRow.words === row.words || touched.includes(oldRow.ref)) return undefined;
  return `${name} is now in the row ${quoted(row.words, 60)}`;
}
