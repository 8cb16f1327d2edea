/** Walks two snapshots side by side and lists all that differs, each with who is to blame. `compare.ts` judges. */
import { alignChildren, contentKey } from "./align.ts";
import { type Edit, editsBetween } from "./edits.ts";
import type { Cause, Declarations, Evidence } from "./evidence.ts";
import { isVisible, movement, restylings } from "./paint.ts";
import { declaredBy, isPaintedUnseen } from "./restyle.ts";
import type { PageElement, Snapshot } from "./snapshot.ts";
import { elementsOf, squash, textOf } from "./tree.ts";

/** As far as it matters here: `other` is whatever would have happened without the action. */
export type Blame = "action" | "attention" | "other";

export type Difference = {
  /** `paint` and `reveal` are done by style sheets; the others are in the document itself. */
  kind: "edit" | "content" | "reveal" | "paint";
  element: PageElement;
  parent?: PageElement;
  /** Where it is in the tree, which outlasts a re-render. */
  place: string;
  attribute: string;
  before?: string;
  after?: string;
  edit?: Edit;
  /** For an edit: what it switched on or off. */
  declared?: Declarations;
  /** Absent when no change to the document lies behind it. */
  blame?: Blame;
  /** The nearest edits by the action, on the element or around it, that a style sheet could answer. */
  reasons: Difference[];
};

type Context = {
  parents: PageElement[];
  place: string;
  reasons: Difference[];
  /** Who last touched the styling of this part of the tree. */
  styledBy?: Blame;
  /** Who put this part of the tree there, if it is new. */
  madeBy?: Blame;
};

const POINTER_OR_FOCUS = /hover|focus/i;

export function differencesBetween(first: Snapshot, second: Snapshot, evidence: Evidence): Difference[] {
  const found: Difference[] = [];

  function blameOf(cause: Cause | undefined): Blame | undefined {
    if (cause === "background") return evidence.gesture === "wait" ? "action" : "other";
    if (cause === "attention") return evidence.gesture === "keys" ? "action" : "attention";
    return cause === "noise" ? "other" : cause;
  }
  const blameFor = ({ ref }: PageElement, aspect: string) => blameOf(evidence.causes.get(ref)?.get(aspect));

  function add(kind: Difference["kind"], element: PageElement, context: Context, rest: Details): Difference {
    const { place, reasons, parents } = context;
    const difference = { kind, element, parent: parents[1], place, reasons, ...rest };
    found.push(difference);
    return difference;
  }

  /** Lists an element's edits, and returns the context that they make for its paint and its children. */
  function compareAttributes(before: PageElement, after: PageElement, outer: Context): Context {
    const madeBy = blameFor(after, "node") ?? outer.madeBy;
    // To fill a field is first to select what it holds, which is the tool's doing and no answer of the page's.
    const isOwn = ({ attribute }: Edit) => attribute === "selection" && evidence.gesture === "fill";
    const edits = editsBetween(before, after)
      .filter((edit) => !isOwn(edit))
      .map((edit) => {
        const isAttention = edit.words.length > 0 && edit.words.every((word) => POINTER_OR_FOCUS.test(word));
        const cause = blameFor(after, `@${edit.attribute}`) ?? madeBy ?? "action";
        const blame = isAttention && cause === "action" ? blameOf("attention") : cause;
        return add("edit", after, outer, { ...edit, edit, declared: declaredBy(after.ref, edit, evidence), blame });
      });
    const reasons = edits.filter(({ blame, declared = {} }) => blame === "action" && Object.keys(declared).length > 0);
    for (const reason of reasons) {
      const [attribute, value] =
        Object.entries(reason.declared ?? {}).find(([name, value]) => value && isPaintedUnseen(name)) ?? [];
      if (attribute && (isVisible(after, second.styles) || (!after.hidden && after.box[2] * after.box[3] > 0))) {
        add("paint", after, { ...outer, reasons: [reason] }, { attribute, after: value, blame: "action" });
      }
    }
    const touchedBy = [...(evidence.causes.get(after.ref) ?? [])]
      .filter(([aspect]) => aspect.startsWith("@") && !/^@(?:scroll|title)$/.test(aspect))
      .map(([, cause]) => blameOf(cause));
    const isAnimated = blameFor(after, "@animation") === "action";
    if (reasons.length > 0 || isAnimated) return { ...outer, madeBy, reasons, styledBy: "action" };
    if (!touchedBy.includes("other") && blameFor(after, "node") !== "other") return { ...outer, madeBy };
    return { ...outer, madeBy: after.role === "iframe" ? "other" : madeBy, reasons: [], styledBy: "other" };
  }

  /** With `:empty` and `:has()`, what an element holds can decide whether it is shown. */
  function isRefilled(element: PageElement): boolean {
    const aspects = ["text", "children", "replaced"];
    return elementsOf(element).some((part) => aspects.some((aspect) => blameFor(part, aspect) === "action"));
  }

  function compare(before: PageElement, after: PageElement, outer: Context): void {
    const context = compareAttributes(before, after, outer);
    const blame = context.styledBy;
    if (before.hidden !== after.hidden) {
      const isShown = isVisible(after, second.styles);
      if (isShown !== isVisible(before, first.styles)) {
        const details = isShown ? { attribute: "shown", after: textOf(after) } : gone("hidden", before);
        add("reveal", isShown ? after : before, context, { ...details, blame: isRefilled(after) ? "action" : blame });
        return;
      }
    }
    if (!before.hidden && !after.hidden) {
      const repaints = restylings(first.styles[before.style], second.styles[after.style]);
      // A transform moves the box too, and it may be the pointer's.
      if (blame === "action" && !repaints.some(({ property }) => property === "transform")) {
        repaints.push(...movement([before, ...outer.parents.slice(0, 1)], [after, ...outer.parents.slice(1)]));
      }
      if (repaints.length > 0 && (isVisible(after, second.styles) || isVisible(before, first.styles))) {
        for (const repaint of repaints)
          add("paint", after, context, { attribute: repaint.property, ...repaint, blame });
      }
      compareText(before, after, context);
    }
    compareChildren(before, after, { ...context, parents: [before, after] });
  }

  function compareText(before: PageElement, after: PageElement, context: Context): void {
    if (ownText(before) === ownText(after) && before.hidesText === after.hidesText) return;
    const details = { attribute: "text", before: textOf(before), after: textOf(after) };
    if (details.before === details.after) return;
    if (isPseudo(after)) add("paint", after, context, { ...details, blame: context.styledBy });
    else add("content", after, context, { ...details, blame: blameFor(after, "text") ?? context.madeBy ?? "action" });
  }

  function compareChildren(before: PageElement, after: PageElement, context: Context): void {
    const { pairs, added, removed, formerOrder } = alignChildren(before, after);
    const cameOrWent = (element: PageElement, details: Details) => {
      if (isPseudo(element)) add("reveal", element, context, { ...details, blame: context.styledBy });
      else
        add("content", element, context, {
          ...details,
          blame: blameFor(element, "node") ?? context.madeBy ?? "action",
        });
    };
    // What paints nothing is still seen if it pushes the rest aside.
    const displaces = ({ tag, box, hidden }: PageElement) =>
      tag === "br"
        ? before.box[3] !== after.box[3]
        : !hidden &&
          Math.min(box[2], box[3]) > 2 &&
          pairs.some(([old, now]) => movement([old, before], [now, after]).length > 0);
    for (const element of added.filter((each) => isVisible(each, second.styles) || displaces(each))) {
      cameOrWent(element, { attribute: "added", after: textOf(element) });
    }
    for (const element of removed.filter((each) => isVisible(each, first.styles) || displaces(each))) {
      cameOrWent(element, gone("removed", element));
    }
    const moved = pairs.filter(([old], index) => old !== formerOrder[index]).map(([, element]) => element);
    if (moved.length > 0) {
      const order = (elements: PageElement[]) =>
        elements
          .filter(({ hidden }) => !hidden)
          .map((element) => contentKey(element) + appearanceOf(element))
          .join();
      const blames = moved.map((element) => blameFor(element, "node") ?? context.madeBy);
      const blame = blames.includes("other") && !blames.includes("action") ? "other" : "action";
      if (order(formerOrder) !== order(pairs.map(([old]) => old))) {
        add("content", after, context, { attribute: "order", before: textOf(before), after: textOf(after), blame });
      }
    }
    for (const [index, [old, now]] of pairs.entries())
      compare(old, now, { ...context, place: `${context.place}/${index}` });
  }

  compare(first.root, second.root, { parents: [], place: "", reasons: [] });
  return found;
}

type Details = Pick<Difference, "attribute" | "before" | "after" | "edit" | "declared" | "blame">;

const gone = (attribute: string, element: PageElement): Details => ({ attribute, before: textOf(element) });
/** What tells swatches and pictures apart, within one snapshot. */
const appearanceOf = (element: PageElement) =>
  elementsOf(element).map(({ style, properties }) => `${style} ${properties?.src}`);
const isPseudo = ({ tag }: PageElement) => tag.startsWith("::");
const ownText = ({ children }: PageElement) => squash(children.filter((child) => typeof child === "string").join(" "));
