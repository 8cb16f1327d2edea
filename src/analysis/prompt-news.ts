/** For agents that write one prompt afresh each turn: what does the next prompt say that this one did not? */
import type { Reply } from "../trace/message.ts";
import { actionsOf } from "./action.ts";
import { canonical, wordsOf } from "./digest.ts";
import { maskNumbering } from "./masks.ts";

// Room for a label and a verdict around a quoted call: `Action: click #ship -> ok`.
const MOST_OTHER_WORDS = 3;
const SHORTEST_QUOTE = 16;
const PLACEHOLDER = /^\W*(?:[\w ]{1,24}:)?\W*(?:none|empty|nothing|no \w+)(?: yet| so far)?\W*$/i;

/**
 * The lines that came and went, without those that only repeat the model's own reply back to it.
 * Empty when the model learns nothing. Both prompts are masked.
 */
export function newsIn(before: string, after: string, reply: Reply | undefined): string {
  const old = linesOf(before);
  const now = linesOf(after);
  const isEcho = echoTest(reply);
  const tally = (line: string) => (old.has(line) && now.has(line) ? `${line} (×${now.get(line)})` : line);
  const news: string[] = [];
  let echoes = 0;
  for (const [line, count] of now) {
    const had = old.get(line) ?? 0;
    if (count <= had) continue;
    if (isEcho(line, had > 0)) echoes += count - had;
    else news.push(line);
  }
  const gone = [...old].filter(([line, count]) => count > (now.get(line) ?? 0) && !PLACEHOLDER.test(line));
  // A history that grows by a step repeats that step's other lines too, and one of fixed length loses a step.
  const fresh = (echoes > 0 ? news.filter((line) => !old.has(line) && !isHeading(line)) : news).map(tally);
  const lost = fresh.length === 0 && gone.length <= echoes ? [] : gone.map(([line]) => `(gone) ${tally(line)}`);
  if (fresh.length + lost.length + echoes === 0 && before !== after && old.size === now.size)
    return reordered(old, now);
  return [...fresh, ...lost].join("\n");
}

function reordered(old: Map<string, number>, now: Map<string, number>): string {
  const order = [...old.keys()];
  return [...now.keys()].filter((line, at) => line !== order[at]).join("\n");
}

function isHeading(line: string): boolean {
  return /^[\w ]{1,30}:$/.test(line);
}

function linesOf(prompt: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const raw of maskNumbering(prompt).split("\n")) {
    const line = raw.trim();
    if (line !== "") counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  return counts;
}

function echoTest(reply: Reply | undefined): (line: string, isRepeated: boolean) => boolean {
  if (!reply) return () => false;
  const calls = reply.toolCalls.length > 0 ? reply.toolCalls : actionsOf(reply).map(({ call }) => call);
  const own = wordsOf(`${reply.text} ${calls.map(({ name, args }) => `${name} ${canonical(args)}`).join(" ")}`);
  const quotes = reply.text
    .split(/\n|"/)
    .flatMap((piece) => (piece.trim().length >= SHORTEST_QUOTE ? piece.trim() : []));
  const ownLines = new Set(reply.text.split("\n").map((line) => line.trim()));
  return (line, isRepeated) => {
    if (ownLines.has(line)) return true;
    const bare = line.replace(/‹\w+›/g, "").toLowerCase();
    const namesCall = calls.some(({ name }) => bare.includes(name.toLowerCase()));
    if (isRepeated && (namesCall || line.includes("‹step›"))) return true;
    const others = [...wordsOf(bare)].filter((word) => !own.has(word));
    if (others.length > MOST_OTHER_WORDS || others.some((word) => /\d/.test(word))) return false;
    return (namesCall && !line.startsWith("<")) || quotes.some((quote) => line.endsWith(quote));
  };
}
