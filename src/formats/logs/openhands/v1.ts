/** OpenHands V1 events, typed by `kind`. */
import * as z from "zod";
import type { Message, Reply } from "../../../trace/message.ts";
import { readCall, readTools } from "../../../wire/content.ts";
import { asText, defined, type JsonObject, nonEmpty, without } from "../../../wire/json.ts";
import * as maybe from "../../shared/maybe.ts";
import { readMessage, replyOfMessages, said, textOf } from "../../shared/messages.ts";
import type { Event } from "./view.ts";

/** Each kind has a few of these fields. */
export const V1Event = z.object({
  kind: z.string(),
  id: maybe.anything,
  parent_id: maybe.string,
  source: z.enum(["agent", "user", "environment", "hook"]),
  timestamp: maybe.time,
  system_prompt: maybe.anything,
  dynamic_context: maybe.anything,
  tools: maybe.list(z.looseObject({})),
  llm_response_id: maybe.string,
  llm_message: maybe.record,
  extended_content: maybe.items,
  thought: maybe.via(textOf),
  reasoning_content: maybe.string,
  action: maybe.record,
  tool_call: maybe.record,
  tool_call_id: maybe.string,
  tool_name: maybe.string,
  observation: maybe.record,
  error: maybe.string,
  rejection_reason: maybe.string,
  forgotten_event_ids: maybe.items,
  summary: maybe.text,
});
type V1Event = z.infer<typeof V1Event>;

const Shell = maybe.object({
  prefix: maybe.text,
  suffix: maybe.text,
  working_dir: maybe.string,
  py_interpreter_path: maybe.string,
  exit_code: maybe.number,
});

/** Undefined for a kind that the model is not sent. */
export function readV1Event(event: V1Event): Event | undefined {
  const { id, timestamp, llm_response_id: responseId } = event;
  const replied = (reply: Reply): Event => ({ kind: "replied", id, responseId, call: { timestamp, reply } });
  switch (event.kind) {
    case "SystemPromptEvent": {
      const tools = readTools(event.tools.map(toolOf));
      return { kind: "told", id, messages: said("system", [event.system_prompt, event.dynamic_context]), tools };
    }
    case "MessageEvent": {
      const content = [event.llm_message.content ?? [], event.extended_content].flat();
      const role = event.source === "agent" ? "assistant" : "user";
      const messages = readMessage({ ...event.llm_message, role, content });
      return role === "assistant" ? replied(replyOfMessages(messages)) : { kind: "told", id, messages };
    }
    case "ActionEvent": {
      const args = without(event.action, ["kind"]);
      const call = readCall({ id: event.tool_call_id, name: event.tool_name, args, ...event.tool_call });
      return replied(defined({ text: event.thought, reasoning: event.reasoning_content, toolCalls: [call] }));
    }
    case "ObservationEvent":
    case "AgentErrorEvent":
    case "UserRejectObservation":
      return { kind: "told", id, messages: [resultOf(event)] };
    case "Condensation": {
      const forgotten = new Set(event.forgotten_event_ids);
      return { kind: "condensed", isForgotten: (held) => forgotten.has(held), summary: said("user", event.summary) };
    }
    default:
      return undefined;
  }
}

/** Only a tool from outside has its schema in the log. OpenHands names its own after their class: `FileEditorTool`. */
function toolOf(tool: JsonObject): JsonObject {
  const name = asText(tool.kind)
    .replace(/Tool$/, "")
    .replace(/\B(?=[A-Z])/g, "_")
    .toLowerCase();
  const isOwn = asText(tool.kind).endsWith("Tool") && !tool.input_schema;
  return { name: isOwn ? name : tool.title, ...tool, ...maybe.record.parse(tool.mcp_tool) };
}

/** What OpenHands adds to a command's output. -1 is a command that has not ended. */
function withShellState(output: string, metadata: unknown): string {
  const { prefix, suffix, working_dir, py_interpreter_path, exit_code = -1 } = Shell.parse(metadata);
  const lines = [
    prefix + output + suffix,
    working_dir && `[Current working directory: ${working_dir}]`,
    py_interpreter_path && `[Python interpreter: ${py_interpreter_path}]`,
    exit_code !== -1 && `[Command finished with exit code ${exit_code}]`,
  ];
  return lines.filter(Boolean).join("\n");
}

function resultOf({ observation: seen, tool_call_id: callId, tool_name: toolName, ...event }: V1Event): Message {
  const failure = event.error ?? event.rejection_reason ?? maybe.string.parse(seen.error);
  const shown = seen.content ?? seen.output ?? seen.message ?? asText(nonEmpty(without(seen, ["kind"])));
  const text = failure ?? withShellState(textOf(shown), seen.metadata);
  if (callId === undefined) return { role: "user", text };
  const isError = failure !== undefined || seen.is_error === true || seen.error === true || undefined;
  return defined<Message>({ role: "tool", text, callId, toolName, isError });
}
