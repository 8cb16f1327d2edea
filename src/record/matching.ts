/** When a request counts as one that was recorded. */
import { stringify } from "safe-stable-stringify";
import { maskMessage } from "../analysis/inputs/masks.ts";
import { hashOf } from "../trace/hash.ts";
import type { Message } from "../trace/message.ts";
import { decodeRequest, dialectOfPath } from "../wire/decode.ts";
import { asObject, isObject, parseJson, without } from "../wire/json.ts";

/** `masked` overlooks what `diff --masked` hides. `loose` overlooks the prompt. */
export type Matching = "exact" | "masked" | "loose";

export type SentRequest = { path: string; body: string };

/** Fields that name a session or a user for the provider's books. The model never sees them. */
const BOOKKEEPING = ["metadata", "client_metadata", "prompt_cache_key", "safety_identifier", "user", "session_id"];

/** Texts that stand for the request, from the most to the least particular. Requests that share one match. */
export function spellingsOf({ path, body }: SentRequest, matching: Matching): string[] {
  const json = parseJson(body);
  const endpoint = endpointOf(path);
  if (!isObject(json)) return [`${endpoint}\n${matching === "loose" ? "" : body}`];

  const fields = without(json, BOOKKEEPING);
  const spell = (value: unknown) => `${endpoint}\n${stringify(value, null, 1)}`;
  if (matching === "exact") return [spell(fields)];

  const { input, ...request } = decodeRequest(fields, dialectOfPath(path)) ?? { input: undefined };
  const stream = fields.stream === true;
  if (matching === "masked") {
    return [spell(fields), spell({ ...request, ...input, stream, messages: input?.messages.map(withoutNoise) })];
  }
  // A side call, as for a title, may overtake the conversation. It has another model as a rule, or no tools.
  const lane = { model: asObject(request).model, hasTools: input?.tools !== undefined, stream };
  return [spell(lane), `${endpoint.replace(/^\/[^/]*(?::|%3A)/, "")} ${stream}`];
}

/** Of the path, only the end counts: it holds Gemini's model and method, and the rest varies with the base URL. */
function endpointOf(path: string): string {
  const [route = "", query] = path.split("?");
  const framing = new URLSearchParams(query).get("alt") === "sse" ? "?alt=sse" : "";
  return route.slice(route.lastIndexOf("/")) + framing;
}

function withoutNoise(message: Message): Message {
  const images = message.images?.map(({ data, ...image }) => ({ ...image, blob: data && hashOf(data) }));
  return { ...maskMessage(message), images };
}
