/** The spans of tools' runs, and what they add to the model calls that they follow. */
import type { ToolResult } from "../../../trace/events.ts";
import type { ToolCall } from "../../../trace/message.ts";
import { asText, defined } from "../../../wire/json.ts";
import * as maybe from "../../shared/maybe.ts";
import { loggedCall } from "../logged-call.ts";
import { byNames } from "./names.ts";
import type { Span } from "./spans.ts";

/** The arguments and the output are absent unless content was captured. */
export type ToolSpan = Pick<Span, "traceId" | "spanId" | "parentId" | "start" | "error"> & {
  name: string;
  callId?: string;
  args?: unknown;
  output?: string;
};

export const toolIn = byNames({
  callId: [maybe.string, "gen_ai.tool.call.id", "ai.toolCall.id", "tool.id"],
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

export function readToolSpan({ attributes, events, ...span }: Span): ToolSpan | undefined {
  const isTool =
    attributes["openinference.span.kind"] === "TOOL" ||
    attributes["gen_ai.operation.name"] === "execute_tool" ||
    "ai.toolCall.name" in attributes;
  if (!isTool) return undefined;
  const { callId, name, input: args, output } = toolIn(attributes);
  // Google's ADK adds one span for all the calls of a reply.
  if (name === "(merged tools)") return undefined;
  return { ...span, name, callId, args, output: output === undefined ? undefined : asText(output) };
}

/** For a reply that does not show its calls. `until` is when the next model call began. */
export function callsRunBetween(tools: ToolSpan[], from: number, until = Number.POSITIVE_INFINITY): ToolCall[] {
  const own = tools.filter(({ start }) => start >= from && start < until);
  return own.map(({ spanId, callId = spanId, name, args }) => loggedCall(callId, name, args));
}

/** The result of each call, for which it takes spans out of `tools`. */
export function takeResults(
  calls: ToolCall[],
  tools: ToolSpan[],
  from: number,
  until = Number.POSITIVE_INFINITY,
): (ToolResult | undefined)[] {
  return calls.map(({ id, name }) => {
    const isOwn = (tool: ToolSpan) =>
      tool.start >= from && (id && tool.callId ? id === tool.callId : name === tool.name && tool.start <= until);
    const at = tools.findIndex(isOwn);
    const [tool] = at < 0 ? [] : tools.splice(at, 1);
    const text = tool?.output ?? tool?.error;
    return text === undefined
      ? undefined
      : defined({ callId: id, name, text, isError: tool?.error !== undefined || undefined });
  });
}

/** Two instrumentations may record one run of a tool, one inside the other. */
export function distinctTools(tools: ToolSpan[]): ToolSpan[] {
  const names = new Map(tools.map(({ spanId, name }): [unknown, string] => [spanId, name]));
  return tools.filter(({ parentId, name }) => names.get(parentId) !== name).sort((a, b) => a.start - b.start);
}
