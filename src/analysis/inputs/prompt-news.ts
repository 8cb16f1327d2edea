/** For agents that write one prompt afresh each turn: what does the next prompt say that this one did not? */
import type { Reply } from "../../trace/message.ts";
import { canonical, wordsOf } from "../digest.ts";
import { actionsOf } from "../steps/action.ts";

/** `lines` says how many times the masked text has each line. */
export type Prompt = { text: string; lines: Map<string, number> };

// Room for a label and a verdict around a quoted call: `Action: click #ship -> ok`.
const MOST_OTHER_WORDS = 3;
const SHORTEST_QUOTE = 16;
const NUMBERING = /^\d{1,6}(?=[.):] )/gm;
const HEADING = /^[\w ]{1,30}:$/;
// What stands in for a history that is still empty.
const PLACEHOLDER = /^\W{0,4}(?:[\w ]{1,24}:)?\W{0,4}(?:none|empty|nothing|no \w+)(?: yet| so far)?\W{0,4}$/i;

export function promptOf(text: string): Prompt {
  const lines = new Map<string, number>();
  for (const raw of text.replace(NUMBERING, "‹step›").split("\n")) {
    const line = raw.trim();
    if (line !== "") lines.set(line, (lines.get(line) ?? 0) + 1);
  }
  return { text, lines };
}

/**
 * The lines that came and went, without those that only repeat the model's own reply back to it.
 * Empty when the model learns nothing.
 */
export function newsIn({ lines: old }: Prompt, { lines: now }: Prompt, reply: Reply | undefined): string {
  const isEcho = echoTest(reply);
  const came = surplus(now, old);
  const said = came.filter((line) => !isEcho(line, old.has(line)));
  const gone = surplus(old, now).filter((line) => !PLACEHOLDER.test(line));
  if (came.length + gone.length === 0) return moved(old, now).join("\n");

  // A history that grows by a step repeats that step's other lines too, and one of fixed length loses a step.
  const echoes = came.length - said.length;
  const fresh = echoes > 0 ? said.filter((line) => !old.has(line) && !HEADING.test(line)) : said;
  const lost = fresh.length === 0 && gone.length <= echoes ? [] : gone;
  const tally = (line: string) => (old.has(line) && now.has(line) ? `${line} (×${now.get(line)})` : line);
  return [...fresh.map(tally), ...lost.map((line) => `(gone) ${tally(line)}`)].join("\n");
}

function surplus(lines: Prompt["lines"], other: Prompt["lines"]): string[] {
  const extra: string[] = [];
  for (const [line, count] of lines) if (count > (other.get(line) ?? 0)) extra.push(line);
  return extra;
}

function moved(old: Prompt["lines"], now: Prompt["lines"]): string[] {
  const order = [...old.keys()];
  return old.size === now.size ? [...now.keys()].filter((line, at) => line !== order[at]) : [];
}

/** `isRepeated`: the prompt had such a line before, and now has one more. */
function echoTest(reply: Reply | undefined): (line: string, isRepeated: boolean) => boolean {
  if (!reply) return () => false;
  const calls = reply.toolCalls.length > 0 ? reply.toolCalls : actionsOf(reply).map(({ call }) => call);
  const names = calls.map(({ name }) => name.toLowerCase());
  const own = wordsOf(`${reply.text} ${calls.map(({ name, args }) => `${name} ${canonical(args)}`).join(" ")}`);
  const ownLines = new Set(reply.text.split("\n").map((line) => line.trim()));
  const quotes = [...ownLines].flatMap((line) => line.split('"')).filter(({ length }) => length >= SHORTEST_QUOTE);
  return (line, isRepeated) => {
    if (ownLines.has(line)) return true;
    const lower = line.toLowerCase();
    const namesCall = !line.startsWith("<") && names.some((name) => lower.includes(name));
    if (isRepeated && (namesCall || line.includes("‹step›"))) return true;
    if (!namesCall && !quotes.some((quote) => line.endsWith(quote))) return false;
    const others = [...wordsOf(lower.replace(/‹\w+›/g, ""))].filter((word) => !own.has(word));
    return others.length <= MOST_OTHER_WORDS && !others.some((word) => /\d/.test(word));
  };
}
