/** An input as a list of pieces: messages that are written out, and ranges of numbered ones that were written before. */
import type { MessageRange, StoredInput } from "./events.ts";
import type { Message } from "./message.ts";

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
