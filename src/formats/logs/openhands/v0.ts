/** OpenHands V0 events: actions with `args`, and observations with the id of their `cause`. */
import type { Message, ToolCall } from "../../../trace/message.ts";
import { readTools } from "../../../wire/content.ts";
import { decodeReply } from "../../../wire/decode.ts";
import { asList, asNumber, asObject, asString, asText, defined, type JsonObject, without } from "../../../wire/json.ts";
import { said } from "../../shared/messages.ts";
import { readTime } from "../../shared/time.ts";
import type { Event } from "./event.ts";

/** The harness's own bookkeeping, which no model made or saw. */
const SILENT = new Set<unknown>(["null", "recall", "change_agent_state", "agent_state_changed"]);

export function createV0Reader(): (event: JsonObject) => Event | undefined {
  const callsByAction = new Map<unknown, ToolCall>();

  function readAction(event: JsonObject): Event {
    const { id, action, source } = event;
    const args = asObject(event.args);
    if (action === "system")
      return { kind: "told", id, messages: said("system", args.content), tools: readTools(args.tools) };
    if (action === "condensation") return readCondensation(args);
    if (source !== "agent") return { kind: "told", id, messages: said("user", args.content) };

    const { model_response, tool_call_id, function_name } = asObject(event.tool_call_metadata);
    const answer = decodeReply(model_response);
    // An action's name and arguments are the harness's rendering. The response has what the model wrote.
    const call = answer.reply?.toolCalls.find((made) => made.id === tool_call_id) ?? {
      id: asString(tool_call_id) ?? `action-${asText(id)}`,
      name: asText(function_name ?? action),
      args: without(args, action === "think" ? [] : ["thought"]),
    };
    if (action !== "message") callsByAction.set(id, call).set(undefined, call);
    const text = answer.reply?.text ?? asText(action === "message" ? args.content : args.thought);
    const reply = { ...answer.reply, text, toolCalls: action === "message" ? [] : [call] };
    const details = { timestamp: readTime(event.timestamp), model: answer.modelVersion, usage: answer.usage };
    return { kind: "replied", id, responseId: asString(asObject(model_response).id), call: { ...details, reply } };
  }

  function readObservation({ id, cause, observation, content, extras }: JsonObject): Event {
    const { prefix, suffix } = asObject(asObject(extras).metadata);
    const text = asText(prefix) + asText(content) + asText(suffix);
    // The oldest events have no cause: they answer the latest action, if nothing else has.
    const call = callsByAction.get(cause ?? undefined);
    callsByAction.delete(undefined);
    if (!call) return { kind: "told", id, messages: said("user", text) };
    const isError = observation === "error" || text.startsWith("ERROR:") || undefined;
    return {
      kind: "told",
      id,
      messages: [defined<Message>({ role: "tool", text, callId: call.id, toolName: call.name, isError })],
    };
  }

  return (event) => {
    if (SILENT.has(event.action ?? event.observation)) return undefined;
    return event.action ? readAction(event) : readObservation(event);
  };
}

function readCondensation(args: JsonObject): Event {
  const listed = new Set(asList(args.forgotten_event_ids));
  const [first = 0, last = -1] = [args.forgotten_events_start_id, args.forgotten_events_end_id].map(asNumber);
  const isForgotten = (id: unknown) => listed.has(id) || (typeof id === "number" && id >= first && id <= last);
  return { kind: "condensed", isForgotten, summary: said("user", args.summary) };
}
