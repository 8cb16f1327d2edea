/** Finds on the live page the element that a log points at, or says why that cannot be done without a guess. */
import type { Inspector } from "../../browser/inspect.ts";
import type { PageElement, Snapshot } from "../../page/snapshot.ts";
import { childElements, elementsOf, pathTo, quoted, textOf } from "../../page/tree.ts";
import { compacted, keyOf, type Listed, listingOf, wordsWithin } from "./listing.ts";
import type { Pointer } from "./pointers.ts";

/** Ends a re-enactment where it is. The message is a clause that says why. */
export class Stop extends Error {}

/** `listings` are the pages that the model has been shown, newest first. */
export type Scene = { page: Snapshot; listings: Listed[][]; inspector: Inspector };

export async function locate(
  pointer: Exclude<Pointer, { by: "point" | "cursor" }>,
  scene: Scene,
): Promise<PageElement> {
  if (pointer.by === "path") return byPath(pointer, scene.page);
  if (pointer.by === "selector") return bySelector(pointer.selector, quoted(pointer.selector, 80), scene);
  for (const listing of scene.listings) {
    const line = listing.find(({ handle }) => handle === pointer.handle);
    if (line) return line.role ? byOutline(line, listing, scene) : byMarkup(line, listing, scene.page);
  }
  throw new Stop(`no page in the log says what the element ${pointer.handle} is`);
}

function theOne<Item>(candidates: Item[], name: string): Item {
  const [only, other] = candidates;
  if (only === undefined) throw new Stop(`${name} is not on the page`);
  if (other !== undefined) throw new Stop(`${name} could be any of ${candidates.length} elements`);
  return only;
}

/** The elements along a path, as far as it leads. A path starts afresh in each frame, so there is a trail for each. */
function trailsOf({ root }: Snapshot, path: string): { trail: PageElement[]; isWhole: boolean }[] {
  const steps = path.split("/").filter(Boolean).slice(1);
  const documents = elementsOf(root).filter(({ tag }) => tag === "html");
  return documents.map((document) => {
    const trail = [document];
    for (const step of steps) {
      const [, tag = "", place = 1] = /^([^[]*)(?:\[(\d+)\])?$/.exec(step) ?? [];
      const next = childElements(trail.at(-1) ?? document).filter((child) => child.tag === tag.toLowerCase())[
        Number(place) - 1
      ];
      if (!next) break;
      trail.push(next);
    }
    return { trail, isWhole: trail.length > steps.length };
  });
}

function atPath(page: Snapshot, path: string): PageElement[] {
  return trailsOf(page, path).flatMap(({ trail, isWhole }) => (isWhole ? trail.slice(-1) : []));
}

/** The row to hover over, when a path leads into a part of it that is not showing. */
export function rowToHover(pointer: Pointer | undefined, page: Snapshot): PageElement | undefined {
  const [{ trail = [] } = {}] = pointer?.by === "path" ? trailsOf(page, pointer.path) : [];
  const row = trail.findLast(({ hidden }) => !hidden);
  return row !== trail.at(-1) && row && row.box[3] < page.viewport.height / 2 ? row : undefined;
}

// These say which element it is. The rest, such as `class` and `checked`, say what state it is in.
const IDENTITY =
  /^(?:id|name|type|role|title|placeholder|aria-label|alt|for|data-(?!state|checked|selected|expanded|active|open|browser-use).*)$/;
const DATED = /\d{4}-\d\d-\d\d|\d:\d\d|\d \w+ ago\b/;
// An id that is made anew on each visit.
const GENERATED = /\d{6}|[\da-f]{8}|^:r/i;

function hasIdentity({ attributes: live }: Pick<PageElement, "attributes">, logged: Record<string, string>): boolean {
  return Object.entries(logged).every(
    ([name, value]) =>
      !IDENTITY.test(name) ||
      GENERATED.test(value) ||
      DATED.test(value) ||
      (compacted(live[name] ?? "").startsWith(compacted(value)) && (name in live || name === "role")),
  );
}

/** How an element's state differs from the one that the log has for it, as a clause. */
export function otherState(pointer: Pointer | undefined, { attributes: live }: PageElement): string | undefined {
  const logged = Object.entries(pointer?.by === "path" ? pointer.attributes : {});
  const [name, value] =
    logged.find(([name, value]) => /^aria-(?:checked|pressed|selected|expanded)$/.test(name) && value !== live[name]) ??
    [];
  return name && `has ${name}=${live[name] ?? "nothing"}, and had ${value} in the log`;
}

function isCalled(element: PageElement, words: string): boolean {
  const wanted = keyOf(words).slice(0, 12);
  const has = (text = "") => keyOf(text).includes(wanted) || compacted(text).includes(wanted);
  return (
    has(element.name) ||
    has(textOf(element)) ||
    elementsOf(element).some(({ attributes }) => Object.values(attributes).some(has))
  );
}

function byPath({ path, name = "", attributes }: Extract<Pointer, { by: "path" }>, page: Snapshot): PageElement {
  const tag = /([\w-]+)(?:\[\d+\])?$/.exec(path)?.[1]?.toLowerCase();
  const classes = attributes.class?.split(/\s+/).filter(Boolean) ?? [];
  const hasClass = ({ attributes: { class: live = "" } }: PageElement) =>
    classes.length === 0 || live.split(/\s+/).some((word) => classes.includes(word));
  // Chromium names a row or a field by words that we may not count as its own, so a name has to be only near.
  const fits = (element: PageElement) =>
    hasIdentity(element, attributes) && hasClass(element) && isCalled(element, name);
  const label = `${tag}${name ? ` ${quoted(name, 60)}` : ""} at ${path}`;
  const inPlace = atPath(page, path).filter(fits);
  if (inPlace.length > 0) return theOne(inPlace, label);
  // It may have moved, if something other than its place tells it from the rest.
  const isKnown =
    name !== "" ||
    Object.entries(attributes).some(([key, value]) => /^(?:id|data-testid)$/.test(key) && !GENERATED.test(value));
  const isSame = (element: PageElement) =>
    name === "" || compacted(element.name ?? textOf(element)) === compacted(name);
  return theOne(
    isKnown
      ? elementsOf(page.root).filter((each) => each.tag === tag && !each.hidden && fits(each) && isSame(each))
      : [],
    label,
  );
}

async function bySelector(selector: string, label: string, { page, inspector }: Scene): Promise<PageElement> {
  const paths = await inspector.pathsOf(selector).catch(() => {
    throw new Stop(`${label} is not a selector`);
  });
  return theOne(atPath(page, theOne(paths, label)), label);
}

/** Playwright's roles, and the other names that Chromium's own tree and ours have for them. */
const KINDS: [string, RegExp][] = [
  ["generic", /^(?:text|StaticText|div|span|clickable|LabelText|paragraph|DisclosureTriangle)$/],
  ["combobox", /^select$/],
  ["img", /^image$/],
  ["textbox", /^(?:Date|DateTime|InputTime|ColorWell)$/],
];

const kindOf = ({ role = "" }: Listed) => KINDS.find(([, names]) => names.test(role))?.[0] ?? role;

async function byOutline(line: Listed, logged: Listed[], scene: Scene): Promise<PageElement> {
  const { role = "", words } = line;
  if (/^(?:RootWebArea|html|body)$/.test(role)) return scene.page.root;
  const label = `${role}${words ? ` ${quoted(words, 60)}` : ""}`;
  const live = listingOf(await scene.inspector.outline());
  const key = DATED.test(words) ? keyOf : compacted;
  const isAlike = (other: Listed) => key(other.words) === key(words) && kindOf(other) === kindOf(line);
  const [then, now] = [logged.filter(isAlike), live.filter(isAlike)];
  // Playwright runs neighbouring texts together, where Chromium has a line for each.
  if (now.length === 0 && words && kindOf(line) === "generic")
    return bySelector(`text=${JSON.stringify(words)}`, label, scene);
  // Among its like, an element is known by its row, and among those of one row by its place.
  const row = rowOf(line, logged);
  const [peers, candidates] = [
    then.filter((each) => rowOf(each, logged) === row),
    now.filter((each) => rowOf(each, live) === row),
  ];
  const placed = then.length === 1 && now.length === 1 ? now : atPlaceOf(line, peers, candidates);
  const found = theOne(placed.length === 0 && now.length > 1 ? now : placed, label);
  const holder = found.handle
    ? found
    : live.slice(0, live.indexOf(found)).findLast(({ handle, depth }) => handle && depth < found.depth);
  return bySelector(`aria-ref=${holder?.handle}`, label, scene);
}

/** The words of the nearest thing around a line that has more to say than the line itself. */
function rowOf(line: Listed, listing: Listed[]): string {
  const distinct = (around: Listed) =>
    [...new Set(wordsWithin(listing, around).split(/\s+/).map(compacted))].join("").replace(/\d\d+/g, "");
  const own = distinct(line);
  let depth = line.depth;
  for (const above of listing.slice(0, listing.indexOf(line)).reverse()) {
    if (above.depth >= depth) continue;
    depth = above.depth;
    if (distinct(above) !== own) return own + distinct(above).slice(0, 80);
  }
  return own;
}

function byMarkup(line: Listed, logged: Listed[], { root }: Snapshot): PageElement {
  const { tag, attributes } = line;
  const words = compacted(wordsWithin(logged, line));
  const label = `${tag}${words ? ` ${quoted(wordsWithin(logged, line), 60)}` : ""}`;
  const isChoice = /radio|checkbox/.test(attributes.type ?? "") && ![undefined, "on"].includes(attributes.value);
  const fits = (each: Pick<Listed, "tag" | "attributes">) =>
    each.tag === tag && hasIdentity(each, attributes) && (!isChoice || each.attributes.value === attributes.value);
  const alike = elementsOf(root).filter(
    (each) =>
      fits(each) &&
      !each.hidden &&
      (compacted(textOf(each)) === words || compacted(each.name ?? "") === words || tag === "select"),
  );
  const now = alike.filter((each) => !elementsOf(each).some((inner) => inner !== each && alike.includes(inner)));
  const then = logged.filter((each) => fits(each) && compacted(wordsWithin(logged, each)) === words);
  // A list may hold only what was in view. Its like are then told apart by the words that lead up to each.
  const leadOf = (each: Listed) =>
    compacted(logged.slice(0, logged.indexOf(each)).findLast((earlier) => compacted(earlier.words))?.words ?? "");
  const lead = leadOf(line);
  const led = now.filter((each) => wordsBefore(root, each).endsWith(lead));
  const placed = atPlaceOf(
    line,
    then.filter((each) => leadOf(each).endsWith(lead)),
    led,
  );
  return theOne(placed.length === 1 ? placed : atPlaceOf(line, then, now), label);
}

/** When the page has as many as the log, the one in the same place. Otherwise none can be chosen. */
function atPlaceOf<Item>(line: Listed, peers: Listed[], candidates: Item[]): Item[] {
  if (candidates.length === peers.length) return candidates.slice(peers.indexOf(line)).slice(0, 1);
  return candidates.length === 1 ? [] : candidates;
}

function wordsBefore(root: PageElement, { ref }: PageElement): string {
  const path = pathTo(root, ref);
  const earlier = path
    .slice(1)
    .flatMap((step, at) => path[at]?.children.slice(0, path[at].children.indexOf(step)) ?? []);
  return compacted(earlier.map((each) => (typeof each === "string" ? each : textOf(each))).join(""));
}
