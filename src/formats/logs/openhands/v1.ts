/** OpenHands V1 events, typed by `kind`. */
import type { Message, Reply } from "../../../trace/message.ts";
import { readCall, readTools } from "../../../wire/content.ts";
import {
  asList,
  asObject,
  asObjects,
  asString,
  asText,
  defined,
  type JsonObject,
  without,
} from "../../../wire/json.ts";
import { readMessage, replyOfMessages, said, textOf } from "../../shared/messages.ts";
import { readTime } from "../../shared/time.ts";
import type { Event } from "./event.ts";

export function readV1Event(event: JsonObject): Event | undefined {
  const { id } = event;
  switch (event.kind) {
    case "SystemPromptEvent": {
      const messages = said("system", [event.system_prompt, event.dynamic_context]);
      const tools = asObjects(event.tools).map((tool) => ({ name: tool.title ?? tool.kind, ...tool }));
      return { kind: "told", id, messages, tools: readTools(tools) };
    }
    case "MessageEvent": {
      const message = asObject(event.llm_message);
      const messages = readMessage({
        ...message,
        content: [...asList(message.content), ...asList(event.extended_content)],
      });
      return event.source === "agent" ? replied(event, replyOfMessages(messages)) : { kind: "told", id, messages };
    }
    case "ActionEvent":
      return replied(event, actionOf(event));
    case "ObservationEvent":
    case "AgentErrorEvent":
    case "UserRejectObservation":
      return { kind: "told", id, messages: [resultOf(event)] };
    case "Condensation": {
      const forgotten = new Set(asList(event.forgotten_event_ids));
      return { kind: "condensed", isForgotten: (held) => forgotten.has(held), summary: said("user", event.summary) };
    }
    default:
      return undefined;
  }
}

function replied({ id, llm_response_id, timestamp }: JsonObject, reply: Reply): Event {
  return {
    kind: "replied",
    id,
    responseId: asString(llm_response_id),
    call: { timestamp: readTime(timestamp), reply },
  };
}

function actionOf({ thought, reasoning_content, tool_call, tool_call_id, tool_name, action }: JsonObject): Reply {
  const call = readCall({
    id: tool_call_id,
    name: tool_name,
    args: without(asObject(action), ["kind"]),
    ...asObject(tool_call),
  });
  return defined({ text: textOf(thought), reasoning: asString(reasoning_content), toolCalls: [call] });
}

function resultOf({ observation, error, rejection_reason, tool_call_id, tool_name }: JsonObject): Message {
  const seen = asObject(observation);
  const failure = asString(error ?? rejection_reason ?? seen.error);
  const shown = seen.content ?? seen.output ?? seen.message ?? (observation && asText(without(seen, ["kind"])));
  const { prefix, suffix } = asObject(seen.metadata);
  const text = failure ?? asText(prefix) + textOf(shown) + asText(suffix);
  if (tool_call_id === undefined) return { role: "user", text };
  const isError = failure !== undefined || seen.is_error === true || seen.error === true || undefined;
  return defined<Message>({
    role: "tool",
    text,
    callId: asString(tool_call_id),
    toolName: asString(tool_name),
    isError,
  });
}
