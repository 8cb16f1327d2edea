/** Finds an element in the browser, and a point at which the pointer would really hit it. */
import { labelsIn } from "../../page/names.ts";
import { isControl } from "../../page/roles.ts";
import type { Box, PageElement } from "../../page/snapshot.ts";
import { describe, elementsOf, pathTo } from "../../page/tree.ts";
import type { NodeHandle, Sighting } from "../capture/capture.ts";
import type { Target } from "../capture/targets.ts";
import { ignore } from "../errors.ts";

export type Point = { x: number; y: number };

/** An element of a snapshot, with the means to act on it. */
export type Located = NodeHandle & { element: PageElement; path: PageElement[]; name: string };

/** As shares of the element's width and height. Part of it may be free when its middle is covered. */
const AIMS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.1],
  [0.5, 0.9],
] as const;

export function locate({ snapshot, nodeOf }: Sighting, given: string): Located {
  const ref = given.replace(/^\s*\[?(?:ref=)?|\]?\s*$/g, "");
  const path = pathTo(snapshot.root, ref);
  const [element, node] = [path.at(-1), nodeOf(ref)];
  if (!element || !node) throw new Error(`There is no element ${ref} on the page now. Use a ref from the latest view.`);
  return { ...node, element, path, name: describe(element) };
}

/** What a person presses to work an element: the label of a field that is hidden behind one, or else itself. */
export function handleOf(sighting: Sighting, located: Located): Located {
  const { element, path } = located;
  if (element.tag !== "input") return located;
  const label = labelOf(path);
  return label && label.box.join() === element.box.join()
    ? { ...locate(sighting, label.ref), name: located.name }
    : located;
}

function labelOf(path: PageElement[]): PageElement | undefined {
  const [document, element] = [path.findLast(({ tag }) => tag === "html"), path.at(-1)];
  return document && element && labelsIn(elementsOf(document)).get(element);
}

/** Calls a function in the page. It can use nothing from outside itself, and must not declare functions by name. */
export async function callOn<Args extends unknown[], Result>(
  { target: { cdp }, backendNodeId }: NodeHandle,
  work: ((element: HTMLElement, ...args: Args) => Result) | string,
  ...args: Args
): Promise<Awaited<Result>> {
  const { object } = await cdp.send("DOM.resolveNode", { backendNodeId, objectGroup: "turnscope-action" });
  const { result, exceptionDetails } = await cdp.send("Runtime.callFunctionOn", {
    functionDeclaration: String(work),
    objectId: object.objectId,
    arguments: [{ objectId: object.objectId }, ...args.map((value) => ({ value }))],
    returnByValue: true,
    awaitPromise: true,
  });
  cdp.send("Runtime.releaseObjectGroup", { objectGroup: "turnscope-action" }).catch(ignore);
  if (exceptionDetails) throw new Error(result.description ?? exceptionDetails.text);
  return result.value;
}

/** Brings an element on screen, and says whether that moved it. With `toMiddle`, clear of bars along the edges. */
export function scrollTo(node: NodeHandle, toMiddle = false): Promise<boolean> {
  return callOn(
    node,
    async (element, always) => {
      const before = element.getBoundingClientRect();
      const { isIntersecting, intersectionRatio } = await new Promise<IntersectionObserverEntry>((resolve) => {
        const observer = new IntersectionObserver(([entry]) => {
          observer.disconnect();
          if (entry) resolve(entry);
        });
        observer.observe(element);
      });
      const isInView = isIntersecting && (intersectionRatio > 0.9 || before.height > innerHeight / 2);
      if (isInView && !always) return false;
      element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
      return true;
    },
    toMiddle,
  );
}

/** Where an element is now, to a fraction of a pixel. */
export async function boxOf({ target, backendNodeId }: NodeHandle): Promise<Box> {
  const [{ model }, origin] = await Promise.all([
    target.cdp.send("DOM.getBoxModel", { backendNodeId }),
    originOf(target),
  ]);
  const [xs = [], ys = []] = [0, 1].map((axis) => model.border.filter((_, at) => at % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [origin.x + left, origin.y + top, Math.max(...xs) - left, Math.max(...ys) - top];
}

/** The likeliest points on the part of an element that is on screen. */
async function pointsOn(sighting: Sighting, { target, backendNodeId }: Located): Promise<Point[]> {
  const { quads } = await target.cdp.send("DOM.getContentQuads", { backendNodeId }).catch(() => ({ quads: [] }));
  const origin = await originOf(target);
  const { width, height } = sighting.snapshot.viewport;
  const areas = quads.map((quad) => {
    const along = (axis: number, start: number, end: number) => {
      const values = quad.filter((_, at) => at % 2 === axis).map((value) => value + start);
      return [Math.max(0, Math.min(...values)), Math.min(end, Math.max(...values))] as const;
    };
    return [along(0, origin.x, width), along(1, origin.y, height)] as const;
  });
  return areas
    .filter(([[left, right], [top, bottom]]) => right > left && bottom > top)
    .slice(0, 3)
    .flatMap(([[left, right], [top, bottom]]) =>
      AIMS.map(([across, down]) => ({ x: left + (right - left) * across, y: top + (bottom - top) * down })),
    );
}

/** A point that reaches the element, or else whatever is in the way. With `only`, no other point will do. */
export async function aimAt(sighting: Sighting, located: Located, only?: Point): Promise<Point | { cover: string }> {
  const { target, path, element } = located;
  let cover: PageElement | undefined;
  for (const point of only ? [only] : await pointsOn(sighting, located)) {
    const ref = await hitAt(point, target).then((hit) => hit && sighting.refOf(hit));
    const hit = ref ? pathTo(sighting.snapshot.root, ref) : [];
    // A backdrop is seldom an element of its own, so under a modal only a direct hit will do.
    if (element.isBehindModal ? hit.includes(element) : hit.length === 0 || reaches(hit, path)) return point;
    cover ??=
      hit.findLast((each) => !path.includes(each) && (isControl(each) || /dialog/.test(each.role ?? ""))) ??
      hit.find((each) => !path.includes(each) && each.box[2] * each.box[3] > 0) ??
      hit.at(-1);
  }
  if (element.isBehindModal && (!cover || path.includes(cover) || cover.tag.startsWith("::")))
    cover = elementsOf(sighting.snapshot.root).findLast(isInFront) ?? cover;
  if (!cover) throw new Error(`${located.name} is not visible, so it cannot be reached.`);
  return { cover: `[${cover.ref}] ${describe(cover)}` };
}

const isInFront = ({ role = "", hidden, isBehindModal }: PageElement) =>
  /^(?:(?:alert)?dialog|listbox|menu)$/.test(role) && !hidden && !isBehindModal;

function reaches(hit: PageElement[], path: PageElement[]): boolean {
  const [top, element] = [hit.findLast(({ tag }) => !tag.startsWith("::")), path.at(-1)];
  if (!top || !element) return false;
  if (hit.includes(element)) return true;
  // The pointer passes through to what holds the element, as it would for a person.
  if (path.includes(top)) return top === hit.at(-1) || path.indexOf(top) >= path.length - 3;
  const label = element.tag === "input" ? labelOf(path) : undefined;
  if (label && hit.includes(label)) return true;
  // A small neighbour on top of it is part of the same widget: the picture of a switch, or its transparent input.
  const area = ({ box }: PageElement) => box[2] * box[3];
  const parent = path.at(-2);
  const isSmall = area(top) <= Math.max(2 * area(element), 3000);
  return (
    parent !== undefined &&
    hit.includes(parent) &&
    isSmall &&
    (!isControl(top) || (top.tag === "input" && !isControl(element)))
  );
}

/** Where a target's own coordinates start, in those of the viewport. */
async function originOf({ parent, frameId }: Target): Promise<Point> {
  if (!parent) return { x: 0, y: 0 };
  const { backendNodeId } = await parent.cdp.send("DOM.getFrameOwner", { frameId });
  const [{ model }, outer] = await Promise.all([
    parent.cdp.send("DOM.getBoxModel", { backendNodeId }),
    originOf(parent),
  ]);
  return { x: outer.x + (model.content[0] ?? 0), y: outer.y + (model.content[1] ?? 0) };
}

/** The topmost node at a point. A frame in another process is looked into only if nothing lies over it. */
async function hitAt(point: Point, target: Target): Promise<NodeHandle | undefined> {
  const { cdp, parent, frameId } = target;
  if (parent) {
    const [outer, owner] = await Promise.all([hitAt(point, parent), parent.cdp.send("DOM.getFrameOwner", { frameId })]);
    if (outer?.target !== parent || outer.backendNodeId !== owner.backendNodeId) return outer;
  }
  const [origin, { result }] = await Promise.all([
    originOf(target),
    cdp.send("Runtime.evaluate", { expression: "[scrollX, scrollY]", returnByValue: true }),
  ]);
  const [x, y] = [point.x - origin.x + result.value[0], point.y - origin.y + result.value[1]].map(Math.floor);
  const hit = await cdp.send("DOM.getNodeForLocation", { x: x ?? 0, y: y ?? 0 }).catch(ignore);
  return hit && { target, backendNodeId: hit.backendNodeId };
}
