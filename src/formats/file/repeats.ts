/**
 * Nearly every byte of a big call log is the history that the line before already held. Comparing bytes is many times
 * faster than parsing them, so the messages that repeat are cut out of the line, and put back as they were parsed then.
 *
 * The target for a first `check` of 100 MB of growing message lists is 1.5 times the cost of parsing it (bench/logs.ts).
 * Without this file it takes about 1.7 times as long, and misses that. Nothing else depends on it.
 */

/** The list of messages in a line: its bytes from just after `[`, where each item ends in them, and the items. */
type Listing = { bytes: Buffer; ends: number[]; items: unknown[] };

const LIST_KEY = /"(?:messages|contents|input)":\s?\[/;
const KEY_WITHIN_BYTES = 1 << 15;
const SHORTEST_LINE = 1 << 13;

// Finding where the items end takes a pass of its own, so a log that does not repeat is tried only now and then.
const LINES_TO_REST = 16;

const PLACEHOLDER = "\0the items before";

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/** Gives a function with the same results as `parse`, which gives undefined for what is not JSON. */
export function skippingRepeats(parse: (bytes: Buffer) => unknown): (bytes: Buffer) => unknown {
  let before: Listing | undefined;
  let resting = 0;

  return (line) => {
    const key =
      line.length >= SHORTEST_LINE && resting-- <= 0 && LIST_KEY.exec(line.toString("latin1", 0, KEY_WITHIN_BYTES));
    if (!key) return parse(line);
    const start = key.index + key[0].length;
    const bytes = line.subarray(start);
    const count = before ? sharedItems(before, bytes) : 0;
    if (before && count === 0) {
      [before, resting] = [undefined, LINES_TO_REST];
      return parse(line);
    }

    const ends = before?.ends.slice(0, count) ?? [];
    const standIn = Buffer.from(JSON.stringify(PLACEHOLDER) + (count === 0 ? "," : ""));
    const value = parse(Buffer.concat([line.subarray(0, start), standIn, bytes.subarray(ends.at(-1))]));
    const place = placeOfList(value);
    if (!place) return parse(line);

    const items = (before?.items.slice(0, count) ?? []).concat(place.list.slice(1));
    place.holder[place.name] = items;
    findEnds(bytes, ends);
    // Only objects and lists have their ends found.
    before = ends.length === items.length ? { bytes, ends, items } : undefined;
    if (!before) resting = LINES_TO_REST;
    return value;
  };
}

/** Nearly as many as are shared: the last few often change, as when a cache marker moves on. */
function sharedItems({ bytes, ends }: Listing, next: Buffer): number {
  for (let count = ends.length, step = 1; count > 0; count -= step, step *= 2) {
    const end = ends[count - 1];
    if (bytes.subarray(0, end).equals(next.subarray(0, end))) return count;
  }
  return 0;
}

/** Goes on from the last of `ends` to the end of the list. The bytes are known to be valid JSON. */
function findEnds(bytes: Buffer, ends: number[]): void {
  let isInString = false;
  for (let at = ends.at(-1) ?? 0, depth = 0; at < bytes.length && depth >= 0; at++) {
    const byte = bytes[at];
    if (byte === BACKSLASH) at++;
    else if (byte === QUOTE) isInString = !isInString;
    else if (isInString) continue;
    else if (byte === OPEN_OBJECT || byte === OPEN_LIST) depth++;
    else if ((byte === CLOSE_OBJECT || byte === CLOSE_LIST) && --depth === 0) ends.push(at + 1);
  }
}

type Place = { holder: Record<string, unknown>; name: string; list: unknown[] };

function placeOfList(value: unknown): Place | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  const holder = value as Record<string, unknown>;
  for (const [name, inner] of Object.entries(holder)) {
    const place = Array.isArray(inner) && inner[0] === PLACEHOLDER ? { holder, name, list: inner } : placeOfList(inner);
    if (place) return place;
  }
  return undefined;
}
