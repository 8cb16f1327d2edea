/** Reads Anthropic's Messages API. Its messages and tools are shapes that the chat decoder already accepts. */
import { chat } from "./chat.ts";
import type { Decoder } from "./codec.ts";
import { readContent, readUsage, summaryText, toMessages, toReply } from "./content.ts";
import { asList, asObject, asObjects, asString, asText, defined, type JsonObject, without } from "./json.ts";

function addDelta(block: JsonObject, { text, thinking, content, partial_json }: JsonObject): void {
  if (typeof text === "string") block.text = asText(block.text) + text;
  if (typeof thinking === "string") block.thinking = asText(block.thinking) + thinking;
  if (typeof content === "string") block.content = asText(block.content) + content;
  // A call's block opens with an empty object, which its fragments replace.
  if (asString(partial_json)) block.input = (asString(block.input) ?? "") + partial_json;
}

function merge(events: JsonObject[]): JsonObject {
  const blocks = new Map<unknown, JsonObject>();
  let body: JsonObject = {};
  for (const event of events) {
    if (event.type === "message_start") body = { ...asObject(event.message) };
    if (event.type === "content_block_start") blocks.set(event.index, { ...asObject(event.content_block) });
    if (event.type === "content_block_delta") addDelta(blocks.get(event.index) ?? {}, asObject(event.delta));
    if (event.type === "error") body.error = event.error;
    if (event.type === "message_delta") {
      const usage = { ...asObject(body.usage), ...without(asObject(event.usage), []) };
      body = { ...body, ...asObject(event.delta), usage };
    }
  }
  return blocks.size > 0 ? { ...body, content: [...blocks.values()] } : body;
}

/** The server shows the model nothing from before the latest compaction, only that block's summary. */
function sinceCompaction(raw: unknown): unknown[] {
  const messages = asList(raw);
  const isSummary = ({ type, content }: JsonObject) => type === "compaction" && asString(content);
  const at = messages.findLastIndex((message) => asObjects(asObject(message).content).some(isSummary));
  if (at < 0) return messages;
  const blocks = asObjects(asObject(messages[at]).content);
  const [summary, ...rest] = blocks.slice(blocks.findLastIndex(isSummary));
  return [
    { role: "user", content: summaryText(asText(summary?.content)) },
    ...(rest.length > 0 ? [{ role: "assistant", content: rest }] : []),
    ...messages.slice(at + 1),
  ];
}

export const anthropic: Decoder = {
  ...chat,
  request(body) {
    const { input, ...request } = chat.request({ ...body, messages: sinceCompaction(body.messages) });
    const system = body.system ? toMessages("system", readContent(body.system)) : [];
    return { ...request, input: { ...input, messages: [...system, ...input.messages] } };
  },
  reply: (body) =>
    defined({
      reply: "content" in body ? toReply(readContent(body.content), asString(body.stop_reason)) : undefined,
      usage: readUsage(body.usage),
      modelVersion: asString(body.model),
      responseId: asString(body.id),
    }),
  merge,
};
