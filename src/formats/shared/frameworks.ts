/** Respells the messages of LangChain, LangChainGo, the AI SDK, Bedrock, ShareGPT and camel-case loggers as OpenAI's or Anthropic's. */
import * as z from "zod";
import { STAND_INS } from "../../trace/message.ts";
import { asList, asObject, asObjects, asText, isObject, type JsonObject } from "../../wire/json.ts";
import * as maybe from "./maybe.ts";

const ROLES = new Map<unknown, string>(
  Object.entries({
    system: ["system", "developer"],
    user: ["user", "human"],
    assistant: ["assistant", "ai", "gpt", "model", "bot", "agent"],
    tool: ["tool"],
  }).flatMap(([role, names]) => names.map((name) => [name, role] as const)),
);

export function roleNamed(word: string): string | undefined {
  return ROLES.get(word.toLowerCase());
}

/** Gemini's parts have no `type`; those of other libraries are content blocks under another name. */
export function hasTypedParts({ parts }: JsonObject): boolean {
  return Array.isArray(parts) && parts.some((part) => isObject(part) && typeof part.type === "string");
}

/** Under the role `tool`, the AI SDK puts several results, and Koog the calls too. Anthropic's roles for these: */
const ROLES_OF_BLOCKS = new Map<unknown, string>([
  ["tool_result", "user"],
  ["tool_use", "assistant"],
]);

export function inChatShape(raw: JsonObject): JsonObject {
  const { role, fields } = unwrap(raw);
  const content = fields.content ?? fields.value ?? fields.text ?? fields.parts;
  const blocks = Array.isArray(content) ? withOwnResults(content.map(inBlockShape)) : content;
  const held = role === "tool" && Array.isArray(blocks) ? ROLES_OF_BLOCKS.get(asObject(blocks[0]).type) : undefined;
  return {
    role: held ?? role,
    content: blocks ?? fields.refusal,
    reasoning: fields.reasoning ?? fields.reasoning_content ?? fields.thinking,
    tool_calls:
      fields.tool_calls ??
      fields.toolCalls ??
      fields.function_call ??
      fields.functionCall ??
      asObject(fields.additional_kwargs).tool_calls,
    // SWE-agent lists the one call that a result answers.
    tool_call_id: fields.tool_call_id ?? fields.toolCallId ?? fields.tool_use_id ?? asList(fields.tool_call_ids)[0],
    name: fields.name ?? fields.toolName ?? fields.tool_name,
    is_error: fields.is_error ?? fields.isError ?? fields.status === "error",
  };
}

export function hasRole(raw: JsonObject): boolean {
  return typeof raw.role === "string" || unwrap(raw).role !== undefined;
}

function unwrap(raw: JsonObject): { role?: string; fields: JsonObject } {
  if (typeof raw.role === "string") return { role: roleNamed(raw.role) ?? raw.role, fields: raw };
  // LangChain names a serialised message by its class, such as `HumanMessage`.
  const className =
    raw.lc && Array.isArray(raw.id) ? asText(raw.id.at(-1)).replace(/Message(?:Chunk)?$/, "") : undefined;
  const fields = asObject(raw.kwargs ?? raw.data ?? raw);
  const role = roleNamed(asText(className ?? raw.from ?? raw.type));
  return { role: "content" in fields || "value" in fields ? role : undefined, fields };
}

/** Some transcripts put a result inside the call that it answers. They are no requests, so a gap in one is no fault. */
function withOwnResults(blocks: unknown[]): unknown[] {
  const calls = asObjects(blocks).filter(({ type }) => type === "tool_use");
  if (!calls.some(({ result }) => result)) return blocks;
  const results = calls.map(({ id, result }) => {
    const { output: content = result ?? STAND_INS.result, status } = asObject(result);
    return { type: "tool_result", tool_use_id: id, content, is_error: status === "error" };
  });
  return [...blocks, ...results];
}

const AiSdkOutput = maybe.object({ type: maybe.text, value: maybe.anything });

const BedrockBlock = maybe.object({
  toolUseId: maybe.string,
  name: maybe.string,
  input: maybe.anything,
  content: maybe.list(z.looseObject({}).transform(({ text, json }) => asText(text ?? json))),
  status: maybe.string,
});

function inBlockShape(block: unknown): unknown {
  if (!isObject(block)) return block;
  if (isObject(block.tool_response)) return { ...block.tool_response, type: "tool_result" };
  if (block.type === "function" && isObject(block.function)) return { ...block, type: "tool_use" };
  if (isObject(block.tool_call)) return { ...block.tool_call, type: "tool_use" };
  if (block.toolUse ?? block.toolResult) {
    const { toolUseId: id, name, input, content, status } = BedrockBlock.parse(block.toolUse ?? block.toolResult);
    if (block.toolUse) return { type: "tool_use", id, name, input };
    return { type: "tool_result", tool_use_id: id, content: content.join("\n"), is_error: status === "error" };
  }
  const { type, toolCallId, toolName: name } = block;
  // LangChain's standard blocks, and OpenTelemetry's parts.
  if (type === "tool_call") return { ...block, type: "tool_use", id: block.id ?? block.tool_call_id };
  if (type === "tool_call_response") return { type: "tool_result", tool_use_id: block.id, content: block.response };
  if (type === "text" && typeof block.content === "string") return { type, text: block.text ?? block.content };
  if (type === "tool-call") return { type: "tool_use", id: toolCallId, name, input: block.input ?? block.args };
  if (type !== "tool-result") return block;
  const output = AiSdkOutput.parse(block.output);
  const is_error = block.isError === true || output.type.startsWith("error");
  const content = output.value ?? block.output ?? block.result;
  return { type: "tool_result", tool_use_id: toolCallId, name, content, is_error };
}
