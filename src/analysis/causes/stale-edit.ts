/** Why an edit's text to replace is not found: how it differs from the file as the model last read it. */

import { canonical, likeness, wordsOf } from "../digest.ts";
import type { Entry } from "../inputs/contexts.ts";
import { quote } from "../quote.ts";
import type { RuleTurn } from "../rule.ts";
import { actionsOf } from "../steps/action.ts";
import type { Step } from "../steps/step.ts";
import type { Reason } from "./cause.ts";
import { type Edit, editsIn } from "./edits.ts";

const NOT_FOUND = /\bnot (?:be )?f(?:ou|i)nd|\bto find|match|\bappear|occurrence/i;
// The numbers that viewers put before each line.
const GUTTER = /^ *\d+(?:\t|→|: ?|\| ?)/;
const SEARCHED_MESSAGES = 400;
const COMPARED_LINES = 40;
const NEAR_ENOUGH = 0.5;

/** The lines of a reading that are most like the wanted ones, and how alike: up to 1, or infinite when they hold them. */
type Match = { entry: Entry; lines: string[]; score: number };

export function staleEdit({ action: { call }, result = "" }: Step, { context }: RuleTurn): Reason | undefined {
  const reasons = editsIn(call.args).map((edit) => differenceIn(edit, context.latest(SEARCHED_MESSAGES), result));
  return reasons.find((reason) => reason?.quotes) ?? reasons.find(Boolean);
}

function differenceIn({ old, path }: Edit, history: Entry[], error: string): Reason | undefined {
  const wanted = old
    .replace(/^\n+|\n+$/g, "")
    .split("\n")
    .slice(0, COMPARED_LINES);
  const readings = readingsOf(path, old, history);
  const match = readings.map((entry) => nearestIn(entry, wanted)).findLast(({ score }) => score >= NEAR_ENOUGH);
  const file = path.split(/[/\\]/).at(-1);
  if (!match) {
    // The model may have been shown only a part of the file, and the edit have failed for another reason.
    if (readings.length === 0 || !NOT_FOUND.test(error)) return undefined;
    return {
      summary: `Nothing that the model was shown of ${file} is like the text to replace.`,
      advice: "Have the error show the part of the file that was meant, or ask the model to read it again.",
    };
  }
  const at = wanted.findIndex((line, index) => !isSameLine(line, match.lines[index], index, wanted.length));
  const [inCall, inFile] = [wanted[at], match.lines[at]];
  if (at < 0 && wanted.length > 1 && match.entry.message.text.includes("\r\n") && !old.includes("\r")) {
    return {
      summary: `The lines of ${file} end in CRLF, and those of the text to replace do not.`,
      quotes: quote(match.entry.turn, match.lines.join("\n")),
      advice: "Let the edit match either line ending. The model cannot see what differs.",
    };
  }
  // It stands there as it was sent, so the file has changed since, or has it twice. The error says more than we can.
  if (inCall === undefined || inFile === undefined) return undefined;
  const [shownFile, shownCall] = [inFile, inCall].map((line) => JSON.stringify(line.slice(0, 120)));
  return {
    summary: `The text to replace differs from ${file} as the model was shown it at turn ${match.entry.turn}${differenceOf(inFile, inCall)}. The file has ${shownFile}, and the call has ${shownCall}.`,
    quotes: quote(match.entry.turn, inFile.trim() ? inFile : match.lines.join("\n")),
    advice:
      "Have the error show the nearest lines of the file, or let the edit match loosely. The model cannot see what differs.",
  };
}

/** The answers to other calls that name the file, oldest first. */
function readingsOf(path: string, old: string, entries: Entry[]): Entry[] {
  const name = path.split(/[/\\]/).at(-1) ?? path;
  let calls = "";
  return entries.filter(({ message: { role, text, toolCalls = [], isError } }) => {
    if (role === "assistant") calls = canonical(actionsOf({ text, toolCalls }).map(({ call }) => call.args));
    // An editor's refusal often repeats the text that it could not find.
    const isEcho =
      calls.includes(JSON.stringify(old).slice(1, -1)) && (text.includes(old.trim()) || !text.includes("\n"));
    return role !== "assistant" && calls.includes(name) && !isError && !isEcho;
  });
}

function nearestIn(entry: Entry, wanted: string[]): Match {
  const lines = entry.message.text.split("\n").map((line) => line.replace(GUTTER, "").replace(/\r$/, ""));
  const [have, want] = [lines.map(wordsOf), wanted.map(wordsOf)];
  const telling = want.filter(({ size }) => size > 0).length;
  let best: Match = { entry, lines: [], score: 0 };
  for (let start = 0; start + wanted.length <= lines.length; start++) {
    const isThere = wanted.every((line, at) => isSameLine(line, lines[start + at], at, wanted.length));
    const alike = want.reduce((sum, words, at) => sum + likeness(words, have[start + at] ?? new Set()), 0);
    const score = isThere ? Number.POSITIVE_INFINITY : alike / telling;
    if (score > best.score) best = { entry, lines: lines.slice(start, start + wanted.length), score };
  }
  return best;
}

/** The text may start and end in the middle of a line. */
function isSameLine(wanted: string, line = "", at: number, count: number): boolean {
  if (count === 1) return line.includes(wanted);
  return at === 0 ? line.endsWith(wanted) : at === count - 1 ? line.startsWith(wanted) : line === wanted;
}

function differenceOf(inFile: string, inCall: string): string {
  if (inFile.replace(/\s/g, "") !== inCall.replace(/\s/g, "")) return "";
  const [fileHasTab, callHasTab] = [inFile.includes("\t"), inCall.includes("\t")];
  if (fileHasTab === callHasTab) return ", first in its spacing";
  return fileHasTab
    ? ": the file has a tab where the call has spaces"
    : ": the file has spaces where the call has a tab";
}
