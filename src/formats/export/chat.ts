/** A line for each call, in the shape of OpenAI's chat completions. A faulty history is written as it was, unmended. */
import type { Turn } from "../../trace/events.ts";
import type { Message, Params, ToolCall, Usage } from "../../trace/message.ts";
import type { StoredRun } from "../../trace/run.ts";
import { replyAsMessage } from "../../wire/decode.ts";
import { asText, type JsonObject } from "../../wire/json.ts";
import { imagePart } from "../../wire/to-chat.ts";
import { exportedTurns, finishOf } from "./turns.ts";

export function* chatLines(run: StoredRun): Generator<string> {
  for (const { turn, messages, notes } of exportedTurns(run)) {
    const { timestamp, provider, model, latencyMs, error, input } = turn;
    const request = {
      model,
      messages: messages.map(messageOf),
      tools: input.tools?.map((tool) => ({ type: "function", function: tool })),
      ...settingsOf(input.params ?? {}),
    };
    const response = turn.reply ? responseOf(turn) : error && { error: { message: error.message, type: error.kind } };
    yield `${JSON.stringify({ timestamp, provider, latency_ms: latencyMs, request, response, turnscope: notes })}\n`;
  }
}

function messageOf({ role, text, images = [], reasoning, toolCalls, callId, toolName }: Message): JsonObject {
  const parts = images.length > 0 ? [{ type: "text", text }, ...images.map(imagePart)] : undefined;
  return {
    role,
    content: parts ?? (text === "" && toolCalls ? null : text),
    reasoning,
    tool_calls: toolCalls?.map(callOf),
    tool_call_id: callId,
    name: toolName,
  };
}

function callOf({ id, name, args, signature }: ToolCall): JsonObject {
  return {
    id,
    type: "function",
    function: { name, arguments: asText(args ?? {}) },
    // Where Gemini's own OpenAI-compatible API puts it.
    extra_content: signature && { google: { thought_signature: signature } },
  };
}

function settingsOf({ toolChoice, maxOutputTokens, temperature }: Params): JsonObject {
  return {
    tool_choice: typeof toolChoice === "object" ? { type: "function", function: toolChoice } : toolChoice,
    max_tokens: maxOutputTokens,
    temperature,
  };
}

function responseOf({ reply, model, modelVersion, usage }: Turn): JsonObject {
  return {
    object: "chat.completion",
    model: modelVersion ?? model,
    choices: reply && [{ index: 0, message: messageOf(replyAsMessage(reply)), finish_reason: finishOf(reply) }],
    usage: usage && usageOf(usage),
  };
}

function usageOf({ input, output, cached, reasoning }: Usage): JsonObject {
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input === undefined || output === undefined ? undefined : input + output,
    prompt_tokens_details: cached === undefined ? undefined : { cached_tokens: cached },
    completion_tokens_details: reasoning === undefined ? undefined : { reasoning_tokens: reasoning },
  };
}
