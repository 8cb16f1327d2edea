/** A run, its calls and its tools' results as span attributes, by OpenTelemetry's GenAI conventions. */
import type { Attributes } from "@opentelemetry/api";
import type { Finding } from "../../analysis/report.ts";
import type { ToolResult } from "../../trace/events.ts";
import type { Image, Message, ToolCall } from "../../trace/message.ts";
import type { StoredRun } from "../../trace/run.ts";
import { replyAsMessage } from "../../wire/decode.ts";
import { asText, type JsonObject, nonEmpty } from "../../wire/json.ts";
import { type ExportedTurn, finishOf } from "./turns.ts";

const PROVIDER_NAMES = new Map([["gemini", "gcp.gemini"]]);

const kindsOf = (findings: Finding[]) => nonEmpty([...new Set(findings.map(({ kind }) => kind))]);

export function runAttributes({ id, header, end, turnCount }: StoredRun, findings: Finding[]): Attributes {
  const listed = findings.flatMap(
    ({ kind, severity, signature, cause, firstTurn, lastTurn, summary, evidence, advice, tokensWasted }, at) =>
      Object.entries({
        kind,
        severity,
        signature,
        cause: cause?.kind,
        cause_summary: cause?.summary,
        first_turn: firstTurn,
        last_turn: lastTurn,
        summary,
        evidence,
        advice,
        tokens_wasted: tokensWasted,
      }).map(([name, value]) => [`turnscope.finding.${at}.${name}`, value]),
  );
  return {
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.agent.name": id,
    "turnscope.task": header.task,
    "turnscope.status": end?.status,
    "turnscope.turns": turnCount,
    "turnscope.fidelity": header.fidelity,
    "turnscope.findings": kindsOf(findings),
    ...Object.fromEntries(listed),
  };
}

export function callAttributes({ turn, messages, notes }: ExportedTurn, findings: Finding[]): Attributes {
  const { provider = "unknown", reply, usage, input } = turn;
  const finish = reply && finishOf(reply).replace("tool_calls", "tool_call");
  return {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": PROVIDER_NAMES.get(provider) ?? provider,
    "gen_ai.request.model": turn.model,
    "gen_ai.request.temperature": input.params?.temperature,
    "gen_ai.request.max_tokens": input.params?.maxOutputTokens,
    "gen_ai.response.model": turn.modelVersion,
    "gen_ai.response.finish_reasons": finish && [finish],
    "gen_ai.usage.input_tokens": usage?.input,
    "gen_ai.usage.output_tokens": usage?.output,
    "gen_ai.usage.cache_read.input_tokens": usage?.cached,
    "gen_ai.usage.reasoning.output_tokens": usage?.reasoning,
    "gen_ai.tool.definitions":
      input.tools && JSON.stringify(input.tools.map((tool) => ({ type: "function", ...tool }))),
    "gen_ai.input.messages": JSON.stringify(messages.map(messageOf)),
    "gen_ai.output.messages": reply && JSON.stringify([{ ...messageOf(replyAsMessage(reply)), finish_reason: finish }]),
    "error.type": turn.error?.kind,
    "turnscope.turn": turn.turn,
    "turnscope.findings": kindsOf(
      findings.filter(({ firstTurn, lastTurn }) => firstTurn <= turn.turn && turn.turn <= lastTurn),
    ),
    "turnscope.notes": JSON.stringify(notes),
  };
}

export function toolAttributes(call: ToolCall, result: ToolResult | undefined): Attributes {
  return {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": call.name,
    "gen_ai.tool.call.id": call.id,
    "gen_ai.tool.call.arguments": asText(call.args),
    "gen_ai.tool.call.result": result?.text,
    "error.type": result?.isError ? "tool_error" : undefined,
  };
}

function messageOf({ role, text, images = [], reasoning, toolCalls = [], callId, toolName }: Message): JsonObject {
  if (role === "tool")
    return { role, parts: [{ type: "tool_call_response", id: callId, name: toolName, response: text }] };
  const parts = [
    ...(reasoning ? [{ type: "reasoning", content: reasoning }] : []),
    ...(text ? [{ type: "text", content: text }] : []),
    ...images.map(imagePart),
    ...toolCalls.map(({ id, name, args }) => ({ type: "tool_call", id, name, arguments: args })),
  ];
  return { role, parts };
}

function imagePart({ mime: mime_type, data, url }: Image): JsonObject {
  return { modality: "image", mime_type, ...(data ? { type: "blob", content: data } : { type: "uri", uri: url }) };
}
