/** Why an edit's text to replace is not found: how it differs from the file as the model last read it. */

import { isObject } from "../../wire/json.ts";
import { canonical, likeness, wordsOf } from "../digest.ts";
import type { Entry } from "../inputs/contexts.ts";
import { quote } from "../quote.ts";
import type { RuleTurn } from "../rule.ts";
import { actionsOf } from "../steps/action.ts";
import type { Step } from "../steps/step.ts";
import type { Reason } from "./cause.ts";

const OLD_TEXT = /^(?:old|search|find|original|before)(?:_?(?:str|string|text|content|code))?$/i;
const PATH = /path|file/i;
// The numbers that viewers put before each line.
const GUTTER = /^ *\d+(?:\t|→|: ?|\| ?)/;
const SEARCHED_MESSAGES = 400;
const COMPARED_LINES = 40;
const NEAR_ENOUGH = 0.5;

/** The lines of a reading that are most like the wanted ones, and how alike, from 0 to 1. */
type Match = { entry: Entry; lines: string[]; score: number };

export function staleEdit({ action: { call } }: Step, { context }: RuleTurn): Reason | undefined {
  const argument = (name: RegExp) =>
    Object.entries(isObject(call.args) ? call.args : {}).find(([key]) => name.test(key))?.[1];
  const [old, path] = [argument(OLD_TEXT), argument(PATH)];
  if (typeof old !== "string" || typeof path !== "string" || old.trim() === "") return undefined;
  const wanted = old
    .replace(/^\n+|\n+$/g, "")
    .split("\n")
    .slice(0, COMPARED_LINES);
  const readings = readingsOf(path, old, context.latest(SEARCHED_MESSAGES));
  const match = readings.map((entry) => nearestIn(entry, wanted)).findLast(({ score }) => score >= NEAR_ENOUGH);
  const file = path.split(/[/\\]/).at(-1);
  if (!match) {
    if (readings.length === 0) return undefined;
    return {
      summary: `Nothing that the model was shown of ${file} is like the text to replace.`,
      advice: "Have the error show the part of the file that was meant, or ask the model to read it again.",
    };
  }
  const at = wanted.findIndex((line, index) => !isSameLine(line, match.lines[index], index, wanted.length));
  const [inCall, inFile] = [wanted[at], match.lines[at]];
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
    const isEcho = calls.includes(JSON.stringify(old)) && (text.includes(old.trim()) || !text.includes("\n"));
    return role !== "assistant" && calls.includes(name) && !isError && !isEcho;
  });
}

function nearestIn(entry: Entry, wanted: string[]): Match {
  const lines = entry.message.text.split("\n").map((line) => line.replace(GUTTER, "").replace(/\r$/, ""));
  const [have, want] = [lines.map(wordsOf), wanted.map(wordsOf)];
  const telling = want.filter(({ size }) => size > 0).length;
  let best: Match = { entry, lines: [], score: 0 };
  for (let start = 0; start + wanted.length <= lines.length; start++) {
    const score = want.reduce((sum, words, at) => sum + likeness(words, have[start + at] ?? new Set()), 0) / telling;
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
