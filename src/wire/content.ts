/** The pieces that OpenAI's and Anthropic's formats spell alike, and that clients and logs mix freely. */
import type { Image, Message, Params, Reply, Tool, ToolCall, Usage } from "../trace/message.ts";
import {
  asList,
  asNumber,
  asObject,
  asObjects,
  asString,
  asText,
  defined,
  isObject,
  type JsonObject,
  nonEmpty,
  parseJson,
  sumOf,
  without,
} from "./json.ts";
import { toJsonSchema } from "./schema.ts";

/** What one message holds, gathered part by part. */
export type Content = { texts: string[]; thoughts: string[]; images: Image[]; calls: ToolCall[]; results: Message[] };

export function emptyContent(): Content {
  return { texts: [], thoughts: [], images: [], calls: [], results: [] };
}

/** Reads a string, or a list of typed blocks. */
export function readContent(raw: unknown): Content {
  const content = emptyContent();
  for (const block of asList(raw)) {
    if (isObject(block)) readBlock(block, content);
    else if (asText(block) !== "") content.texts.push(asText(block));
  }
  return content;
}

function readBlock(block: JsonObject, into: Content): void {
  const type = asString(block.type);
  if (type === "tool_use") into.calls.push(readCall(block));
  else if (type === "tool_result") into.results.push(readResult(block, block.content));
  else if (type === "thinking" || type === "reasoning") into.thoughts.push(asText(block.thinking ?? block.text));
  else if (type === "compaction") into.thoughts.push(`${summaryText(asText(block.content))}\n`);
  else if (/_tool_(?:use|result)$/.test(type ?? "")) into.thoughts.push(describeServerTool(block));
  else if (type === "image" || type === "image_url" || type === "input_image") into.images.push(readImage(block));
  else if (typeof block.text === "string") into.texts.push(block.text);
  else if (typeof block.refusal === "string") into.texts.push(block.refusal);
  else if (type !== "redacted_thinking") into.texts.push(describeBlock(block));
}

/** What stands in for a history that the provider has compacted. */
export function summaryText(summary: string): string {
  return `[A summary of the conversation so far, made by the provider] ${summary}`;
}

const SERVER_TOOL_NOISE = /^(?:type|id|call_id|tool_use_id|signature|cache_control|encrypted_\w+)$/;

/**
 * A tool that the provider runs within a reply is no call for the agent to answer. It is part of how the model
 * came to its reply, and so becomes a line of the reasoning.
 */
export function describeServerTool(item: JsonObject): string {
  const shown = item.type === "image_generation_call" ? without(item, ["result"]) : item;
  const details = JSON.stringify(shown, (name, value) => (SERVER_TOOL_NOISE.test(name) ? undefined : value));
  return `[${asText(item.type)}] ${details}\n`;
}

const ATTACHMENT = /^(?:input_)?(?:file|document|audio|video)(?:_url)?$/;

/** Attachments are only named. Any other object may be a tool's own output, and stays whole. */
function describeBlock(block: JsonObject): string {
  const type = asText(block.type);
  if (!ATTACHMENT.test(type)) return asText(block);
  const source = asObject(block.source);
  return source.type === "text" ? asText(source.data) : `[${type}]`;
}

function readImage(block: JsonObject): Image {
  const source = isObject(block.source) ? block.source : block;
  const url =
    asString(block.image_url) ?? asString(asObject(block.image_url).url) ?? asString(source.url ?? source.uri);
  if (url === undefined) {
    return defined({
      mime: asString(source.media_type ?? source.mimeType ?? source.mime_type),
      data: asString(source.data),
    });
  }
  const [head, mime] = /^data:([^;,]*)[^,]{0,100};base64,/.exec(url) ?? [];
  return head ? defined({ mime: asString(mime), data: url.slice(head.length) }) : { url };
}

/** Arguments that are not a JSON object stay the text they came as. */
export function readArguments(raw: unknown): unknown {
  if (typeof raw !== "string") return raw ?? {};
  if (raw.trim() === "") return {};
  const parsed = parseJson(raw);
  return isObject(parsed) ? parsed : raw;
}

/** A call, whether nested under `function` or flat. */
export function readCall(raw: JsonObject): ToolCall {
  const call = asObject(raw.function ?? raw.custom ?? raw);
  return defined({
    id: asString(raw.call_id) ?? asString(raw.id),
    name: qualified(raw.namespace, asText(call.name ?? raw.name)),
    args: readArguments(call.arguments ?? call.input ?? call.args),
    signature: asString(asObject(asObject(raw.extra_content).google).thought_signature),
  });
}

/**
 * Two namespaces may each have a tool of the same name. OpenAI calls the default one `functions`, and gives a tool
 * that was loaded late one of its own name.
 */
function qualified(namespace: unknown, name: string): string {
  return asString(namespace) && namespace !== "functions" && namespace !== name ? `${namespace}.${name}` : name;
}

export function readResult(raw: JsonObject, output: unknown): Message {
  const isBlocks = Array.isArray(output) && output.every((block) => isObject(block) && "type" in block);
  const { texts, images } = readContent(isBlocks ? output : asText(output));
  return defined<Message>({
    role: "tool",
    text: texts.join("\n"),
    images: nonEmpty(images),
    callId: asString(raw.tool_call_id ?? raw.tool_use_id ?? raw.call_id),
    toolName: asString(raw.name),
    isError: raw.is_error === true || undefined,
  });
}

/** The results that a message carries, then the message itself unless it was only their envelope. */
export function toMessages(role: Message["role"], content: Content, sentAs?: string): Message[] {
  const { texts, thoughts, images, calls, results } = content;
  if (results.length > 0 && texts.length + images.length + calls.length === 0) return results;
  const own = defined<Message>({
    role,
    text: texts.join("\n"),
    images: nonEmpty(images),
    reasoning: asString(thoughts.join("\n")),
    toolCalls: nonEmpty(calls),
    sentAs,
  });
  return role === "assistant" ? [own, ...results] : [...results, own];
}

const FINISHES: [Reply["finish"], RegExp][] = [
  ["stop", /^(?:stop|stop_sequence|end_turn|tool_calls|tool_use|function_call|completed|requires_action|eos)$/i],
  ["length", /^(?:length|max_(?:output_)?tokens|continuation|model_context_window_exceeded)$/i],
  ["blocked", /safety|recitation|blocklist|prohibited|spii|^language$|content_filter|guardrail|refusal/i],
  ["malformed", /malformed|unexpected_tool_call|too_many_tool_calls/i],
];

export function toReply(
  { texts, thoughts, calls }: Pick<Content, "texts" | "thoughts" | "calls">,
  providerFinish: string | undefined,
): Reply {
  return defined<Reply>({
    text: texts.join(""),
    reasoning: asString(thoughts.join("")),
    toolCalls: calls,
    finish: providerFinish ? (FINISHES.find(([, words]) => words.test(providerFinish))?.[0] ?? "other") : undefined,
    providerFinish,
  });
}

/** A tool that the provider runs itself has only a `type`, which becomes its name. */
export function readTools(raw: unknown): Tool[] | undefined {
  return nonEmpty(asObjects(raw).flatMap((entry) => toolsIn(entry)));
}

function toolsIn(entry: JsonObject, namespace?: unknown): Tool[] {
  if (entry.type === "namespace") return asObjects(entry.tools).flatMap((inner) => toolsIn(inner, entry.name));
  const tool = asObject(entry.function ?? entry.custom ?? entry);
  const schema = tool.parameters ?? tool.input_schema ?? tool.inputSchema;
  return [
    defined({
      name: qualified(namespace, asText(tool.name ?? entry.type)),
      description: asString(tool.description),
      parameters: isObject(schema) ? toJsonSchema(schema) : undefined,
    }),
  ];
}

function readToolChoice(raw: unknown): Params["toolChoice"] {
  const choice = asObject(raw);
  const name = asString(asObject(choice.function).name ?? choice.name);
  if (name) return { name };
  const mode = choice.type ?? raw;
  if (mode === "any" || mode === "required") return "required";
  return mode === "auto" || mode === "none" ? mode : undefined;
}

const NOT_SETTINGS = ["model", "messages", "input", "system", "instructions", "tools", "functions", "stream"];
const NAMED_SETTINGS = ["tool_choice", "temperature", "max_tokens", "max_completion_tokens", "max_output_tokens"];
const NOT_OTHER = [...NOT_SETTINGS, ...NAMED_SETTINGS, "stream_options", "previous_response_id"];

export function readParams(body: JsonObject): Params | undefined {
  const params = defined({
    toolChoice: readToolChoice(body.tool_choice),
    maxOutputTokens: asNumber(body.max_completion_tokens ?? body.max_tokens ?? body.max_output_tokens),
    temperature: asNumber(body.temperature),
    other: nonEmpty(without(body, NOT_OTHER)),
  });
  return nonEmpty(params);
}

export function readUsage(raw: unknown): Usage | undefined {
  const usage = asObject(raw);
  const inputDetails = asObject(usage.prompt_tokens_details ?? usage.input_tokens_details);
  const outputDetails = asObject(usage.completion_tokens_details ?? usage.output_tokens_details);
  // Anthropic's `input_tokens` leaves out what was read from or written to the cache.
  const input = sumOf(usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens);
  const cached = inputDetails.cached_tokens ?? usage.cache_read_input_tokens ?? usage.cached_input_tokens;
  const counts = defined({
    input: asNumber(usage.prompt_tokens) ?? input,
    output: asNumber(usage.completion_tokens ?? usage.output_tokens),
    // The last is DeepSeek's name for it.
    cached: asNumber(cached ?? usage.prompt_cache_hit_tokens),
    cacheWrite: asNumber(
      usage.cache_creation_input_tokens ?? inputDetails.cache_write_tokens ?? usage.cache_write_input_tokens,
    ),
    cacheWriteHour: asNumber(asObject(usage.cache_creation).ephemeral_1h_input_tokens),
    reasoning: asNumber(outputDetails.reasoning_tokens ?? usage.reasoning_output_tokens),
    // OpenRouter gives a number, and Perplexity its parts too.
    dollars: asNumber(usage.cost) ?? asNumber(asObject(usage.cost).total_cost),
  });
  return nonEmpty(counts);
}
