import { asObjects, isObject, type JsonObject, parseJson } from "./json.ts";

/** The JSON events of a streamed body: server-sent events, or one object a line. A torn last event is left out. */
export function eventsOf(text: string): JsonObject[] {
  const events: JsonObject[] = [];
  let pending = "";
  for (const line of text.split(/\r\n|\r|\n/)) {
    const isData = line.startsWith("data:");
    if (line === "") pending = "";
    if (!isData && !/^[[,]?\{/.test(line)) continue;
    // An event may span several `data:` lines, and careless servers leave no blank line between two events.
    const data = isData ? line.slice("data:".length) : line.replace(/^[[,]|[\],]$/g, "");
    const event = (pending && parseJson(pending + data)) || parseJson(data);
    pending = isObject(event) || !isData ? "" : `${pending}${data}\n`;
    events.push(...asObjects(event));
  }
  return events;
}
