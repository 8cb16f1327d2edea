/** Lets a turn point at messages that earlier turns wrote, so that a trace grows with what is new. */
import { deltaBetween } from "./delta.ts";
import type { Exchange, MessageRange, StoredInput } from "./events.ts";
import { hashOf } from "./hash.ts";
import type { Input, Message, Tool } from "./message.ts";
import { extendOutline, findPredecessor, isExtension, type Outline, outlineOf } from "./predecessor.ts";

type Range = MessageRange["ref"];

/** What is remembered of a turn while later ones may continue it. */
type Remembered = Outline & { turn: number; ranges: Range[]; body?: string };

export type Unpacked = { turn: number; input: Input; previous?: number | null; keep?: number; body?: string };

export type Packed = {
  previous: number | null;
  input: StoredInput;
  body?: Pick<Exchange, "request" | "requestBase">;
};

export type Packer = {
  pack(turn: Unpacked): Packed;
  /** The turn that `pack` would find this input to continue. */
  predecessorOf(input: Input): number | null;
};

// Enough for this many conversations at once.
const REMEMBERED_TURNS = 128;

export function createPacker(firstMessage = 1): Packer {
  const recent: Remembered[] = [];
  const packTools = createToolPacker();
  let nextMessage = firstMessage;

  function forget(turn: Remembered): void {
    recent.splice(recent.indexOf(turn), 1);
  }

  function predecessorOf({ previous, keep, input }: Omit<Unpacked, "turn">): Remembered | undefined {
    if (previous !== undefined) return recent.find(({ turn }) => turn === previous);
    return keep === undefined ? findPredecessor(recent, input.messages) : recent.at(-1);
  }

  /** Cuts the predecessor to `keep` messages and extends it in place, so that the work is only what is new. */
  function extend(before: Remembered, keep: number, added: Message[]) {
    forget(before);
    before.keys.length = Math.min(keep, before.keys.length);
    const kept = firstOf(before.ranges, before.keys.length).map((ref) => ({ ref }));
    return { outline: extendOutline(before, added), entries: [...kept, ...added] };
  }

  function share(before: Remembered | undefined, messages: Message[]) {
    const outline = outlineOf(messages);
    if (before && isExtension(before, outline)) forget(before);
    return { outline, entries: before ? shareWith(before, outline.keys, messages) : messages };
  }

  function pack(unpacked: Unpacked): Packed {
    const { turn, input, keep, body } = unpacked;
    const before = predecessorOf(unpacked);
    const { outline, entries } = keep && before ? extend(before, keep, input.messages) : share(before, input.messages);

    const first = nextMessage;
    const ranges: Range[] = [];
    for (const entry of entries) addRange(ranges, "ref" in entry ? entry.ref : [nextMessage, nextMessage++]);

    recent.push({ ...outline, turn, ranges, body });
    if (recent.length > REMEMBERED_TURNS) recent.shift();
    return {
      previous: unpacked.previous === undefined ? (before?.turn ?? null) : unpacked.previous,
      input: { messages: entries, firstMessage: first, ...packTools(turn, input.tools), params: input.params },
      body: body === undefined ? undefined : packBody(before, body),
    };
  }

  return { pack, predecessorOf: (input) => predecessorOf({ input })?.turn ?? null };
}

function packBody(before: Remembered | undefined, body: string): Packed["body"] {
  if (before?.body === undefined) return { request: [body] };
  const request = deltaBetween(before.body, body);
  return request.some(Array.isArray) ? { request, requestBase: before.turn } : { request };
}

function createToolPacker(): (turn: number, tools?: Tool[]) => Pick<StoredInput, "tools" | "toolsFrom"> {
  const holders = new Map<string, number>();
  const keys = new WeakMap<Tool[], string>();
  return (turn, tools) => {
    if (!tools?.length) return { tools };
    const key = keys.get(tools) ?? hashOf(JSON.stringify(tools));
    keys.set(tools, key);
    const holder = holders.get(key);
    if (holder !== undefined) return { toolsFrom: holder };
    holders.set(key, turn);
    return { tools };
  };
}

/**
 * Replaces the messages that `before` also had by ranges. Matches only ever move forward:
 * pointing back at each earlier copy of a repeated message would add a range a turn, for ever.
 */
function shareWith(before: Remembered, keys: string[], messages: Message[]): StoredInput["messages"] {
  const numbers = numbersIn(before.ranges);
  const known = new Set(before.keys);
  const entries: StoredInput["messages"] = [];
  let cursor = 0;
  messages.forEach((message, position) => {
    const key = keys[position] ?? "";
    const at = known.has(key) ? before.keys.indexOf(key, cursor) : -1;
    const number = numbers[at];
    if (number === undefined) {
      entries.push(message);
      return;
    }
    cursor = at + 1;
    const last = entries.at(-1);
    if (last && "ref" in last && last.ref[1] + 1 === number) last.ref[1] = number;
    else entries.push({ ref: [number, number] });
  });
  return entries;
}

function numbersIn(ranges: Range[]): number[] {
  const numbers: number[] = [];
  for (const [first, last] of ranges) for (let number = first; number <= last; number++) numbers.push(number);
  return numbers;
}

function addRange(ranges: Range[], [first, last]: Range): void {
  const tail = ranges.at(-1);
  if (tail && tail[1] + 1 === first) tail[1] = last;
  else ranges.push([first, last]);
}

/** The ranges that cover the first `count` messages. */
function firstOf(ranges: Range[], count: number): Range[] {
  const kept: Range[] = [];
  let left = count;
  for (const [first, last] of ranges) {
    if (left <= 0) break;
    kept.push([first, Math.min(last, first + left - 1)]);
    left -= last - first + 1;
  }
  return kept;
}

/** The messages that a turn writes out in full. They are numbered from `input.firstMessage`. */
export function writtenMessages(input: StoredInput): Message[] {
  return input.messages.filter((entry): entry is Message => !("ref" in entry));
}
