/** What a span says was sent and replied, by whichever conventions it follows. */
import * as z from "zod";
import type { JsonObject } from "../../../wire/json.ts";
import * as maybe from "../../shared/maybe.ts";
import { type Content, eventsContent, indexedContent, partsContent } from "./genai.ts";
import { listUnder, type SpanEvent } from "./spans.ts";

const CONVENTIONS = [partsContent, openInferenceContent, indexedContent, eventsContent, aiSdkContent, bodiesContent];

/** One span may follow several conventions, and each only in part. */
export function contentOf(attributes: JsonObject, events: SpanEvent[]): Content {
  const all = CONVENTIONS.map((read) => read(attributes, events));
  const first = <Part extends keyof Content>(part: Part) => all.find((one) => one[part].length > 0)?.[part] ?? [];
  return { input: first("input"), output: first("output"), tools: first("tools") };
}

const OpenInference = z.object({
  "llm.prompts": maybe.items,
  "llm.invocation_parameters": maybe.json(maybe.object({ tools: maybe.items })),
});

function openInferenceContent(attributes: JsonObject): Content {
  const { "llm.prompts": prompts, "llm.invocation_parameters": settings } = OpenInference.parse(attributes);
  const input = listUnder(attributes, "llm.input_messages").map(openInferenceMessage);
  const tools = listUnder(attributes, "llm.tools").map((tool) => maybe.structured(tool["tool.json_schema"]));
  return {
    input: input.length > 0 ? input : prompts,
    output: listUnder(attributes, "llm.output_messages").map(openInferenceMessage),
    tools: tools.length > 0 ? tools : settings.tools,
  };
}

function openInferenceMessage(flat: JsonObject): JsonObject {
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

/** Vercel's AI SDK. */
const AiSdk = z.object({
  "ai.prompt.messages": maybe.json(maybe.items),
  "ai.prompt.tools": maybe.list(maybe.json(maybe.record)),
  "ai.response.text": maybe.string,
  "ai.response.toolCalls": maybe.json(maybe.list(z.looseObject({}))),
});

function aiSdkContent(attributes: JsonObject): Content {
  const { "ai.response.text": content, "ai.response.toolCalls": calls, ...prompt } = AiSdk.parse(attributes);
  const tool_calls = calls.map((call) => ({ ...call, id: call.toolCallId, name: call.toolName }));
  const output = content || calls.length > 0 ? [{ role: "assistant", content, tool_calls }] : [];
  return { input: prompt["ai.prompt.messages"], output, tools: prompt["ai.prompt.tools"] };
}

const RequestBody = maybe.json(
  maybe.object({
    contents: maybe.items,
    messages: maybe.items,
    config: maybe.object({
      system_instruction: maybe.anything,
      tools: maybe.list(z.object({ function_declarations: maybe.items })),
    }),
  }),
);

const Said = z.looseObject({ role: z.string() });

const ResponseBody = maybe.json(
  maybe.of(
    z.union([
      z
        .object({ choices: z.tuple([z.object({ message: Said })], z.unknown()) })
        .transform((it) => it.choices[0].message),
      Said,
      z.object({ content: z.looseObject({}) }).transform(({ content }) => content),
    ]),
  ),
);

/** The whole request and response, as Google's ADK and OpenInference attach them. */
function bodiesContent(attributes: JsonObject): Content {
  const { contents, messages, config } = RequestBody.parse(
    attributes["gcp.vertex.agent.llm_request"] ?? attributes["input.value"],
  );
  const response = ResponseBody.parse(attributes["gcp.vertex.agent.llm_response"] ?? attributes["output.value"]);
  const system = config.system_instruction ? [{ role: "system", content: config.system_instruction }] : [];
  return {
    input: [...system, ...contents, ...messages.flat()],
    output: response ? [response] : [],
    tools: config.tools.flatMap((group) => group.function_declarations),
  };
}
