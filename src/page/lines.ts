/** A snapshot as lines, one for each control, landmark, run of text and element with state. */
import { emphasisIn } from "./emphasis.ts";
import { fieldHints, isIconInRow, isWordless, looksOf, textNear } from "./hints.ts";
import { isControl, isFormField, isNamedByContent } from "./roles.ts";
import { type Shape, shapesIn } from "./shapes.ts";
import type { Box, PageElement, Snapshot } from "./snapshot.ts";
import { stateOf } from "./state.ts";
import { abridge, elementsOf, latentWordsOf, quoted, showsText, squash, textOf } from "./tree.ts";

export type Line = {
  element: PageElement;
  /** `text`, or the role of the element. */
  kind: string;
  words: string;
  /** An element's ref stands on its first line only. */
  hasRef: boolean;
  state: Record<string, string>;
  hints: Record<string, string>;
  /** If an action has changed it: how many have changed the page since. */
  notedAgo?: number;
  box: Box;
  children: Line[];
};

const LANDMARK =
  /^(?:main|navigation|search|(?:alert)?dialog|alert|menu(?:bar)?|tablist|tree|iframe|canvas|video|heading)$/;
const LONGEST_TEXT = 400;
const LONGEST_NAME = 120;

type Run = { text: string; owner: PageElement; notedAgo?: number };
type Scope = { lines: Line[]; runs: Run[]; block: PageElement; ancestors: PageElement[]; isMute: boolean };

export function linesOf(snapshot: Snapshot, { withState }: { withState: boolean }): Line[] {
  const fields = elementsOf(snapshot.root).filter((element) => isFormField(element) && !element.hidden);
  const fieldNames = new Set(fields.map(({ name }) => name));
  const withRef = new Set<PageElement>();
  const shapes = withState ? shapesIn(snapshot) : new Map<PageElement, Shape>();
  const emphasis = withState ? emphasisIn(snapshot) : new Map<PageElement, string>();

  function emphasisOf(elements: Iterable<PageElement>): Line["hints"] {
    const style = [...elements].map((each) => emphasis.get(each)).find(Boolean);
    return style ? { font: style } : {};
  }

  function claimRef(element: PageElement): boolean {
    return !withRef.has(element) && !element.tag.startsWith("::") && Boolean(withRef.add(element));
  }

  function endText(scope: Scope): void {
    if (scope.runs.length === 0) return;
    const runs = scope.runs.splice(0);
    const text = squash(runs.map((run) => run.text).join("")).replace(/^\| ?| ?\|$/g, "");
    if (text === "" || /^[\s|·•,.;:()[\]\p{Co}]+$/u.test(text)) return;
    const owners = new Set(runs.filter((run) => run.text.trim()).map((run) => run.owner));
    const [first = scope.block] = owners;
    const element = owners.size === 1 ? first : scope.block;
    const notedAgo = latest(runs.map((run) => run.notedAgo));
    for (const words of pieces(text)) {
      const hasRef = claimRef(element);
      scope.lines.push({
        element,
        kind: "text",
        words,
        hasRef,
        state: {},
        hints: emphasisOf(owners),
        notedAgo,
        box: first.box,
        children: [],
      });
    }
  }

  function addContent(element: PageElement, scope: Scope): void {
    if (element.tag === "select") return;
    const wasMute = scope.isMute;
    // A field's line has the words of its label already.
    scope.isMute ||= element.tag === "label" && fieldNames.has(textOf(element));
    const firstRun = scope.runs.length;
    scope.ancestors.push(element);
    for (const child of element.children) {
      if (typeof child !== "string") add(child, scope);
      else if (showsText(element) && !scope.isMute) scope.runs.push({ text: child, owner: element });
    }
    scope.ancestors.pop();
    if (element.noted)
      for (const run of scope.runs.slice(firstRun)) run.notedAgo = latest([run.notedAgo, notedAgoOf(element)]);
    scope.isMute = wasMute;
  }

  function addLine(element: PageElement, state: Line["state"], outer: Scope): void {
    const hasRef = claimRef(element);
    const isMute = (outer.isMute && element.tag !== "a") || (isNamedByContent(element) && saysItsText(element));
    const scope: Scope = { lines: [], runs: [], block: element, ancestors: outer.ancestors, isMute };
    addContent(element, scope);
    endText(scope);
    const [first] = scope.lines;
    const shape = shapes.get(element);
    const takesText =
      !element.name &&
      shape?.kind !== "drawing" &&
      first?.kind === "text" &&
      (scope.lines.length === 1 || !first.hasRef);
    const words = takesText ? first.words : (element.name ?? "");
    const children = scope.lines.slice(takesText ? 1 : 0);
    const font = takesText ? first.hints : isMute && emphasis.size > 0 && emphasisOf(elementsOf(element));
    const hints = {
      ...fieldHints(element),
      ...font,
      ...(!(words && shape) && wordlessHints(element, outer)),
      ...shape?.hints,
    };
    const kind = shape?.kind ?? element.role ?? (isIcon(element, outer) ? "icon" : element.tag);
    const notedAgo = latest([notedAgoOf(element), takesText ? first.notedAgo : undefined]);
    const isWrapper =
      kind === "clickable" &&
      !words &&
      !shape &&
      !element.noted &&
      children.length === 1 &&
      first &&
      isControl(first.element) &&
      Object.keys(state).length === 0;
    outer.lines.push(
      isWrapper ? first : { element, kind, words, hasRef, state, hints, notedAgo, box: element.box, children },
    );
  }

  const isIcon = (element: PageElement, { ancestors }: Scope) => isIconInRow(element, ancestors, snapshot.styles);

  function wordlessHints(element: PageElement, scope: Scope): Line["hints"] {
    const { ancestors } = scope;
    const shape = shapes.get(element)?.hints;
    // A colour, or a place in a drawing, says more than the words around.
    if (shape?.color || !(isWordless(element) || shape?.at || isIcon(element, scope))) return {};
    if ([...ancestors, element].some((each) => shapes.get(each)?.kind === "drawing")) return {};
    const looks = withState && looksOf(element, ancestors, snapshot.styles);
    const near = textNear(element, ancestors);
    return { ...(looks && { looks }), ...(near && { near }) };
  }

  function add(element: PageElement, scope: Scope): void {
    if (element.isShownOnHover && element.hidden) {
      const latent = latentLines(element, snapshot);
      if (latent.length > 0) endText(scope);
      scope.lines.push(...latent);
      return;
    }
    if (element.hidden && element.children.length === 0) return;
    const state = withState && !element.hidden ? stateOf(element) : {};
    const display = snapshot.styles[element.style]?.display ?? "";
    // Words that came with a new sentence stay in it.
    const isInNewSentence = scope.block.noted && display === "inline" && textOf(element);
    const standsOut = withState && element.noted !== undefined && !isInNewSentence;
    const hasState = Object.keys(state).length > 0 || standsOut;
    if (
      !element.hidden &&
      (hasState || shapes.has(element) || isWorthALine(element, scope.isMute) || isIcon(element, scope))
    ) {
      endText(scope);
      addLine(element, state, scope);
    } else if (element.tag !== "br" && /^(?:inline|contents|table-cell|ruby|$)/.test(display)) {
      const gap = display === "table-cell" ? " | " : display.startsWith("inline-") ? " " : "";
      scope.runs.push({ text: gap, owner: scope.block });
      addContent(element, scope);
    } else {
      const { block } = scope;
      endText(scope);
      if (element.tag !== "br") scope.block = element;
      addContent(element, scope);
      endText(scope);
      scope.block = block;
    }
  }

  const page: Scope = { lines: [], runs: [], block: snapshot.root, ancestors: [], isMute: false };
  add(snapshot.root, page);
  endText(page);
  if (withState) markCovered(page.lines, true);
  return page.lines;
}

const notedAgoOf = ({ noted, notedAgo = 0 }: PageElement) => noted && notedAgo;

function latest(ages: (number | undefined)[]): number | undefined {
  const known = ages.filter((age) => age !== undefined);
  return known.length > 0 ? Math.min(...known) : undefined;
}

/** The controls that a hover would bring up. An action on one hovers first. */
function latentLines(holder: PageElement, { styles }: Snapshot): Line[] {
  const parts = elementsOf(holder);
  const controls = parts.filter(isControl);
  return controls.map((element) => {
    const words = latentWordsOf(element);
    const looks = !words && looksOf(element, [], styles);
    const hints = { ...(looks && { looks }), shown: "on hover" };
    return { element, kind: element.role ?? "", words, hasRef: true, state: {}, hints, box: holder.box, children: [] };
  });
}

/** What a modal keeps from the pointer is marked where it starts, and again on each control. */
function markCovered(lines: Line[], isOutermost: boolean): void {
  for (const { element, kind, hints, children } of lines) {
    const isCovered = element.isBehindModal === true && !children.some((child) => !child.element.isBehindModal);
    if (isCovered && (isOutermost || (kind !== "text" && isControl(element)))) hints.covered = "true";
    markCovered(children, isOutermost && !isCovered);
  }
}

function isWorthALine(element: PageElement, isAlreadyNamed: boolean): boolean {
  if (isControl(element)) return true;
  if (!element.role || isAlreadyNamed) return false;
  return element.name !== undefined || LANDMARK.test(element.role);
}

/** False for a button that is labelled "Like" and shows "41". */
function saysItsText(element: PageElement): boolean {
  const text = textOf(element);
  return element.name === text || compact(element.name ?? "").includes(compact(text));
}

const compact = (text: string) => text.replace(/[\s\p{Co}]/gu, "");

/** Long text is cut into several lines and never clipped, so that a change at its end still shows. */
function pieces(text: string): string[] {
  if (text.length <= LONGEST_TEXT) return [text];
  return (text.match(new RegExp(`.{1,${LONGEST_TEXT}}(?: |$)|.{1,${LONGEST_TEXT}}`, "gu")) ?? []).map(squash);
}

/** `[e12] button "Delivery options" expanded=false`. */
export function formatLine({ element, kind, words, hasRef, state, hints }: Line): string {
  const length = words === element.name && !element.noted ? LONGEST_NAME : LONGEST_TEXT + 1;
  const pairs = Object.entries({ ...hints, ...state }).map(([name, value]) => {
    const isBare = name !== "value" && /^(?:true|false|mixed|\d+)$/.test(value);
    const rest = name === "value" && value.length > LONGEST_TEXT ? ` (${value.length} characters; read shows all)` : "";
    return `${name.replace(/[^\w:-]/g, "")}=${isBare ? value : literal(abridge(value, LONGEST_TEXT))}${rest}`;
  });
  return [hasRef && `[${element.ref}]`, kind, words && quoted(words, length), ...pairs].filter(Boolean).join(" ");
}

/** JSON leaves a few of the characters that end a line as they are. */
function literal(value: string): string {
  return JSON.stringify(value).replace(/[\u0085\u2028\u2029]/g, "\\n");
}
