/** What a span says was sent and replied, by whichever conventions it follows. */
import { asList, asObject, asObjects, type JsonObject } from "../../../wire/json.ts";
import { eventsContent, indexedContent, partsContent } from "./genai.ts";
import { openInferenceContent } from "./openinference.ts";
import { type SpanEvent, structured } from "./spans.ts";

/** Messages and tools in shapes that `readMessage` and `readTools` take. */
export type Content = { input: unknown[]; output: unknown[]; tools: unknown[] };

const CONVENTIONS = [partsContent, openInferenceContent, indexedContent, eventsContent, aiSdkContent, bodiesContent];

/** One span may follow several conventions, and each only in part. */
export function contentOf(attributes: JsonObject, events: SpanEvent[]): Content {
  const found: Content = { input: [], output: [], tools: [] };
  for (const read of CONVENTIONS) {
    const content = read(attributes, events);
    for (const part of ["input", "output", "tools"] as const) if (found[part].length === 0) found[part] = content[part];
  }
  return found;
}

/** Vercel's AI SDK. */
function aiSdkContent(attributes: JsonObject): Content {
  const calls = asObjects(structured(attributes["ai.response.toolCalls"]));
  const content = attributes["ai.response.text"];
  const tool_calls = calls.map((call) => ({ ...call, id: call.toolCallId, name: call.toolName }));
  return {
    input: asList(structured(attributes["ai.prompt.messages"])),
    output: content || calls.length > 0 ? [{ role: "assistant", content, tool_calls }] : [],
    tools: asList(attributes["ai.prompt.tools"]).map(structured),
  };
}

/** The whole request and response, as Google's ADK and OpenInference attach them. */
function bodiesContent(attributes: JsonObject): Content {
  const request = asObject(structured(attributes["gcp.vertex.agent.llm_request"] ?? attributes["input.value"]));
  const response = asObject(structured(attributes["gcp.vertex.agent.llm_response"] ?? attributes["output.value"]));
  const config = asObject(request.config);
  const system = config.system_instruction ? [{ role: "system", content: config.system_instruction }] : [];
  return {
    input: [...system, ...asList(request.contents ?? request.messages).flat()],
    output: asObjects(asObjects(response.choices)[0]?.message ?? (response.role ? response : response.content)),
    tools: asObjects(config.tools).flatMap((group) => asList(group.function_declarations)),
  };
}
