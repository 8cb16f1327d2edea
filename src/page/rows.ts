/** The row of a list or table that an element is in, which tells one "Delete" button from the next. */
import type { PageElement, Snapshot } from "./snapshot.ts";
import { classesOf } from "./state.ts";
import { childElements, pathTo, textOf } from "./tree.ts";

export type Row = { ref: string; words: string };

const ROW_ROLE = /^(?:row|listitem|article|treeitem)$/;
const ROW_TAG = /^(?:tr|li|article)$/;
const DEEPEST = 8;

export function rowOf({ root }: Snapshot, ref: string): Row | undefined {
  const row = rowIn(pathTo(root, ref));
  return row && { ref: row.ref, words: textOf(row) };
}

/** `path` runs from the root to the element, which may be the row itself. */
export function rowIn(path: PageElement[]): PageElement | undefined {
  const near = path.slice(-DEEPEST);
  const hasWords = (element: PageElement) => /[\p{L}\p{N}]/u.test(textOf(element));
  return (
    near.findLast((each) => (ROW_TAG.test(each.tag) || ROW_ROLE.test(each.role ?? "")) && hasWords(each)) ??
    near.findLast((each, at) => isRepeated(each, near[at - 1]) && hasWords(each))
  );
}

/** Many lists are plain boxes, and known only by having several that are built alike. */
function isRepeated(element: PageElement, parent: PageElement | undefined): boolean {
  const buildOf = (each: PageElement) => [each.tag, classesOf(each)[0], childElements(each)[0]?.tag].join();
  const parts = element.children.filter((child) => typeof child !== "string" || child.trim());
  if (!parent || parts.length < 2 || childElements(element).length === 0) return false;
  return childElements(parent).some((other) => other !== element && buildOf(other) === buildOf(element));
}
