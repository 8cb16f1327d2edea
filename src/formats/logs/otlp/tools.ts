/** The spans of tools' runs, and what they add to the model calls that they follow. */
import type { ToolResult } from "../../../trace/events.ts";
import type { ToolCall } from "../../../trace/message.ts";
import { readArguments } from "../../../wire/content.ts";
import { asText, defined } from "../../../wire/json.ts";
import * as maybe from "../../shared/maybe.ts";
import type { CallSpan } from "./call.ts";
import { byNames } from "./names.ts";
import type { Span } from "./spans.ts";

/** The arguments and the result are absent unless content was captured. */
type Ran = { call: ToolCall; result?: ToolResult };

export type ToolSpan = Pick<Span, "traceId" | "spanId" | "parentId" | "start"> & Ran;

const factsOf = byNames({
  id: [maybe.string, "gen_ai.tool.call.id", "ai.toolCall.id", "tool.id"],
  name: [maybe.text, "gen_ai.tool.name", "tool.name", "ai.toolCall.name"],
  input: [
    maybe.anything,
    "gen_ai.tool.call.arguments",
    "gcp.vertex.agent.tool_call_args",
    "ai.toolCall.args",
    "tool_arguments",
    "input.value",
  ],
  output: [
    maybe.anything,
    "gen_ai.tool.call.result",
    "gcp.vertex.agent.tool_response",
    "ai.toolCall.result",
    "tool_response",
    "output.value",
  ],
});

export function readToolSpan({ attributes, error, traceId, spanId, parentId, start }: Span): ToolSpan | undefined {
  const isTool =
    attributes["openinference.span.kind"] === "TOOL" ||
    attributes["gen_ai.operation.name"] === "execute_tool" ||
    "ai.toolCall.name" in attributes;
  if (!isTool) return undefined;
  const { id, name, input, output = error } = factsOf(attributes);
  // Google's ADK adds one span for all the calls of a reply.
  if (name === "(merged tools)") return undefined;
  const call = defined({ id, name, args: input === undefined ? undefined : readArguments(input) });
  const result = defined({
    callId: id,
    name: name || undefined,
    text: asText(output),
    isError: error !== undefined || undefined,
  });
  return { traceId, spanId, parentId, start, call, result: output === undefined ? undefined : result };
}

/**
 * The calls of a reply, each with its result, for which it takes spans out of `tools`.
 * `until` is when the next model call began.
 */
export function takeTools({ draft, start: from }: CallSpan, until: number, tools: ToolSpan[]): Ran[] {
  function take(call: ToolCall): Ran {
    const isOwn = ({ call: { id, name }, start }: ToolSpan) =>
      start >= from && (id && call.id ? id === call.id : name === call.name && start <= until);
    const at = tools.findIndex(isOwn);
    return { call, result: at < 0 ? undefined : tools.splice(at, 1)[0]?.result };
  }
  if (draft.reply || draft.error) return draft.reply?.toolCalls.map(take) ?? [];
  // With no reply captured, the tools' spans are all that shows it. Without arguments, every call would look the same.
  const own = tools.filter(({ call, start }) => start >= from && start < until && call.args !== undefined);
  return own.map(({ call }) => take(call));
}

/** Two instrumentations may record one run of a tool, one inside the other. */
export function distinctTools(tools: ToolSpan[]): ToolSpan[] {
  const names = new Map(tools.map(({ spanId, call }): [unknown, string] => [spanId, call.name]));
  return tools.filter(({ parentId, call }) => names.get(parentId) !== call.name).sort((a, b) => a.start - b.start);
}
