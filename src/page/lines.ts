/** A snapshot as lines, one for each control, landmark, run of text and element with state. */
import { fieldHints, isWordless, looksOf, textNear } from "./hints.ts";
import { isControl, isFormField, isNamedByContent } from "./roles.ts";
import type { Box, PageElement, Snapshot } from "./snapshot.ts";
import { stateOf } from "./state.ts";
import { abridge, elementsOf, quoted, squash, textOf } from "./tree.ts";

export type Line = {
  element: PageElement;
  /** `text`, or the role of the element. */
  kind: string;
  words: string;
  /** An element's ref stands on its first line only. */
  hasRef: boolean;
  state: Record<string, string>;
  hints: Record<string, string>;
  /** An action has changed it. */
  isNoted?: boolean;
  box: Box;
  children: Line[];
};

const LANDMARK =
  /^(?:main|navigation|search|(?:alert)?dialog|alert|menu(?:bar)?|tablist|tree|iframe|canvas|video|heading)$/;
const LONGEST_TEXT = 400;
const LONGEST_NAME = 120;

type Run = { text: string; owner: PageElement; isNoted?: boolean };
type Scope = { lines: Line[]; runs: Run[]; block: PageElement; ancestors: PageElement[]; isMute: boolean };

export function linesOf(snapshot: Snapshot, { withState }: { withState: boolean }): Line[] {
  const fields = elementsOf(snapshot.root).filter((element) => isFormField(element) && !element.hidden);
  const fieldNames = new Set(fields.map(({ name }) => name));
  const withRef = new Set<PageElement>();

  function claimRef(element: PageElement): boolean {
    return !withRef.has(element) && !element.tag.startsWith("::") && Boolean(withRef.add(element));
  }

  function endText(scope: Scope): void {
    const runs = scope.runs.splice(0);
    const text = squash(runs.map((run) => run.text).join("")).replace(/^\| ?| ?\|$/g, "");
    if (text === "" || /^[\s|·•,.;:()[\]\p{Co}]+$/u.test(text)) return;
    const owners = new Set(runs.filter((run) => run.text.trim()).map((run) => run.owner));
    const [first = scope.block] = owners;
    const element = owners.size === 1 ? first : scope.block;
    const isNoted = runs.some((run) => run.isNoted);
    for (const words of pieces(text)) {
      const hasRef = claimRef(element);
      scope.lines.push({
        element,
        kind: "text",
        words,
        hasRef,
        state: {},
        hints: {},
        isNoted,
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
      else if (!element.hidden && !scope.isMute) scope.runs.push({ text: child, owner: element });
    }
    scope.ancestors.pop();
    if (element.noted) for (const run of scope.runs.slice(firstRun)) run.isNoted = true;
    scope.isMute = wasMute;
  }

  function addLine(element: PageElement, state: Line["state"], outer: Scope): void {
    const hasRef = claimRef(element);
    const isMute = outer.isMute || (isNamedByContent(element) && saysItsText(element));
    const scope: Scope = { lines: [], runs: [], block: element, ancestors: outer.ancestors, isMute };
    addContent(element, scope);
    endText(scope);
    const [first] = scope.lines;
    const takesText = !element.name && first?.kind === "text" && (scope.lines.length === 1 || !first.hasRef);
    const words = takesText ? first.words : (element.name ?? "");
    const children = scope.lines.slice(takesText ? 1 : 0);
    const hints = fieldHints(element);
    if (isWordless(element)) {
      const [looks, near] = [
        withState && looksOf(element, outer.ancestors, snapshot.styles),
        textNear(element, outer.ancestors),
      ];
      Object.assign(hints, looks && { looks }, near && { near });
    }
    const kind = element.role ?? element.tag;
    const isNoted = element.noted !== undefined || (takesText && first.isNoted);
    outer.lines.push({ element, kind, words, hasRef, state, hints, isNoted, box: element.box, children });
  }

  function add(element: PageElement, scope: Scope): void {
    if (element.hidden && element.children.length === 0) return;
    const state = withState && !element.hidden ? stateOf(element) : {};
    const display = snapshot.styles[element.style]?.display ?? "";
    // Words that came with a new sentence stay in it.
    const isInNewSentence = () => scope.block.noted && display === "inline" && textOf(element);
    const standsOut = withState && element.noted !== undefined && !isInNewSentence();
    const hasState = Object.keys(state).length > 0 || standsOut;
    if (!element.hidden && (hasState || isWorthALine(element, scope.isMute))) {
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
  return page.lines;
}

function isWorthALine(element: PageElement, isAlreadyNamed: boolean): boolean {
  if (isControl(element)) return true;
  if (!element.role || isAlreadyNamed) return false;
  return element.name !== undefined || LANDMARK.test(element.role);
}

/** False for a button that is labelled "Like" and shows "41". */
function saysItsText(element: PageElement): boolean {
  const compact = (text: string) => text.replace(/[\s\p{Co}]/gu, "");
  return compact(element.name ?? "").includes(compact(textOf(element)));
}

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
    return `${name.replace(/[^\w:-]/g, "")}=${isBare ? value : literal(abridge(value, LONGEST_TEXT))}`;
  });
  return [hasRef && `[${element.ref}]`, kind, words && quoted(words, length), ...pairs].filter(Boolean).join(" ");
}

/** JSON leaves a few of the characters that end a line as they are. */
function literal(value: string): string {
  return JSON.stringify(value).replace(/[\u0085\u2028\u2029]/g, "\\n");
}
