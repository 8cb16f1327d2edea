/**
 * A text as passages of whole lines, each read once. A prompt that copies most of the one before takes over its
 * passages, so that masking, hashing and comparing it cost only what is new. No result depends on where the cuts are.
 */
import type { TextSpan } from "../../trace/events.ts";
import type { Message } from "../../trace/message.ts";
import { copyOf, type Sum, sumOf } from "../digest.ts";
import { mask } from "./masks.ts";

export type Passage = { text: string; masked: string; bytes: number; exact: Sum; says: Sum };

/** The passages of an earlier text, and where this one copies from it. */
export type Copied = { passages: Passage[]; spans: TextSpan[] };

// A text that is being edited is cut finer, as a change costs a reading of its whole passage.
const LENGTHS = { fresh: 8000, edited: 1000 };

export function passagesOf({ text, role }: Message, copied?: Copied): Passage[] {
  const passages: Passage[] = [];
  let done = 0;

  function readUpTo(end: number): void {
    while (done < end) {
      const cut = Math.min(text.indexOf("\n", done + (copied ? LENGTHS.edited : LENGTHS.fresh)) + 1 || end, end);
      passages.push(read(cut - done === text.length ? text : copyOf(text.slice(done, cut)), role));
      done = cut;
    }
  }

  for (const [at, start, length] of copied?.spans ?? []) {
    let offset = 0;
    for (const passage of copied?.passages ?? []) {
      const place = at + offset - start;
      offset += passage.text.length;
      const isInside = place >= Math.max(at, done) && offset <= start + length;
      if (!isInside || !isLineStart(text, place) || !isLineStart(text, place + passage.text.length)) continue;
      readUpTo(place);
      passages.push(passage);
      done += passage.text.length;
    }
  }
  readUpTo(text.length);
  return passages;
}

function isLineStart(text: string, at: number): boolean {
  return at === 0 || text[at - 1] === "\n";
}

function read(text: string, role: Message["role"]): Passage {
  const masked = mask(text, role);
  const exact = sumOf(text);
  return { text, masked, bytes: Buffer.byteLength(text), exact, says: masked === text ? exact : sumOf(masked) };
}

/** Works something out from a passage once, however many texts hold it. */
export function perPassage<T>(work: (passage: Passage) => T): (passage: Passage) => T {
  const known = new WeakMap<Passage, T>();
  return (passage) => {
    const result = known.get(passage) ?? work(passage);
    known.set(passage, result);
    return result;
  };
}
