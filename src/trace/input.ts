/** An input as a list of pieces: messages that are written out, and ranges of numbered ones that were written before. */
import { UserError } from "./errors.ts";
import type { MessageRange, StoredInput } from "./events.ts";
import type { Input, Message, Tool } from "./message.ts";

export type Piece = Message | MessageRange;

export const isRange = (piece: Piece): piece is MessageRange => "ref" in piece;

export const lengthOf = (piece: Piece): number => (isRange(piece) ? piece.ref[1] - piece.ref[0] + 1 : 1);

/** The messages that a turn writes out in full. */
export function writtenMessages({ messages }: StoredInput): Message[] {
  return messages.filter((piece): piece is Message => !isRange(piece));
}

/** Those of them that later turns may point at, each with its number. */
export function numberedMessages({ messages, firstMessage, unnumbered = [] }: StoredInput): [number, Message][] {
  if (firstMessage === undefined) return [];
  const skipped = new Set(unnumbered);
  const numbered = messages.filter((piece, at): piece is Message => !isRange(piece) && !skipped.has(at));
  return numbered.map((message, at) => [firstMessage + at, message]);
}

/** The number of the last of them. Unlike those, this holds for an input as it is on disk too. */
export function lastNumber(input: StoredInput): number | undefined {
  const count = writtenMessages(input).length - (input.unnumbered?.length ?? 0);
  return input.firstMessage === undefined || count <= 0 ? undefined : input.firstMessage + count - 1;
}

const LOST: Message = { role: "user", text: "[This message was on a line of the trace that cannot be read.]" };
const MOST_MESSAGES = 5_000_000;

/** The whole input. `earlier` is given each number that it points at, and the last of that range. */
export function resolveInput(
  { messages: pieces, tools, toolsFrom, params }: StoredInput,
  earlier: { message(number: number, last: number): Message | undefined; tools(turn: number): Tool[] | undefined },
): Input {
  if (pieces.reduce((sum, piece) => sum + lengthOf(piece), 0) > MOST_MESSAGES)
    throw new UserError(`A turn of this trace claims over ${MOST_MESSAGES} messages.`);
  const messages: Message[] = [];
  for (const piece of pieces) {
    if (!isRange(piece)) messages.push(piece);
    else for (let at = piece.ref[0]; at <= piece.ref[1]; at++) messages.push(earlier.message(at, piece.ref[1]) ?? LOST);
  }
  return { messages, tools: toolsFrom ? earlier.tools(toolsFrom) : tools, params };
}

/** Adds a range, joining it to the last piece if it follows on. */
export function pushRange(pieces: Piece[], first: number, last: number = first): void {
  const tail = pieces.at(-1);
  if (tail && isRange(tail) && tail.ref[1] + 1 === first) tail.ref[1] = last;
  else pieces.push({ ref: [first, last] });
}

/** The pieces that cover the first `count` messages. */
export function firstOf(pieces: Piece[], count: number): Piece[] {
  const kept: Piece[] = [];
  let left = count;
  for (const piece of pieces) {
    if (left <= 0) break;
    kept.push(isRange(piece) ? { ref: [piece.ref[0], Math.min(piece.ref[1], piece.ref[0] + left - 1)] } : piece);
    left -= lengthOf(piece);
  }
  return kept;
}

/** The number of each message in turn, or 0 for one that has none. */
export function numbersOf(pieces: Piece[]): number[] {
  const numbers: number[] = [];
  for (const piece of pieces) {
    if (!isRange(piece)) numbers.push(0);
    else for (let number = piece.ref[0]; number <= piece.ref[1]; number++) numbers.push(number);
  }
  return numbers;
}
