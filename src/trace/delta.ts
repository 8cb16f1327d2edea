/** Stores a request body as what changed since an earlier one, and gives back the exact text. */
import type { Delta } from "./events.ts";

// JSON bodies repeat whole messages and tools, which end at `},`; long prompts repeat whole lines.
const PIECE_END = /(?<=\},|\\n)/;

// A copy shorter than this takes more room than the text that it stands for.
const SHORTEST_COPY = 24;

export function deltaBetween(base: string, text: string): Delta {
  const starts = new Map<string, number>();
  let offset = 0;
  for (const piece of base.split(PIECE_END)) {
    if (piece.length >= SHORTEST_COPY && !starts.has(piece)) starts.set(piece, offset);
    offset += piece.length;
  }

  const delta: Delta = [];
  for (const piece of text.split(PIECE_END)) {
    const last = delta.at(-1);
    if (Array.isArray(last) && base.startsWith(piece, last[0] + last[1])) {
      last[1] += piece.length;
      continue;
    }
    const start = starts.get(piece);
    if (start !== undefined) delta.push([start, piece.length]);
    else if (typeof last === "string") delta[delta.length - 1] = last + piece;
    else delta.push(piece);
  }
  return delta;
}

export function applyDelta(base: string, delta: Delta): string {
  return delta.map((step) => (typeof step === "string" ? step : base.slice(step[0], step[0] + step[1]))).join("");
}
