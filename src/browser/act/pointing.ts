/** The actions of the pointer: on an element, or at a position in it. */
import { type ArgumentsOf, SCREEN } from "../../page/actions.ts";
import { rowIn } from "../../page/rows.ts";
import { textOf } from "../../page/tree.ts";
import { ignore, within } from "../errors.ts";
import { select } from "./fields.ts";
import { aimAt, boxOf, locate, type Point, scrollTo } from "./pointer.ts";
import { approach, type Move, pointAt, type Stage } from "./stage.ts";

type Position = { x?: number; y?: number };

const isGiven = ({ x, y }: Position) => x !== undefined || y !== undefined;

/** A position counts from the top left corner of an element or of the screen. What it leaves out is the middle. */
async function pointIn({ before }: Stage, ref: string, position: Position) {
  const { width: across, height: down } = before.snapshot.viewport;
  const located = ref === SCREEN ? undefined : locate(before, ref);
  const [left, top, width, height] = located ? await boxOf(located) : [0, 0, across, down];
  const { x = width / 2, y = height / 2 } = position;
  const point = { x: left + x, y: top + y };
  return {
    ...point,
    name: `${located?.name ?? "the screen"} at ${Math.round(x)},${Math.round(y)}`,
    size: `${Math.round(width)}×${Math.round(height)}`,
    isInside: x >= 0 && y >= 0 && x <= width && y <= height,
    isOnScreen: point.x >= 0 && point.y >= 0 && point.x < across && point.y < down,
  };
}

/** Where the pointer goes to start an action. It must reach the element there, as it must with no position. */
async function startAt(stage: Stage, ref: string, position: Position): Promise<Point & { name: string }> {
  if (ref !== SCREEN && !isGiven(position)) return pointAt(stage, ref);
  if (ref !== SCREEN) await approach(stage, ref);
  const point = await pointIn(stage, ref, position);
  if (!point.isInside) throw new Error(`${point.name} is outside it. It is ${point.size}, from its top left corner.`);
  if (!point.isOnScreen) throw new Error(`${point.name} is off the screen. Scroll to it first.`);
  const aim = ref === SCREEN ? point : await aimAt(stage.before, locate(stage.before, ref), point);
  if ("cover" in aim) throw new Error(`${point.name} is covered by ${aim.cover}, so the pointer cannot reach it.`);
  return point;
}

export async function click(stage: Stage, { ref, double, right, ...position }: ArgumentsOf<"click">): Promise<Move> {
  const [list, element] = ref === SCREEN ? [] : locate(stage.before, ref).path.slice(-2);
  if (list && element?.tag === "option") return select(stage, { ref: list.ref, option: element.name ?? "" });
  const { x, y, name } = await startAt(stage, ref, position);
  async function run(): Promise<void> {
    await stage.page.mouse.move(x, y);
    await letHoverShow(stage);
    await stage.page.mouse.click(x, y, { clickCount: double ? 2 : 1, button: right ? "right" : "left" });
  }
  return { text: `${right ? "Right-clicked" : double ? "Double-clicked" : "Clicked"} ${name}.`, run };
}

const HOVER_PATIENCE_MS = 400;

/** An icon that swaps its picture on hover has no size until the new one has loaded, and a press would miss it. */
async function letHoverShow({ tabs, page }: Stage): Promise<void> {
  const deadline = performance.now() + HOVER_PATIENCE_MS;
  const nextFrame = () => within(HOVER_PATIENCE_MS, page.evaluate("new Promise(requestAnimationFrame)")).catch(ignore);
  do await nextFrame();
  while (tabs.watched().isLoading() && performance.now() < deadline);
}

export async function hover(stage: Stage, { ref, ...position }: ArgumentsOf<"hover">): Promise<Move> {
  const { x, y, name } = await startAt(stage, ref, position);
  return { text: `Moved the pointer to ${name}.`, gesture: "hover", run: () => stage.page.mouse.move(x, y) };
}

const STEPS = 8;

export async function drag(stage: Stage, args: ArgumentsOf<"drag">): Promise<Move> {
  const { ref, to = ref, toX, toY, via = "" } = args;
  const end = { x: toX, y: toY };
  if (to === ref && !isGiven(end)) throw new Error("Say where to drag it, with to, or with toX and toY.");
  const from = await startAt(stage, ref, args);
  const { mouse } = stage.page;
  // Measured before the press, since the element that they count from may be the one that moves.
  const stops = [...via.matchAll(/(-?[\d.]+) *, *(-?[\d.]+)/g)].map(([, x, y]) => ({ x: Number(x), y: Number(y) }));
  const path = await Promise.all([...stops, end].map((stop) => pointIn(stage, to, stop)));
  const isByPosition = to === SCREEN || isGiven(end) || stops.length > 0;
  const astray = isByPosition && path.find(({ isOnScreen }) => !isOnScreen);
  if (astray) throw new Error(`${astray.name} is off the screen.`);

  async function moveOntoElement(): Promise<void> {
    const named = locate(stage.before, to);
    // The words of a row stand for the row.
    const row = rowIn(named.path);
    const isCaption = row && textOf(row) === textOf(named.element);
    const destination = isCaption ? locate(stage.before, row.ref) : named;
    await mouse.move(from.x + 4, from.y + 4, { steps: 2 });
    await scrollTo(destination);
    const aim = await aimAt(stage.before, destination);
    // What is being dragged often lies over where it is going.
    const { x, y } = "cover" in aim ? await pointIn(stage, destination.element.ref, {}) : aim;
    await mouse.move(x, y, { steps: STEPS });
    // A list makes room only once the pointer is past the middle of a row.
    await mouse.move(x + 2 * Math.sign(Math.round(x - from.x)), y + 2 * Math.sign(Math.round(y - from.y)));
  }

  async function run(): Promise<void> {
    await mouse.move(from.x, from.y);
    await mouse.down();
    try {
      if (isByPosition) for (const { x, y } of path) await mouse.move(x, y, { steps: Math.ceil(STEPS / path.length) });
      else await moveOntoElement();
    } finally {
      await mouse.up();
    }
  }
  return { text: `Dragged ${from.name} to ${isByPosition ? path.at(-1)?.name : locate(stage.before, to).name}.`, run };
}
