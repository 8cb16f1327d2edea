/** Lets a turn point at messages that earlier turns wrote, so that a trace grows with what is new. */
import { LRUCache } from "lru-cache";
import { deltaBetween } from "./delta.ts";
import type { Exchange, StoredInput } from "./events.ts";
import { hashOf } from "./hash.ts";
import { firstOf, isRange, lengthOf, numbersOf, type Piece, pushRange } from "./input.ts";
import type { Input, Message, Reply, Tool } from "./message.ts";
import { type Candidate, extendOutline, findPredecessor, isExtension, type Outline, outlineOf } from "./predecessor.ts";
import { createRecentTurns } from "./recent-turns.ts";

/** What is remembered of a turn while later ones may continue it. */
type Remembered = Candidate & {
  /** Its input as the next turn may repeat it. */
  pieces: Piece[];
  /** The positions of the messages that it wrote out. */
  written: number[];
};

/** `replaced` are the positions of the messages that the predecessor wrote out and this turn has dropped already. */
type Shared = { outline: Outline; pieces: Piece[]; replaced: number[] };

export type Unpacked = {
  turn: number;
  input: Input;
  reply?: Reply;
  previous?: number | null;
  keep?: number;
  body?: string;
};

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

const KEY_BYTES = 80;
// A body whose base is forgotten is only stored at more length.
const REMEMBERED_BODY_CHARS = 48 << 20;

function bytesOf({ keys, pieces, reply }: Remembered): number {
  const held = pieces.reduce((sum, piece) => sum + (isRange(piece) ? KEY_BYTES : piece.text.length), 0);
  return keys.length * KEY_BYTES + held + (reply?.text.length ?? 0);
}

export function createPacker(firstNumber = 1): Packer {
  const recent = createRecentTurns(bytesOf);
  const bodies = new LRUCache<number, string>({
    maxSize: REMEMBERED_BODY_CHARS,
    sizeCalculation: ({ length }) => length + KEY_BYTES,
  });
  const packTools = createToolPacker();
  let nextMessage = firstNumber;

  function predecessorOf({ messages }: Input): Remembered | undefined {
    const outline = outlineOf(messages);
    return findPredecessor(recent.candidatesFor(outline), outline, messages);
  }

  function continuedBy({ turn, previous, keep, input }: Unpacked): Remembered | undefined {
    if (previous !== undefined) return recent.get(previous ?? 0);
    return keep === undefined ? predecessorOf(input) : recent.get(turn - 1);
  }

  function packBody(turn: number, before: Remembered | undefined, body: string): Packed["body"] {
    const base = before && bodies.get(before.turn);
    if (before && !recent.get(before.turn)) bodies.delete(before.turn);
    bodies.set(turn, body);
    const request = base === undefined ? [body] : deltaBetween(base, body);
    return request.some(Array.isArray) ? { request, requestBase: before?.turn } : { request };
  }

  /** Cuts the predecessor to `keep` messages and extends it in place, so that the work is only what is new. */
  function extend(before: Remembered, keep: number, added: Message[]): Shared {
    recent.forget(before);
    before.keys.length = Math.min(keep, before.keys.length);
    return {
      outline: extendOutline(before, added),
      pieces: [...firstOf(before.pieces, keep), ...added],
      replaced: before.written.filter((position) => position >= keep),
    };
  }

  function share(before: Remembered | undefined, messages: Message[]): Shared {
    const outline = outlineOf(messages);
    if (!before) return { outline, pieces: messages, replaced: [] };
    if (isExtension(before, outline)) recent.forget(before);
    const replaced = before.written.filter((position) => !outline.keys.includes(before.keys[position] ?? ""));
    return { outline, pieces: shareWith(before, outline.keys, messages), replaced };
  }

  /** Numbers the messages that are written out, but for those at the positions in `fleeting`. */
  function number(pieces: Piece[], fleeting: Set<number>) {
    const numbered = { pieces: [] as Piece[], written: [] as number[], unnumbered: [] as number[] };
    let position = 0;
    for (const [at, piece] of pieces.entries()) {
      if (isRange(piece)) pushRange(numbered.pieces, ...piece.ref);
      else if (!fleeting.has(position)) pushRange(numbered.pieces, nextMessage++);
      else {
        numbered.pieces.push(piece);
        numbered.unnumbered.push(at);
      }
      if (!isRange(piece)) numbered.written.push(position);
      position += lengthOf(piece);
    }
    return numbered;
  }

  function pack(unpacked: Unpacked): Packed {
    const { turn, input, reply, keep, body } = unpacked;
    const before = continuedBy(unpacked);
    const lengthBefore = before?.keys.length ?? 0;
    const shared = keep && before ? extend(before, keep, input.messages) : share(before, input.messages);

    const firstMessage = nextMessage;
    const { pieces, written, unnumbered } = number(shared.pieces, fleetingIn(shared, lengthBefore));
    recent.add({ ...shared.outline, turn, reply, pieces, written });
    return {
      previous: unpacked.previous === undefined ? (before?.turn ?? null) : unpacked.previous,
      input: {
        messages: shared.pieces,
        firstMessage,
        unnumbered: unnumbered.length > 0 ? unnumbered : undefined,
        ...packTools(turn, input.tools),
        params: input.params,
      },
      body: body === undefined ? undefined : packBody(turn, before, body),
    };
  }

  return { pack, predecessorOf: (input) => predecessorOf(input)?.turn ?? null };
}

/**
 * Where a message lasted one turn, such as a system prompt with a clock or a closing note of state, its successor
 * will too. A number for it would split the history into one range a turn. A wrong guess costs one more copy.
 */
function fleetingIn({ outline, replaced }: Shared, lengthBefore: number): Set<number> {
  const growth = outline.keys.length - lengthBefore;
  return new Set(replaced.map((position) => (position < lengthBefore / 2 ? position : position + growth)));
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
function shareWith(before: Remembered, keys: string[], messages: Message[]): Piece[] {
  const numbers = numbersOf(before.pieces);
  const pieces: Piece[] = [];
  let cursor = 0;
  messages.forEach((message, position) => {
    const at = before.keys.indexOf(keys[position] ?? "", cursor);
    if (at >= 0) cursor = at + 1;
    const number = numbers[at];
    if (number) pushRange(pieces, number);
    else pieces.push(message);
  });
  return pieces;
}
