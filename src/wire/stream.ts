import { asObjects, isObject, type JsonObject, parseJson } from "./json.ts";

/** The events of a streamed body: server-sent events, a JSON array or a line each. A torn last event is left out. */
export function eventsOf(text: string): JsonObject[] {
  return /^[[{]/.test(text) ? wholeObjects(text) : serverSentEvents(text);
}

function serverSentEvents(text: string): JsonObject[] {
  const events: JsonObject[] = [];
  let pending = "";
  for (const line of text.split(/\r\n|\r|\n/)) {
    if (line === "") pending = "";
    if (!line.startsWith("data:")) continue;
    // An event may span several lines, and careless servers leave no blank line between two events.
    pending += line.slice("data:".length);
    const event = parseJson(pending);
    if (!isObject(event)) continue;
    events.push(event);
    pending = "";
  }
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
