/** Reaches what a view leaves out. */
import { counted } from "../trace/text.ts";
import { formatLine, type Line, linesOf } from "./lines.ts";
import { isControl, isTextField } from "./roles.ts";
import type { PageElement, Snapshot } from "./snapshot.ts";
import { elementsOf, latentWordsOf, squash, textOf } from "./tree.ts";

const MOST_MATCHES = 10;
const PART_LENGTH = 6000;
const PIECE = /.{1,1000}(?:\s|$)|.{1,1000}/gsu;

const folded = (text: string) => squash(text).toLowerCase();
const withNested = (lines: Line[]): Line[] => lines.flatMap((line) => [line, ...withNested(line.children)]);

/** Every line, with what a field holds as lines of text after it, since a view cuts a long value short. */
function plainLines(snapshot: Snapshot): Line[] {
  return withNested(linesOf(snapshot, { withState: false })).flatMap((line) => {
    const value = line.kind !== "text" && isTextField(line.element) ? line.element.properties?.value : undefined;
    return value ? [line, { ...line, words: value, hints: {} }] : [line];
  });
}

/** The innermost elements whose text passes the test, which may span several of their children. */
function innermost(element: PageElement, wanted: string): PageElement[] {
  if (!folded(textOf(element)).includes(wanted)) return [];
  const inner = element.children.flatMap((child) => (typeof child === "string" ? [] : innermost(child, wanted)));
  return inner.length > 0 ? inner : [element];
}

/** The element that a person means by a name or a visible text: exact before partial, a control before others. */
export function elementNamed({ root }: Snapshot, name: string): PageElement | undefined {
  const wanted = folded(name);
  if (wanted === "") return undefined;
  const visible = elementsOf(root).filter(({ hidden }) => !hidden);
  const controls = visible.filter(isControl);
  const latent = elementsOf(root).flatMap((each) => (each.isShownOnHover ? elementsOf(each).filter(isControl) : []));
  const byText = innermost(root, wanted);
  const nameOf = (element: PageElement) => element.name ?? "";
  return (
    controls.find((element) => nameOf(element) === squash(name)) ??
    controls.find((element) => folded(nameOf(element)) === wanted) ??
    controls.findLast((element) => !element.name && folded(textOf(element)) === wanted) ??
    byText.find((element) => folded(textOf(element)) === wanted) ??
    visible.find((element) => folded(nameOf(element) || (element.attributes.title ?? "")) === wanted) ??
    controls.find((element) => folded(nameOf(element)).includes(wanted)) ??
    byText[0] ??
    visible.find((element) => folded(nameOf(element)).includes(wanted)) ??
    latent.find((element) => folded(latentWordsOf(element)) === wanted)
  );
}

/** The lines that hold a text, and the ref of the first. */
export function findText(snapshot: Snapshot, text: string): { report: string; ref?: string } {
  const wanted = folded(text);
  const lines = plainLines(snapshot).filter(({ words }) => folded(words).includes(wanted));
  const matches =
    lines.length > 0
      ? lines.map((line) => ({ ...line, hasRef: true, words: around(squash(line.words), wanted) }))
      : innermost(snapshot.root, wanted).map((element) => textLine(element, around(textOf(element), wanted)));
  const shown = matches.slice(0, MOST_MATCHES).map(formatLine);
  const report = [`${counted(matches.length, "match", "matches")} on this page.`, ...shown].join("\n");
  return { report, ref: matches[0]?.element.ref };
}

function textLine(element: PageElement, words: string): Line {
  return { element, kind: "text", words, hasRef: true, state: {}, hints: {}, box: element.box, children: [] };
}

function around(text: string, wanted: string): string {
  const at = text.toLowerCase().indexOf(wanted);
  return text.slice(Math.max(0, at - 80), at + wanted.length + 120);
}

/** The page's text, in parts that each fit a prompt. */
export function partsOf(snapshot: Snapshot): string[] {
  const parts: string[] = [];
  let part = "";
  let bottom = Number.NEGATIVE_INFINITY;
  const inPieces = (line: Line) => (line.words.match(PIECE) ?? []).map((words) => ({ ...line, words }));
  for (const { kind, words, box } of plainLines(snapshot)
    .filter(({ hints }) => !hints.shown)
    .flatMap(inPieces)) {
    if (part.length + words.length > PART_LENGTH) {
      parts.push(part.trim());
      part = "";
    }
    part += `${box[1] < bottom ? " " : "\n"}${kind === "heading" ? "# " : ""}${words}`;
    bottom = box[1] + box[3];
  }
  return [...parts, part.trim()];
}
