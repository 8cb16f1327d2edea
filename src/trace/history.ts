/** Lets a turn point at messages that earlier turns wrote, so that a trace grows with what is new. */
import { deltaBetween } from "./delta.ts";
import type { Exchange, StoredInput } from "./events.ts";
import { hashOf } from "./hash.ts";
import { firstOf, isRange, lengthOf, numbersOf, type Piece, pushRange } from "./input.ts";
import type { Input, Message, Tool } from "./message.ts";
import { extendOutline, findPredecessor, isExtension, type Outline, outlineOf } from "./predecessor.ts";

/** What is remembered of a turn while later ones may continue it. */
type Remembered = Outline & {
  turn: number;
  /** Its input as the next turn may repeat it. */
  pieces: Piece[];
  /** The positions of the messages that it wrote out. */
  written: number[];
  body?: string;
};

/** `replaced` are the positions of the messages that the predecessor wrote out and this turn has dropped already. */
type Shared = { outline: Outline; pieces: Piece[]; replaced: number[] };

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

export function createPacker(firstNumber = 1): Packer {
  const recent: Remembered[] = [];
  const packTools = createToolPacker();
  let nextMessage = firstNumber;

  function forget(turn: Remembered): void {
    recent.splice(recent.indexOf(turn), 1);
  }

  function predecessorOf({ previous, keep, input }: Omit<Unpacked, "turn">): Remembered | undefined {
    if (previous !== undefined) return recent.find(({ turn }) => turn === previous);
    return keep === undefined ? findPredecessor(recent, input.messages) : recent.at(-1);
  }

  /** Cuts the predecessor to `keep` messages and extends it in place, so that the work is only what is new. */
  function extend(before: Remembered, keep: number, added: Message[]): Shared {
    forget(before);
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
    if (isExtension(before, outline)) forget(before);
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
    const { turn, input, keep, body } = unpacked;
    const before = predecessorOf(unpacked);
    const lengthBefore = before?.keys.length ?? 0;
    const shared = keep && before ? extend(before, keep, input.messages) : share(before, input.messages);

    const firstMessage = nextMessage;
    const { pieces, written, unnumbered } = number(shared.pieces, fleetingIn(shared, lengthBefore));
    recent.push({ ...shared.outline, turn, pieces, written, body });
    if (recent.length > REMEMBERED_TURNS) recent.shift();
    return {
      previous: unpacked.previous === undefined ? (before?.turn ?? null) : unpacked.previous,
      input: {
        messages: shared.pieces,
        firstMessage,
        unnumbered: unnumbered.length > 0 ? unnumbered : undefined,
        ...packTools(turn, input.tools),
        params: input.params,
      },
      body: body === undefined ? undefined : packBody(before, body),
    };
  }

  return { pack, predecessorOf: (input) => predecessorOf({ input })?.turn ?? null };
}

/**
 * Where a message lasted one turn, such as a system prompt with a clock or a closing note of state, its successor
 * will too. A number for it would split the history into one range a turn. A wrong guess costs one more copy.
 */
function fleetingIn({ outline, replaced }: Shared, lengthBefore: number): Set<number> {
  const growth = outline.keys.length - lengthBefore;
  return new Set(replaced.map((position) => (position < lengthBefore / 2 ? position : position + growth)));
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
