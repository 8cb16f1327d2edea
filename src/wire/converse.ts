/** Reads Amazon Bedrock's Converse API, by respelling it as Anthropic's, from which it differs mostly in names. */
import type { Usage } from "../trace/message.ts";
import { anthropic } from "./anthropic.ts";
import type { Decoder } from "./codec.ts";
import { asObject, asObjects, asString, asText, defined, type JsonObject, parseJson, without } from "./json.ts";

function blocksOf(raw: unknown): JsonObject[] {
  return asObjects(raw).flatMap((block): JsonObject[] => {
    const [kind = "", value] = Object.entries(block)[0] ?? [];
    const { toolUseId, name, input, content, status, format, source, reasoningText } = asObject(value);
    if (kind === "text" || kind === "json") return [{ type: "text", text: asText(value) }];
    if (kind === "toolUse") return [{ type: "tool_use", id: toolUseId, name, input }];
    if (kind === "toolResult") {
      return [
        { type: "tool_result", tool_use_id: toolUseId, content: blocksOf(content), is_error: status === "error" },
      ];
    }
    if (kind === "image")
      return [{ type: "image", media_type: `image/${asText(format)}`, data: asObject(source).bytes }];
    if (kind === "reasoningContent") return [{ type: "thinking", thinking: asObject(reasoningText).text }];
    if (kind === "cachePoint") return [];
    return [{ type: "text", text: /^(?:document|video|audio)$/.test(kind) ? `[${kind}]` : asText(block) }];
  });
}

function messageOf(raw: unknown): JsonObject {
  const { role, content } = asObject(raw);
  return { role, content: blocksOf(content) };
}

function toolsOf(raw: unknown): JsonObject[] {
  const specs = asObjects(raw).flatMap(({ toolSpec }) => asObjects(toolSpec));
  return specs.map((spec) => ({ ...spec, inputSchema: asObject(spec.inputSchema).json }));
}

function usage(raw: unknown): Usage | undefined {
  const counts = asObject(raw);
  return anthropic.usage({
    input_tokens: counts.inputTokens,
    output_tokens: counts.outputTokens,
    cache_read_input_tokens: counts.cacheReadInputTokens,
    cache_creation_input_tokens: counts.cacheWriteInputTokens,
  });
}

function merge(events: JsonObject[]): JsonObject {
  const blocks = new Map<unknown, { call?: JsonObject; input: string; thought: string; text: string }>();
  const body: JsonObject = {};
  for (const event of events) {
    const [kind = "", payload] = Object.entries(event)[0] ?? [];
    const { contentBlockIndex, start, delta, ...rest } = asObject(payload);
    Object.assign(body, kind.endsWith("Exception") ? { error: { ...rest, type: kind } } : rest);
    if (!start && !delta) continue;
    const block = blocks.get(contentBlockIndex) ?? {
      call: asObjects(asObject(start).toolUse)[0],
      input: "",
      thought: "",
      text: "",
    };
    const { text, toolUse, reasoningContent } = asObject(delta);
    block.text += asText(text);
    block.input += asText(asObject(toolUse).input);
    block.thought += asText(asObject(reasoningContent).text);
    blocks.set(contentBlockIndex, block);
  }
  const content = [...blocks.values()].map(({ call, input, thought, text }) => {
    if (call) return { toolUse: { ...call, input } };
    return thought ? { reasoningContent: { reasoningText: { text: thought } } } : { text };
  });
  return blocks.size > 0 ? { ...body, output: { message: { content } } } : body;
}

export const converse: Decoder = {
  message: (raw) => anthropic.message(messageOf(raw)),
  tools: (raw) => anthropic.tools(toolsOf(raw)),
  usage,
  request(body) {
    const { maxTokens, ...settings } = asObject(body.inferenceConfig);
    const { tools, toolChoice } = asObject(body.toolConfig);
    const [type, choice] = Object.entries(asObject(toolChoice))[0] ?? [];
    const system = blocksOf(body.system);
    return anthropic.request({
      ...without(body, ["inferenceConfig", "toolConfig"]),
      ...settings,
      max_tokens: maxTokens,
      system: system.length > 0 ? system : undefined,
      messages: asObjects(body.messages).map(messageOf),
      tools: toolsOf(tools),
      tool_choice: { type, ...asObject(choice) },
    });
  },
  reply(body) {
    const { message } = asObject(body.output);
    const { reply } = message ? anthropic.reply({ ...messageOf(message), stop_reason: asString(body.stopReason) }) : {};
    return defined({ reply, usage: usage(body.usage) });
  },
  merge,
};

// A frame is its length, its headers' length and a checksum, then headers, payload and another checksum.
const PRELUDE_BYTES = 12;
const CHECKSUM_BYTES = 4;

/** The events of a binary stream, each as `{ itsKind: payload }`. A torn last frame is left out. */
export function eventsOfFrames(stream: Uint8Array): JsonObject[] {
  const events: JsonObject[] = [];
  let rest = Buffer.from(stream);
  while (rest.length >= PRELUDE_BYTES) {
    const [length, payloadStart] = [rest.readUInt32BE(0), PRELUDE_BYTES + rest.readUInt32BE(4)];
    if (length > rest.length || payloadStart + CHECKSUM_BYTES > length) break;
    // A header's name is followed by a byte for its type and two for its length.
    const headers = rest.toString("latin1", PRELUDE_BYTES, payloadStart);
    const [, kind = ""] = /:(?:event|exception)-type.{3}([A-Za-z]+)/s.exec(headers) ?? [];
    events.push({ [kind]: parseJson(rest.toString("utf8", payloadStart, length - CHECKSUM_BYTES)) });
    rest = rest.subarray(length);
  }
  return events;
}
