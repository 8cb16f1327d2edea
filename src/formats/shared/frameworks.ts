/** Respells the messages of LangChain, the AI SDK, Bedrock, ShareGPT and camel-case loggers as OpenAI's or Anthropic's. */
import { asList, asObject, asObjects, asString, asText, isObject, type JsonObject } from "../../wire/json.ts";

const ROLES = new Map<unknown, string>(
  Object.entries({
    system: ["system", "developer"],
    user: ["user", "human"],
    assistant: ["assistant", "ai", "gpt", "model", "bot", "agent"],
    tool: ["tool"],
  }).flatMap(([role, names]) => names.map((name) => [name, role] as const)),
);

export function inChatShape(raw: JsonObject): JsonObject {
  const { role, fields } = unwrap(raw);
  const content = fields.content ?? fields.value ?? fields.text;
  const blocks = Array.isArray(content) ? content.map(inBlockShape) : content;
  // One message of the AI SDK holds several results, as one of Anthropic's user messages does.
  const holdsResults = role === "tool" && asObject(asList(blocks)[0]).type === "tool_result";
  return {
    role: holdsResults ? "user" : role,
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
  if (typeof raw.role === "string") return { role: ROLES.get(raw.role.toLowerCase()) ?? raw.role, fields: raw };
  // LangChain names a serialised message by its class, such as `HumanMessage`.
  const className = raw.lc ? asString(asList(raw.id).at(-1))?.replace(/Message(?:Chunk)?$/, "") : undefined;
  const fields = asObject(raw.kwargs ?? raw.data ?? raw);
  const role = ROLES.get(asString(className ?? raw.from ?? raw.type)?.toLowerCase());
  return { role: "content" in fields || "value" in fields ? role : undefined, fields };
}

function inBlockShape(block: unknown): unknown {
  if (!isObject(block)) return block;
  if (block.toolUse ?? block.toolResult) return fromBedrock(block);
  const { type, toolCallId, toolName: name } = block;
  if (type === "tool-call") return { type: "tool_use", id: toolCallId, name, input: block.input ?? block.args };
  if (type !== "tool-result") return block;
  const output = asObject(block.output);
  const is_error = block.isError === true || asString(output.type)?.startsWith("error");
  const content = output.value ?? block.output ?? block.result;
  return { type: "tool_result", tool_use_id: toolCallId, name, content, is_error };
}

function fromBedrock({ toolUse, toolResult }: JsonObject): JsonObject {
  const { toolUseId: id, name, input, content, status } = asObject(toolUse ?? toolResult);
  if (toolUse) return { type: "tool_use", id, name, input };
  const texts = asObjects(content).map(({ text, json }) => asText(text ?? json));
  return { type: "tool_result", tool_use_id: id, content: texts.join("\n"), is_error: status === "error" };
}
