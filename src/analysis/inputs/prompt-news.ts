/** For agents that write one prompt afresh each turn: what does the next prompt say that this one did not? */
import type { Reply } from "../../trace/message.ts";
import { canonical, combine, type Digest, digestOf, wordsOf } from "../digest.ts";
import { actionsOf } from "../steps/action.ts";
import { type Passage, perPassage } from "./passages.ts";

/** How many times a masked text has each line, in the order of their first appearance. */
type Lines = Map<string, number>;

/** Two prompts share the `parts` that one copied from the other. */
export type Prompt = { digest: Digest; parts: Lines[] };

// Room for a label and a verdict around a quoted call: `Action: click #ship -> ok`.
const MOST_OTHER_WORDS = 3;
const SHORTEST_QUOTE = 16;
const NUMBERING = /^\d{1,6}(?=[.):] )/gm;
const HEADING = /^[\w ]{1,30}:$/;
// What stands in for a history that is still empty.
const PLACEHOLDER = /^\W{0,4}(?:[\w ]{1,24}:)?\W{0,4}(?:none|empty|nothing|no \w+)(?: yet| so far)?\W{0,4}$/i;
// browser-use's totals of a page waver while it stands still, and a real change shows in the page's own lines.
const PAGE_TOTALS = "<page_stats>";

function linesOf(text: string): Lines {
  const lines: Lines = new Map();
  for (const raw of text.replace(NUMBERING, "‹step›").split("\n")) {
    const line = raw.trim();
    if (line !== "" && !line.startsWith(PAGE_TOTALS)) lines.set(line, (lines.get(line) ?? 0) + 1);
  }
  return lines;
}

const linesIn = perPassage(({ masked }) => linesOf(masked));

export function promptOf(text: string): Prompt {
  return { digest: digestOf(text), parts: [linesOf(text)] };
}

export function promptIn(messages: { passages: Passage[]; says: Digest; hasImages: boolean }[]): Prompt {
  const parts = messages.flatMap(({ passages, says, hasImages }) => [
    ...passages.map(linesIn),
    ...(hasImages ? [linesOf(`(image ${says})`)] : []),
  ]);
  return { digest: combine(messages.map(({ says }) => says)), parts };
}

/**
 * The lines that came and went, without those that only repeat the model's own reply back to it.
 * Empty when the model learns nothing.
 */
export function newsIn(before: Prompt, after: Prompt, reply: Reply | undefined): string {
  if (before.digest === after.digest) return "";
  // The identical levels, the steps and the view all ask this of the same pair.
  if (latest?.before !== before || latest.after !== after || latest.reply !== reply)
    latest = { before, after, reply, news: compare(before, after, reply) };
  return latest.news;
}

let latest: { before: Prompt; after: Prompt; reply?: Reply; news: string } | undefined;

function compare(before: Prompt, after: Prompt, reply: Reply | undefined): string {
  const [old, now] = linesInQuestion(before, after);
  const isEcho = echoTest(reply);
  const came = surplus(now, old);
  const said = came.filter((line) => !isEcho(line, old.has(line)));
  const gone = surplus(old, now).filter((line) => !PLACEHOLDER.test(line));
  if (came.length + gone.length === 0) return moved(before, after).join("\n");

  // A history that grows by a step repeats that step's other lines too, and one of fixed length loses a step.
  const echoes = came.length - said.length;
  const fresh = echoes > 0 ? said.filter((line) => !old.has(line) && !HEADING.test(line)) : said;
  const lost = fresh.length === 0 && gone.length <= echoes ? [] : gone;
  const tally = (line: string) => (old.has(line) && now.has(line) ? `${line} (×${now.get(line)})` : line);
  return [...fresh.map(tally), ...lost.map((line) => `(gone) ${tally(line)}`)].join("\n");
}

/** How often each of two prompts has the lines that they may have unequally often: those of parts that only one has. */
function linesInQuestion(before: Prompt, after: Prompt): [Lines, Lines] {
  const [earlier, later] = [new Set(before.parts), new Set(after.parts)];
  const [gone, come] = [
    before.parts.filter((part) => !later.has(part)),
    after.parts.filter((part) => !earlier.has(part)),
  ];
  const [old, now] = [totalOf(gone), totalOf(come)];
  const shared = after.parts.filter((part) => earlier.has(part));
  const changed = new Set([...surplus(old, now), ...surplus(now, old)]);
  return shared.some((part) => hasAny(part, changed))
    ? [countIn(before, changed), countIn(after, changed)]
    : [old, now];
}

function totalOf([first = new Map(), ...others]: Lines[]): Lines {
  const total = others.length > 0 ? new Map(first) : first;
  for (const part of others) for (const [line, count] of part) total.set(line, (total.get(line) ?? 0) + count);
  return total;
}

function hasAny(part: Lines, wanted: Set<string>): boolean {
  const [few, many] = part.size < wanted.size ? [part, wanted] : [wanted, part];
  for (const line of few.keys()) if (many.has(line)) return true;
  return false;
}

function countIn({ parts }: Prompt, wanted: Set<string>): Lines {
  const counts: Lines = new Map();
  for (const part of parts.filter((each) => hasAny(each, wanted)))
    for (const [line, count] of part) if (wanted.has(line)) counts.set(line, (counts.get(line) ?? 0) + count);
  return counts;
}

function surplus(lines: Lines, other: Lines): string[] {
  const extra: string[] = [];
  for (const [line, count] of lines) if (count > (other.get(line) ?? 0)) extra.push(line);
  return extra;
}

function moved(before: Prompt, after: Prompt): string[] {
  const orderOf = ({ parts }: Prompt) => [...new Set(parts.flatMap((part) => [...part.keys()]))];
  const [old, now] = [orderOf(before), orderOf(after)];
  return old.length === now.length ? now.filter((line, at) => line !== old[at]) : [];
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
