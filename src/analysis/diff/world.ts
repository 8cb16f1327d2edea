/** What really changed between two turns. */
import { effectBetween } from "../../page/effect.ts";
import { Snapshot } from "../../page/snapshot.ts";
import type { Effect, Turn, World, WorldChange } from "../../trace/events.ts";
import { isObject } from "../../wire/json.ts";
import { canonical, parseJson, shorten } from "../digest.ts";
import type { Context } from "../inputs/identical.ts";
import { align } from "./align.ts";
import { htmlChanges } from "./html-changes.ts";
import { isNoise } from "./unseen.ts";

export type ReadBlob = (name: string) => Buffer | undefined;

export type WorldDiff = Pick<Effect, "changed" | "changes" | "reason">;

const MOST_CHANGES = 20;
const VALUE_LENGTH = 120;

/** The recorded effect is best, as it knows what changes by itself. Turns that are not neighbours have none. */
export function worldBetween(a: Turn, b: Turn, read: ReadBlob): WorldDiff | undefined {
  const isNext = b.previous === a.turn;
  if (isNext && a.outcome?.effect) return a.outcome.effect;
  const [before, after] = [a, b].map(({ world }) =>
    !isNext && world?.kind === "snapshot" && world.blob
      ? Snapshot.safeParse(parseJson(String(read(world.blob)))).data
      : undefined,
  );
  if (!before || !after) return compareWorlds(a.world, b.world, read);
  const changes = effectBetween(before, after)
    .changes.filter((change) => !isNoise(change))
    .slice(0, MOST_CHANGES);
  return { changed: changes.length > 0, changes };
}

/** Compares two worlds that an agent logged. Undefined when either is missing, or is a snapshot, which has an effect. */
export function compareWorlds(a: World | undefined, b: World | undefined, read: ReadBlob): WorldDiff | undefined {
  if (!a?.blob || !b?.blob || a.kind === "snapshot" || b.kind === "snapshot") return undefined;
  const changes: WorldChange[] = [];
  if (a.url && b.url && a.url !== b.url)
    changes.push({ element: "page", attribute: "url", before: a.url, after: b.url });
  if (a.blob !== b.blob) {
    const [before, after] = [read(a.blob)?.toString(), read(b.blob)?.toString()];
    if (before === undefined || after === undefined) return undefined;
    const found = contentChanges(a.kind === b.kind ? a.kind : "text", before, after).filter(
      (change) => !isNoise(change),
    );
    changes.push(...found.slice(0, MOST_CHANGES).map(abridged));
  }
  return { changed: changes.length > 0, changes };
}

/** What some agents log as their page is only what their pruner left of it, and says nothing of the world. */
export function isPrunedWorld(world: World | undefined, { told }: Context, read: ReadBlob): boolean {
  const page = world?.blob && world.kind !== "snapshot" ? read(world.blob)?.toString().trim() : undefined;
  return Boolean(page && told.some(({ message }) => message.text.includes(page)));
}

function contentChanges(kind: World["kind"], before: string, after: string): WorldChange[] {
  if (kind === "html") return htmlChanges(before, after);
  const [left, right] = kind === "json" ? [parseJson(before), parseJson(after)] : [];
  return left === undefined || right === undefined ? textChanges(before, after) : [...jsonChanges(left, right, [])];
}

function* jsonChanges(before: unknown, after: unknown, path: string[], name = ""): Generator<WorldChange> {
  if (typeof before === "object" && before && typeof after === "object" && after) {
    const [left, right] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
    for (const key of new Set([...left.keys(), ...right.keys()])) {
      yield* jsonChanges(left.get(key), right.get(key), [...path, key], nameOf(before) ?? name);
    }
  } else if (before !== after) {
    const element = name || path.slice(0, -1).join(".") || "state";
    yield { element, attribute: path.at(-1) ?? "value", before: shown(before), after: shown(after) };
  }
}

/** A node of an accessibility tree, or the like, is better known by its name than by its path. */
function nameOf(node: object): string | undefined {
  if (!isObject(node)) return undefined;
  const kind = node.role ?? node.tag ?? node.tagName;
  const name = node.name ?? node.text ?? node.label ?? node.id;
  return typeof kind === "string" && typeof name === "string" ? `${kind} "${name}"` : undefined;
}

function shown(value: unknown): string | undefined {
  return value === undefined || typeof value === "string" ? value : canonical(value);
}

function textChanges(before: string, after: string): WorldChange[] {
  const linesOf = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);
  const [left, right] = [linesOf(before), linesOf(after)];
  const { pairs } = align(left, right);
  const dropped = pairs.flatMap(({ from, to }) => (to === undefined ? [left[from ?? 0]] : []));
  const added = pairs.flatMap(({ from, to }) => (from === undefined ? [right[to ?? 0]] : []));
  return Array.from({ length: Math.max(dropped.length, added.length) }, (_, at) => ({
    element: "page",
    attribute: "text",
    before: dropped[at],
    after: added[at],
  }));
}

function abridged({ element, attribute, before, after, isNotice }: WorldChange): WorldChange {
  const cut = (text: string | undefined) => (text === undefined ? undefined : shorten(text, VALUE_LENGTH));
  return {
    element: shorten(element, VALUE_LENGTH),
    attribute: shorten(attribute, VALUE_LENGTH),
    before: cut(before),
    after: cut(after),
    isNotice,
  };
}
