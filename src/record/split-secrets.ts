/** A reply comes a token at a time, so a key in it is whole only once its pieces are joined. */
import type { Redactor } from "../trace/redact.ts";
import { asObjects, isObject, type JsonObject, parseJson } from "../wire/json.ts";
import { eventsOf, objectSpans } from "../wire/stream.ts";

/** One string of an event, and where it stands. */
type Fragment = { holder: JsonObject; name: string; text: string };

/** The fields by which the APIs tell apart the texts that they stream side by side. */
const CHANNEL_FIELDS = [
  "type",
  "thought",
  "index",
  "output_index",
  "content_index",
  "summary_index",
  "contentBlockIndex",
];

/** These spell the reply once more, as tokens, bytes, ids and alternatives. */
const TOKEN_LIST = /logprobs|token_ids/i;

/** Whether any text of these events holds a secret. */
export function holdsSecret(events: JsonObject[], redact: Redactor): boolean {
  return channelsOf(events).some((fragments) => redact.text(joined(fragments)) !== joined(fragments));
}

/** The same response, still one that its client can read. Undefined if it cannot be freed of a secret. */
export function withoutSplitSecrets(response: string, redact: Redactor): string | undefined {
  if (!holdsSecret(eventsOf(response.trimStart()), redact)) return response;
  const spans = objectSpans(response);
  const events = spans.map(([start, end]) => parseJson(response.slice(start, end), withoutTokenLists));
  if (!events.every(isObject)) return undefined;
  for (const fragments of channelsOf(asObjects(events))) redactAcross(fragments, redact);

  const between = spans.map(([start], at) => response.slice(spans[at - 1]?.[1] ?? 0, start));
  // An event that was cut short may hold the rest of the key.
  const [ending] = response.slice(spans.at(-1)?.[1] ?? response.length).split("{");
  return events.map((event, at) => between[at] + JSON.stringify(event)).join("") + ending;
}

function withoutTokenLists(name: string, value: unknown): unknown {
  if (!TOKEN_LIST.test(name) || typeof value !== "object") return value;
  return Array.isArray(value) ? [] : null;
}

/** The strings that stand at the same place in one event after another. */
function channelsOf(events: JsonObject[]): Fragment[][] {
  const channels = new Map<string, Fragment[]>();
  function visit(holder: JsonObject, path: string): void {
    const place = `${path}(${CHANNEL_FIELDS.map((name) => (isObject(holder[name]) ? "" : holder[name]))})`;
    for (const [name, value] of Object.entries(holder)) {
      for (const inner of asObjects(value)) visit(inner, place + name);
      if (typeof value !== "string") continue;
      const fragments = channels.get(place + name) ?? [];
      fragments.push({ holder, name, text: value });
      channels.set(place + name, fragments);
    }
  }
  for (const event of events) visit(event, "");
  return [...channels.values()];
}

function joined(fragments: Fragment[]): string {
  return fragments.map(({ text }) => text).join("");
}

/** The fragments before the first secret stay. The one in which it starts takes all the rest of the text. */
function redactAcross(fragments: Fragment[], redact: Redactor): void {
  const clean = redact.text(joined(fragments));
  let taken = 0;
  for (const { holder, name, text } of fragments) {
    const kept = clean.startsWith(text, taken) ? text : clean.slice(taken);
    holder[name] = kept;
    taken += kept.length;
  }
}
