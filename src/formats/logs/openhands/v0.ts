/** OpenHands V0 events: actions with `args`, and observations with the id of their `cause`. */
import * as z from "zod";
import type { Message, ToolCall } from "../../../trace/message.ts";
import { readTools } from "../../../wire/content.ts";
import { decodeReply } from "../../../wire/decode.ts";
import { asText, defined, without } from "../../../wire/json.ts";
import * as maybe from "../../shared/maybe.ts";
import { said, usageOf } from "../../shared/messages.ts";
import type { Event } from "./view.ts";

const source = z.enum(["agent", "user", "environment"]);

export const V0Action = z.object({
  id: maybe.anything,
  source,
  timestamp: maybe.time,
  action: z.string(),
  args: maybe.record,
  llm_metrics: maybe.object({ accumulated_cost: maybe.number }),
  tool_call_metadata: maybe.object({
    model_response: maybe.record,
    tool_call_id: maybe.string,
    function_name: maybe.string,
  }),
});

export const V0Observation = z.object({
  id: maybe.anything,
  cause: maybe.anything,
  observation: z.string(),
  content: maybe.text,
  extras: maybe.object({ metadata: maybe.object({ prefix: maybe.text, suffix: maybe.text }) }),
});

const Condensation = z.object({
  forgotten_event_ids: maybe.items,
  forgotten_events_start_id: maybe.number,
  forgotten_events_end_id: maybe.number,
  summary: maybe.text,
});

/** The harness's own bookkeeping, which no model made or saw. */
const SILENT = new Set(["null", "recall", "change_agent_state", "agent_state_changed"]);

type V0Event = z.infer<typeof V0Action> | z.infer<typeof V0Observation>;

export function createV0Reader(): (event: V0Event) => Event | undefined {
  const callsByAction = new Map<unknown, ToolCall>();
  let spent = 0;

  function readAction({ id, source, timestamp, action, args, ...event }: z.infer<typeof V0Action>): Event {
    if (action === "system")
      return { kind: "told", id, messages: said("system", args.content), tools: readTools(args.tools) };
    if (action === "condensation") return readCondensation(Condensation.parse(args));
    if (source !== "agent") return { kind: "told", id, messages: said("user", args.content) };

    const { model_response, tool_call_id, function_name } = event.tool_call_metadata;
    const { reply: made, modelVersion: model, usage: tokens } = decodeReply(model_response);
    const { accumulated_cost = spent } = event.llm_metrics;
    const usage = usageOf({ ...tokens, dollars: accumulated_cost > spent ? accumulated_cost - spent : undefined });
    spent = accumulated_cost;
    // An action's name and arguments are the harness's rendering. The response has what the model wrote.
    const call = made?.toolCalls.find((one) => one.id === tool_call_id) ?? {
      id: tool_call_id ?? `action-${asText(id)}`,
      name: function_name ?? action,
      args: without(args, action === "think" ? [] : ["thought"]),
    };
    if (action !== "message") callsByAction.set(id, call).set(undefined, call);
    const text = made?.text ?? asText(action === "message" ? args.content : args.thought);
    const reply = { ...made, text, toolCalls: action === "message" ? [] : [call] };
    return { kind: "replied", id, responseId: asText(model_response.id), call: { timestamp, model, usage, reply } };
  }

  function readObservation({ id, cause, observation, content, extras }: z.infer<typeof V0Observation>): Event {
    const text = extras.metadata.prefix + content + extras.metadata.suffix;
    // The oldest events have no cause: they answer the latest action, if nothing else has.
    const call = callsByAction.get(cause ?? undefined);
    callsByAction.delete(undefined);
    if (!call) return { kind: "told", id, messages: said("user", text) };
    const isError = observation === "error" || text.startsWith("ERROR:") || undefined;
    const result = defined<Message>({ role: "tool", text, callId: call.id, toolName: call.name, isError });
    return { kind: "told", id, messages: [result] };
  }

  return (event) => {
    if (SILENT.has("action" in event ? event.action : event.observation)) return undefined;
    return "action" in event ? readAction(event) : readObservation(event);
  };
}

function readCondensation(args: z.infer<typeof Condensation>): Event {
  const { forgotten_events_start_id: first = 0, forgotten_events_end_id: last = -1 } = args;
  const listed = new Set(args.forgotten_event_ids);
  const isForgotten = (id: unknown) => listed.has(id) || (typeof id === "number" && id >= first && id <= last);
  return { kind: "condensed", isForgotten, summary: said("user", args.summary) };
}
