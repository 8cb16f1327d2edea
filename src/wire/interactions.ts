/** Reads Gemini's Interactions API, where a history is a flat list of steps that the server may hold. */
import type { Message, Usage } from "../trace/message.ts";
import type { Decoder } from "./codec.ts";
import { describeServerTool, readCall, readContent, readParams, readResult, readTools, toMessages } from "./content.ts";
import {
  asList,
  asNumber,
  asObject,
  asObjects,
  asString,
  asText,
  defined,
  type JsonObject,
  nonEmpty,
  sumOf,
  without,
} from "./json.ts";
import { joinAssistantItems, replyOfItems, thinking } from "./responses.ts";

function message(raw: unknown): Message[] {
  const step = asObject(raw);
  const type = asText(step.type);
  if (type === "model_output") return toMessages("assistant", readContent(step.content));
  if (type === "thought") return thinking(readContent(step.summary).texts.join(""));
  if (type === "function_call") return [{ role: "assistant", text: "", toolCalls: [readCall(step)] }];
  if (type === "function_result") return [readResult(step, step.result)];
  if (/_(?:call|result)$/.test(type)) return thinking(describeServerTool(step));
  // An input may also be a bare string, or bare content.
  return toMessages("user", readContent(type === "user_input" ? step.content : raw));
}

function usage(raw: unknown): Usage | undefined {
  const counts = asObject(raw);
  return nonEmpty(
    defined({
      input: sumOf(counts.total_input_tokens, counts.total_tool_use_tokens),
      output: sumOf(counts.total_output_tokens, counts.total_thought_tokens),
      cached: asNumber(counts.total_cached_tokens),
      reasoning: asNumber(counts.total_thought_tokens),
    }),
  );
}

function addDelta(step: JsonObject, delta: JsonObject): void {
  const textOf = (content: unknown) => readContent(content).texts.join("");
  if (delta.type === "text") step.content = textOf(step.content) + asText(delta.text);
  else if (delta.type === "thought_summary") step.summary = textOf(step.summary) + textOf(delta.content);
  // A call's step opens with an empty object, which its fragments replace.
  else if (delta.type === "arguments_delta")
    step.arguments = (asString(step.arguments) ?? "") + asText(delta.arguments);
  else if (delta.type === step.type) Object.assign(step, delta);
}

function merge(events: JsonObject[]): JsonObject {
  const steps = new Map<unknown, JsonObject>();
  const body: JsonObject = {};
  for (const event of events) {
    Object.assign(body, asObject(event.interaction), event.error ? { error: event.error } : {});
    if (event.step) steps.set(event.index, { ...asObject(event.step) });
    if (event.delta) addDelta(steps.get(event.index) ?? {}, asObject(event.delta));
  }
  return steps.size > 0 ? { ...body, steps: [...steps.values()] } : body;
}

export const interactions: Decoder = {
  message,
  tools: readTools,
  usage,
  request(body) {
    const system = body.system_instruction ? toMessages("system", readContent(body.system_instruction)) : [];
    const messages = [...system, ...joinAssistantItems(asList(body.input).flatMap(message))];
    const settings = without(body, ["system_instruction", "generation_config", "previous_interaction_id"]);
    const params = readParams({ ...settings, ...asObject(body.generation_config) });
    return defined({
      input: defined({ messages, tools: readTools(body.tools), params }),
      model: asString(body.model ?? body.agent),
      continues: asString(body.previous_interaction_id),
    });
  },
  reply: (body) =>
    defined({
      reply: "steps" in body ? replyOfItems(asObjects(body.steps).flatMap(message), asString(body.status)) : undefined,
      usage: usage(body.usage),
      modelVersion: asString(body.model),
      responseId: asString(body.id),
    }),
  merge,
};
