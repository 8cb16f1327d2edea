/** Picks the piece of a text that a person can search a log for. */
import { STAND_INS } from "../trace/message.ts";
import { copyOf } from "./digest.ts";
import type { Quote } from "./report.ts";
import { unwrapped } from "./wrapping.ts";

// A log may spell any of these as an escape, so a piece that held one might not be found in the file.
const ESCAPED = /\[redacted\]|\p{Cc}\[[\d;]*m|["\\…\p{C}\p{So}]/u;
// Headings and fences are the same in every answer of a tool.
const MARKDOWN = /^(?:#{2,} |```)/;
// "Here is the file:" and a rule of equals signs come before what was asked for.
const INTRODUCES = /:$|^={4}/;
const FIELD_NAME = /"\w+": ?/g;
const LONGEST = 160;
const SHORTEST = 7;
const TELLING = 16;
const SEARCHED_CHARS = 4000;

/** The first piece that says something, or that holds `near`. Empty when the text has none, or is our own stand-in. */
export function quote(turn: number, text: string | undefined, near?: RegExp | string): Quote[] {
  if (!text || Object.values(STAND_INS).includes(text)) return [];
  const found = typeof near === "string" ? text.lastIndexOf(near) : near ? text.search(near) : -1;
  const start = found < 0 ? 0 : Math.max(text.lastIndexOf("\n", found) + 1, found - LONGEST / 2);
  const searched = text.slice(start, start + SEARCHED_CHARS);
  const pieces = (unwrapped(searched) || searched)
    .replace(FIELD_NAME, (name) => (near ? name : "\n"))
    .split(ESCAPED)
    .map((piece) => piece.replace(/^[\s>,:]+/, "").trimEnd())
    .filter((piece) => /[\p{L}\p{N}]/u.test(piece) && !MARKDOWN.test(piece));
  const holdsNear = (piece: string) =>
    found >= 0 && (typeof near === "string" ? piece.includes(near) : near?.test(piece));
  const best =
    pieces.find((piece) => holdsNear(piece) && (piece.length >= SHORTEST || typeof near === "string")) ??
    pieces.find((piece) => piece.length >= TELLING && !INTRODUCES.test(piece)) ??
    pieces.toSorted((a, b) => b.length - a.length)[0];
  if (!best) return [];
  return [
    { turn, text: copyOf(best.length > LONGEST ? best.slice(0, LONGEST).replace(/\s+\S*$|\p{Cs}$/u, "") : best) },
  ];
}
