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

/** The outermost objects that were closed. */
function wholeObjects(text: string): JsonObject[] {
  const objects: unknown[] = [];
  let [depth, start, isQuoted] = [0, 0, false];
  for (const { 0: sign, index } of text.matchAll(/\\.|["{}]/g)) {
    if (sign === '"') isQuoted = !isQuoted;
    if (isQuoted) continue;
    if (sign === "{" && depth++ === 0) start = index;
    if (sign === "}" && --depth === 0) objects.push(parseJson(text.slice(start, index + 1)));
  }
  return asObjects(objects);
}
