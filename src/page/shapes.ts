/** What a page says without words: drawings, swatches, boxes and empty cells, by their colour, size and place. */
import { colourName, isTransparent } from "./colours.ts";
import { isPicture } from "./paint.ts";
import { isChoice, isControl, isFormField } from "./roles.ts";
import type { PageElement, Snapshot } from "./snapshot.ts";
import { childElements, hasOwnText } from "./tree.ts";

export type Shape = { kind?: string; hints: Record<string, string> };

const FIGURE = /^(?:circle|ellipse|rect|polygon|polyline|line|path|text|image|use)$/;
const DEFINITIONS = /^(?:defs|clippath|mask|marker|pattern|symbol)$/;
const MOVING_CURSOR = /^(?:grab|grabbing|move|all-scroll|crosshair|\w+-resize)$/;
const LARGEST_ICON = 48;
const SMALLEST_FIGURE = 5;
const SMALLEST_BOX = 6;
// More figures than this are an illustration or a dense chart, which a list would not explain.
const MOST_FIGURES = 60;

/** The elements whose looks are worth words. `at` is a centre: within the drawing that holds it, or on the screen. */
export function shapesIn({ root, styles, viewport }: Snapshot): Map<PageElement, Shape> {
  const shapes = new Map<PageElement, Shape>();
  const styleOf = ({ style }: PageElement) => styles[style] ?? {};
  const isPlain = (element: PageElement) => isEmpty(element) && !isPicture(element, styleOf(element));
  const isCell = (element: PageElement) => isControl(element) && isPlain(element) && isPainted(styleOf(element));
  const isLaid = (element: PageElement) =>
    styleOf(element).position === "absolute" && !element.hidden && !isTransparent(styleOf(element)["background-color"]);

  function addDrawing(drawing: PageElement): void {
    const figures = figuresIn(drawing).filter((each) => isControl(each) || isDrawn(each, styleOf(each)));
    const isWorked = isControl(drawing) || figures.some(isControl);
    // Curves are all that a logo is made of, and their boxes say nothing.
    const isArtwork = !isWorked && (drawing.name !== undefined || figures.every(({ tag }) => tag === "path"));
    if (isArtwork && figures.length > 0) return;
    const listed =
      figures.length > MOST_FIGURES ? figures.filter((each) => isControl(each) || hasWords(each)) : figures;
    const unlisted = figures.length - listed.length;
    shapes.set(drawing, {
      kind: "drawing",
      hints: { size: sizeOf(drawing), ...(unlisted > 0 && { unlisted: String(unlisted) }) },
    });
    for (const figure of listed) shapes.set(figure, figureOf(figure, drawing, styleOf(figure)));
  }

  /** Decoration is wordless too. A box matters if it answers the pointer, is one of a set, or stands in a sentence. */
  function isTellingBox(element: PageElement, parent: PageElement): boolean {
    const [, , width, height] = element.box;
    const style = styleOf(element);
    const isBackdrop = width * height > (viewport.width * viewport.height) / 2;
    if (isBackdrop || isFormField(element) || element.name) return false;
    if (!isEmpty(element)) return isPainted(style) && isTrack(element);
    if (isControl(element)) {
      // A cell of a board keeps its place when it has no border of its own, or has been marked with a picture.
      const isArea = isPlain(element) && Math.min(width, height) > LARGEST_ICON;
      return (
        isArea || childElements(parent).some((other) => isCell(other) && (other === element || isTwin(other, element)))
      );
    }
    if (!isPlain(element)) return false;
    if (Math.min(width, height) < SMALLEST_BOX || element.attributes["aria-hidden"] === "true") return false;
    if (!isPainted(style)) return false;
    const isInSentence = style.display?.startsWith("inline") && hasWords(parent);
    return isInSentence || childElements(parent).some((other) => isTwin(other, element));
  }

  /** Words whose place matters: what can be dragged, and blocks that are laid on a surface, as on a calendar. */
  function isPlaced(element: PageElement, parent: PageElement): boolean {
    const style = styleOf(element);
    if (element.attributes.draggable === "true" || element.role === "slider") return true;
    if (isBareChoice(element)) return childElements(parent).filter(isBareChoice).length > 2;
    if (isMovable(style) && !isMovable(styleOf(parent))) return true;
    return (
      isLaid(element) &&
      element.children.length === 1 &&
      childElements(parent).some((other) => other !== element && other.tag === element.tag && isLaid(other))
    );
  }

  function visit(element: PageElement, parent: PageElement): void {
    const { tag, role, box, hidden } = element;
    if (tag.startsWith("::")) return;
    if (!hidden && tag === "svg" && Math.min(box[2], box[3]) > LARGEST_ICON) addDrawing(element);
    else if (!hidden && tag === "canvas") shapes.set(element, { kind: "canvas", hints: { size: sizeOf(element) } });
    else if (!hidden && isUncaptioned(element)) shapes.set(element, { hints: { size: sizeOf(element) } });
    else if (!hidden && isTellingBox(element, parent)) {
      const kind = role === undefined || role === "cell" ? (role ?? "box") : undefined;
      shapes.set(element, { kind, hints: { ...paintOf(styleOf(element)), ...placeOf(element) } });
    } else if (!hidden && isPlaced(element, parent)) {
      shapes.set(element, { kind: role ?? "box", hints: placeOf(element) });
    }
    // What a button or a link holds is only its face.
    if (tag === "svg" || role === "button" || role === "link") return;
    for (const child of element.children) if (typeof child !== "string") visit(child, element);
  }

  for (const child of childElements(root)) visit(child, root);
  return shapes;
}

export const isMovable = ({ cursor = "" }: Record<string, string>): boolean => MOVING_CURSOR.test(cursor);

const sizeOf = ({ box }: PageElement) => `${box[2]}×${box[3]}`;
const hasWords = (element: PageElement): boolean => hasOwnText(element) || childElements(element).some(hasWords);

function placeOf(element: PageElement, [left, top]: number[] = []): Shape["hints"] {
  const [x, y, width, height] = element.box;
  return { at: pointOf(x + width / 2 - (left ?? 0), y + height / 2 - (top ?? 0)), size: sizeOf(element) };
}

const pointOf = (x: number, y: number) => `${Math.round(x)},${Math.round(y)}`;

function isEmpty(element: PageElement): boolean {
  return element.children.every((child) => (typeof child === "string" ? !child.trim() : child.hidden));
}

/** The bar of a slider, which holds a handle and at most a fill. */
function isTrack(element: PageElement): boolean {
  const parts = childElements(element);
  const isHandle = (part: PageElement) =>
    part.role === "slider" || (part.role === "clickable" && "tabindex" in part.attributes);
  return parts.length <= 3 && parts.some(isHandle) && !hasWords(element);
}

/** An empty `alt` says that a picture is decoration. With none at all, only a look can tell. */
function isUncaptioned({ tag, name, attributes, box }: PageElement): boolean {
  return tag === "img" && !name && !("alt" in attributes) && Math.min(box[2], box[3]) > LARGEST_ICON;
}

const isBareChoice = (element: PageElement) => isChoice(element) && !element.name;

function isTwin(other: PageElement, element: PageElement): boolean {
  // A chosen swatch often gains a border.
  const isAsLarge = [2, 3].every((side) => Math.abs((other.box[side] ?? 0) - (element.box[side] ?? 0)) <= SMALLEST_BOX);
  return other !== element && other.tag === element.tag && !other.hidden && isAsLarge;
}

function isPainted(style: Record<string, string>): boolean {
  return !isTransparent(style["background-color"]) || (style["border-width"] ?? "0px") !== "0px";
}

function paintOf({ "background-color": colour = "none" }: Record<string, string>): Shape["hints"] {
  return isTransparent(colour) ? {} : { color: colourName(colour) };
}

function figuresIn(element: PageElement): PageElement[] {
  return childElements(element).flatMap((child) => {
    if (DEFINITIONS.test(child.tag)) return [];
    if (!FIGURE.test(child.tag)) return figuresIn(child);
    return child.hidden || Math.max(child.box[2], child.box[3]) < SMALLEST_FIGURE ? [] : [child];
  });
}

function isDrawn({ tag }: PageElement, { fill, stroke }: Record<string, string>): boolean {
  return !isTransparent(stroke) || (tag !== "line" && !isTransparent(fill));
}

function figureOf(figure: PageElement, drawing: PageElement, { fill, stroke }: Record<string, string>): Shape {
  const { tag, attributes, box } = figure;
  const isFilled = tag !== "line" && !isTransparent(fill);
  const hints: Shape["hints"] = isFilled ? { color: colourName(fill ?? "") } : { stroke: colourName(stroke ?? "") };
  if (tag === "polygon") hints.corners = String((attributes.points?.match(/-?[\d.]+(?:e-?\d+)?/g)?.length ?? 0) >> 1);
  if (tag !== "line") return { kind: tag, hints: { ...hints, ...placeOf(figure, drawing.box) } };

  // The box has been through every transform, and the attributes say which of its diagonals the line is.
  const [x1, y1, x2, y2] = ["x1", "y1", "x2", "y2"].map((name) => Number.parseFloat(attributes[name] ?? "0"));
  const [left, top] = [box[0] - drawing.box[0], box[1] - drawing.box[1]];
  const rises = ((x2 ?? 0) - (x1 ?? 0)) * ((y2 ?? 0) - (y1 ?? 0)) < 0;
  const [from, to] = rises ? [top + box[3], top] : [top, top + box[3]];
  return { kind: tag, hints: { ...hints, from: pointOf(left, from), to: pointOf(left + box[2], to) } };
}
