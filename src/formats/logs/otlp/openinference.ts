/** The messages of a span by OpenInference's conventions, respelled as OpenAI's. */
import { asList, asObject, type JsonObject } from "../../../wire/json.ts";
import type { Content } from "./content.ts";
import { listUnder, structured } from "./spans.ts";

export function openInferenceContent(attributes: JsonObject): Content {
  const input = listUnder(attributes, "llm.input_messages").map(messageOf);
  const settings = asObject(structured(attributes["llm.invocation_parameters"]));
  const tools = listUnder(attributes, "llm.tools").map((tool) => structured(tool["tool.json_schema"]));
  return {
    input: input.length > 0 ? input : asList(attributes["llm.prompts"]),
    output: listUnder(attributes, "llm.output_messages").map(messageOf),
    tools: tools.length > 0 ? tools : asList(settings.tools),
  };
}

function messageOf(flat: JsonObject): JsonObject {
  const blocks = listUnder(flat, "message.contents").flatMap((block) => {
    const url = block["message_content.image.image.url"];
    return url ? { type: "image_url", image_url: url } : (block["message_content.text"] ?? []);
  });
  const calls = listUnder(flat, "message.tool_calls").map((call) => ({
    id: call["tool_call.id"],
    name: call["tool_call.function.name"],
    arguments: call["tool_call.function.arguments"],
  }));
  const name = flat["message.function_call_name"];
  const role = flat["message.role"];
  return {
    role: role ?? (calls.length > 0 ? "assistant" : "user"),
    content: flat["message.content"] ?? (role === "tool" ? blocks.join("\n") : blocks),
    tool_calls: name ? [{ name, arguments: flat["message.function_call_arguments_json"] }] : calls,
    tool_call_id: flat["message.tool_call_id"],
    name: flat["message.name"],
  };
}
