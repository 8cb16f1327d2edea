import { createParser } from "eventsource-parser";
import { asObjects, type JsonObject, parseJson } from "./json.ts";

/** The events of a streamed body: server-sent events, a JSON array or a line each. A torn last event is left out. */
export function eventsOf(text: string): JsonObject[] {
  return /^[[{]/.test(text) ? wholeObjects(text) : serverSentEvents(text);
}

function serverSentEvents(text: string): JsonObject[] {
  const events: JsonObject[] = [];
  // Careless servers leave no blank line between two events, or after the last.
  createParser({ onEvent: ({ data }) => events.push(...asObjects(parseJson(data) ?? wholeObjects(data))) }).feed(
    `${text}\n\n`,
  );
  return events;
}

function wholeObjects(text: string): JsonObject[] {
  return asObjects(objectSpans(text).map(([start, end]) => parseJson(text.slice(start, end))));
}

/** Where the outermost objects that were closed start and end. */
export function objectSpans(text: string): [start: number, end: number][] {
  const spans: [number, number][] = [];
  let [depth, start, isQuoted] = [0, 0, false];
  for (const { 0: sign, index } of text.matchAll(/\\.|["{}]/g)) {
    if (sign === '"') isQuoted = !isQuoted;
    if (isQuoted) continue;
    if (sign === "{" && depth++ === 0) start = index;
    if (sign === "}" && --depth === 0) spans.push([start, index + 1]);
  }
  return spans;
}
