/** Short stand-ins for long texts, so that a run of any size can be compared without being kept. */
import { stringify } from "safe-stable-stringify";
import { excerpt } from "../trace/text.ts";

/** A 53-bit hash. A number costs no allocation, and nothing here has to resist an attacker. */
export type Digest = number;

/** Two polynomial hashes of a text. Those of its parts add up to that of the whole, however it is cut. */
export type Sum = { low: number; high: number; length: number; lowPower: number; highPower: number };

const [LOW_BASE, HIGH_BASE] = [0x01000193, 0x9e3779b1];

export function sumOf(text: string): Sum {
  const { length } = text;
  let low = 0;
  let high = 0;
  for (let at = 0; at < length; at++) {
    const code = text.charCodeAt(at);
    low = (Math.imul(low, LOW_BASE) + code) | 0;
    high = (Math.imul(high, HIGH_BASE) + code) | 0;
  }
  return { low, high, length, lowPower: power(LOW_BASE, length), highPower: power(HIGH_BASE, length) };
}

/** In 32 bits, by squaring. */
function power(base: number, exponent: number): number {
  return exponent === 0 ? 1 : Math.imul(exponent % 2 ? base : 1, power(Math.imul(base, base), exponent >>> 1));
}

/** Of the text that these parts make. */
export function digestOfSums(sums: Sum[]): Digest {
  let [low, high, length] = [0, 0, 0];
  for (const sum of sums) {
    low = (Math.imul(low, sum.lowPower) + sum.low) | 0;
    high = (Math.imul(high, sum.highPower) + sum.high) | 0;
    length += sum.length;
  }
  return join(high ^ scramble(length), low);
}

export function digestOf(text: string): Digest {
  return digestOfSums([sumOf(text)]);
}

/** One digest for several, in their order. */
export function combine(digests: Digest[]): Digest {
  let low = 0x811c9dc5;
  let high = digests.length;
  for (const digest of digests) {
    low = scramble(low ^ digest) + high;
    high = scramble(high ^ (digest / 2 ** 32)) + (low | 0);
  }
  return join(high, low);
}

function join(high: number, low: number): Digest {
  return (scramble(high) >>> 11) * 2 ** 32 + (scramble(low ^ high) >>> 0);
}

function scramble(bits: number): number {
  const once = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

/** JSON with its keys in order, equal for equal values however they were written. */
export function canonical(value: unknown): string {
  return stringify(value) ?? "null";
}

/** The object or array that a text holds, if that is all it holds. */
export function parseJson(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A slice that is safe to keep: V8 would have it hold on to the whole of its parent. */
export function copyOf(slice: string): string {
  return Buffer.from(slice).toString();
}

/** An excerpt that is safe to keep. */
export function shorten(text: string, length: number): string {
  return copyOf(excerpt(text, length));
}

export function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/[\p{L}\p{N}_]+/gu));
}

/** The share of their words that two texts have in common, from 0 to 1. */
export function likeness(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return shared / (a.size + b.size - shared || 1);
}
