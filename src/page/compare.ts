/** Of all that differs between two snapshots, what a person would put down to the action. */
import { type Difference, differencesBetween } from "./differences.ts";
import type { Evidence } from "./evidence.ts";
import { canExplain } from "./restyle.ts";
import { isControl, isMessage, isTextField } from "./roles.ts";
import type { PageElement, Snapshot } from "./snapshot.ts";
import { elementsOf, pathTo } from "./tree.ts";

export type Change = Pick<Difference, "element" | "parent" | "place" | "attribute" | "before" | "after" | "edit"> & {
  /** For an attribute that matters only for what it paints: that paint. */
  paint?: Difference;
};

/** What happened, such as `added` or `text`. A page may have attributes of those names too, and `hidden` is one. */
export const kindOf = ({ edit, attribute }: Change): string => (edit ? "edit" : attribute);
export const isArrival = (change: Change): boolean => /^(?:added|shown)$/.test(kindOf(change));
export const isDeparture = (change: Change): boolean => /^(?:removed|hidden)$/.test(kindOf(change));

/** The most telling first: where the page is, then state, then content, then mere looks. */
export function changesBetween(before: Snapshot, after: Snapshot, evidence: Evidence): Change[] {
  const ofPage = pageChanges(before, after, evidence);
  if (isAnotherPage(before, after)) return ofPage;

  const differences = differencesBetween(before, after, evidence).filter(({ blame }) => blame !== "other");
  const ofKind = (kind: Difference["kind"]) => differences.filter((difference) => difference.kind === kind);
  const state = ofKind("edit").filter(({ edit, element }) => edit?.isEvident && !element.hidden && isSizeable(element));
  const content = ofKind("content").filter((each) => each.blame === "action" || isMoreThanAHint(each, after, evidence));
  const painted = paintedChanges(differences, evidence);
  const hasOthers = state.length + content.length + painted.length > 0 || before.url !== after.url;
  const reveals = ofKind("reveal").filter(
    (each) => hasOthers || each.blame === "action" || evidence.isRestyled || isMoreThanAHint(each, after, evidence),
  );

  const isFirst = ({ attribute }: Change) => attribute === "url";
  const changes: Change[] = [
    ...ofPage.filter(isFirst),
    ...state,
    ...content,
    ...painted.filter(({ edit }) => edit && !edit.isEvident),
    ...reveals,
    ...painted.filter(({ edit }) => !edit),
    ...ofPage.filter((change) => !isFirst(change)),
  ];
  return changes.length > FEW_CHANGES ? withMessagesEarly(changes, after) : changes;
}

const FEW_CHANGES = 4;

/** Of many changes only the first are told, and a toast comes at the very end of its document. */
function withMessagesEarly(changes: Change[], { root, styles }: Snapshot): Change[] {
  const inMessages = new Set(
    elementsOf(root)
      .filter((each) => isMessage(each, styles))
      .flatMap(elementsOf),
  );
  const isNews = (change: Change) =>
    (isArrival(change) || kindOf(change) === "text") && Boolean(change.after) && inMessages.has(change.element);
  const [first, ...rest] = changes;
  const news = rest.filter(isNews).slice(-2);
  return first ? [first, ...news, ...rest.filter((change) => !news.includes(change))] : [];
}

export function isAnotherPage(before: Snapshot, after: Snapshot): boolean {
  return before.url !== after.url && before.root.ref !== after.root.ref;
}

const isSizeable = ({ tag, box }: PageElement) => tag !== "img" || Math.max(box[2], box[3]) > 2;

/**
 * Paint counts when an edit by the action explains it, and the edit is what is reported.
 * Paint that nothing explains is the work of `:hover`, `:focus` or an animation.
 */
function paintedChanges(differences: Difference[], evidence: Evidence): Change[] {
  const paints = differences.filter(({ kind }) => kind === "paint" || kind === "reveal");
  const explains = ({ declared = {} }: Difference, paint: Difference) => canExplain(declared, paint.attribute);
  const explained = new Map<Difference, Difference>();
  for (const paint of paints) {
    const reasons = paint.reasons.filter((reason) => explains(reason, paint));
    const likely = reasons.filter(
      ({ edit, attribute }) => edit?.isEvident || attribute === "class" || attribute === "style",
    );
    for (const reason of likely.length > 0 ? likely : reasons) if (!explained.has(reason)) explained.set(reason, paint);
  }

  // A selector can reach sideways and upwards too, with `+`, `~` and `:has()`.
  const distant = differences.filter(
    ({ edit, blame, element }) =>
      edit && blame === "action" && edit.attribute !== "style" && !(element.hidden && !edit.isEvident),
  );
  for (const reason of distant) {
    const paint = explained.size === 0 && paints.find((each) => explains(reason, each));
    if (paint && reason.element.hidden) return [paint];
    if (paint) explained.set(reason, paint);
  }

  const direct = paints
    .filter(
      ({ kind, reasons, blame }) =>
        kind === "paint" && reasons.length === 0 && (blame === "action" || evidence.isRestyled),
    )
    .filter(({ element }, at, all) => element !== all[at - 1]?.element);
  return [...[...explained].map(([reason, paint]) => ({ ...reason, paint })), ...direct];
}

/** The pointer and the focus bring up tooltips wherever they go. A menu, or help for a field, is another matter. */
function isMoreThanAHint({ element, before, after }: Difference, page: Snapshot, { gesture }: Evidence): boolean {
  if (gesture === "hover" || gesture === "keys") return true;
  const parts = elementsOf(element).filter(({ hidden }) => !hidden);
  if (parts.some(({ role }) => role === "tooltip")) return false;
  const texts = parts.filter(({ children }) =>
    children.some((child) => typeof child === "string" && /\p{L}/u.test(child)),
  );
  if (texts.length > 1) return true;
  if (after === undefined || (before !== undefined && element.ref === page.focus) || texts.length === 0) return false;
  const focused = page.focus ? pathTo(page.root, page.focus).at(-1) : undefined;
  return (before === undefined && parts.some(isControl)) || (focused !== undefined && isTextField(focused));
}

function pageChanges(before: Snapshot, after: Snapshot, { causes, gesture }: Evidence): Change[] {
  const values = (page: Snapshot) => ({
    // A link to "#" that does nothing else leaves only this behind.
    url: page.url.replace(/#$/, ""),
    title: page.title,
    scroll: `${page.scroll.y}${page.scroll.x ? `, ${page.scroll.x} across` : ""}`,
    tabs: String(page.tabs?.length ?? 1),
    dialog: page.dialog?.message,
  });
  const [old, now] = [values(before), values(after)];
  const isOwnDoing = (name: string) => /noise|background/.test(causes.get(after.root.ref)?.get(`@${name}`) ?? "");
  const changes: Change[] = (["url", "dialog", "tabs", "title", "scroll"] as const)
    .filter((name) => old[name] !== now[name] && !isOwnDoing(name))
    .filter((name) => name !== "scroll" || !isAnotherPage(before, after))
    .map((name) => ({ element: after.root, place: "", attribute: name, before: old[name], after: now[name] }));

  const focused = after.focus !== before.focus && pathTo(after.root, after.focus ?? "").at(-1);
  if (!focused || gesture === "fill" || isAnotherPage(before, after)) return changes;
  // A click takes the focus wherever it lands. It is news when a script sends it on to a field.
  const isSentOn = causes.get(focused.ref)?.get("focus") === "action" && isTextField(focused) && !focused.hidden;
  if (gesture !== "keys" && !isSentOn) return changes;
  return [...changes, { element: focused, place: "", attribute: "focused", before: before.focus, after: after.focus }];
}
