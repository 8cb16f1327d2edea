/** One span as a model call or a tool's run, if it is either. */
import type { TurnDraft } from "../../../trace/draft.ts";
import type { ToolResult } from "../../../trace/events.ts";
import type { Params, Reply, Usage } from "../../../trace/message.ts";
import { readTools, toReply } from "../../../wire/content.ts";
import {
  asList,
  asNumber,
  asObject,
  asString,
  asText,
  defined,
  type JsonObject,
  nonEmpty,
} from "../../../wire/json.ts";
import { readError } from "../../shared/errors.ts";
import { readMessage, replyOfMessages } from "../../shared/messages.ts";
import { type Notes, readNotes } from "../../shared/notes.ts";
import { createHistoryReader, rememberLast } from "../../shared/resent.ts";
import { readTime } from "../../shared/time.ts";
import { contentOf } from "./content.ts";
import { type Span, structured } from "./spans.ts";

export type CallSpan = Pick<Span, "traceId" | "spanId" | "parentId" | "start" | "end"> & {
  draft: Omit<TurnDraft, "type">;
  conversation?: string;
  /** From our own export: the turn's number, and its notes. */
  ours?: { turn: number; notes: Notes };
};

export type ToolSpan = Pick<Span, "traceId" | "start"> & { result: ToolResult };

const MODEL_OPERATIONS = new Set<unknown>(["chat", "generate_content", "text_completion", "completion"]);

/** Chains and agents carry a model's attributes too, so a stated kind decides. */
export function isModelCall({ attributes }: Span): boolean {
  const kind = attributes["openinference.span.kind"];
  if (kind) return kind === "LLM";
  const operation = attributes["gen_ai.operation.name"] ?? attributes["llm.request.type"];
  if (operation) return MODEL_OPERATIONS.has(operation);
  const isEmbedding = /embed/i.test(asText(attributes["gen_ai.request.model"]));
  return (
    !isEmbedding &&
    ["gen_ai.request.model", "gen_ai.prompt.0.content", "gen_ai.input.messages"].some((key) => key in attributes)
  );
}

export function createCallReader(): (span: Span) => CallSpan {
  const readHistory = createHistoryReader();
  const toolsOf = rememberLast(readTools);

  return ({ attributes: own, events, error, ...span }) => {
    // The conventions allow the content on an event of the span, too.
    const attributes: JsonObject = Object.fromEntries(
      [...events.map((event) => event.attributes), own].flatMap(Object.entries),
    );
    const first = (...keys: string[]) => keys.map((key) => attributes[key]).find((value) => value !== undefined);
    const content = contentOf(attributes, events);
    const finish =
      asList(structured(attributes["gen_ai.response.finish_reasons"]))[0] ?? asObject(content.output[0]).finish_reason;
    const failure = error || asString(first("exception.message", "error.type")) || "The span failed.";
    const notes = readNotes(structured(attributes["turnscope.notes"]));
    return {
      ...span,
      conversation: asString(first("gen_ai.conversation.id", "session.id")),
      ours: notes && { turn: asNumber(attributes["turnscope.turn"]) ?? 0, notes },
      draft: {
        timestamp: readTime(span.start),
        provider: asString(first("gen_ai.provider.name", "llm.provider", "gen_ai.system", "llm.system")),
        model: asString(first("gen_ai.request.model", "llm.model_name", "gen_ai.response.model")),
        modelVersion: asString(attributes["gen_ai.response.model"]),
        reply: content.output.length > 0 ? replyOf(content.output, asString(finish)) : undefined,
        error: error === undefined ? undefined : readError(failure),
        usage: usageOf(first),
        latencyMs: span.end > span.start ? Math.round(span.end - span.start) : undefined,
        input: {
          messages: readHistory(content.input).messages,
          tools: toolsOf(content.tools),
          params: paramsOf(attributes),
        },
      },
    };
  };
}

function replyOf(output: unknown[], finish: string | undefined): Reply {
  const {
    text,
    reasoning = "",
    toolCalls,
  } = replyOfMessages(output.flatMap(readMessage).map((message) => ({ ...message, role: "assistant" })));
  return toReply({ texts: [text], thoughts: [reasoning], calls: toolCalls }, finish);
}

function usageOf(first: (...keys: string[]) => unknown): Usage | undefined {
  const usage = {
    input: first("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    output: first("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
    cached: first(
      "gen_ai.usage.cache_read.input_tokens",
      "gen_ai.usage.cache_read_input_tokens",
      "llm.token_count.prompt_details.cache_read",
    ),
    reasoning: first("gen_ai.usage.reasoning.output_tokens", "llm.token_count.completion_details.reasoning"),
  };
  const counts = Object.entries(usage).map(([name, count]) => [
    name,
    asNumber(typeof count === "string" ? Number(count) : count),
  ]);
  return nonEmpty(defined(Object.fromEntries(counts)));
}

function paramsOf(attributes: JsonObject): Params | undefined {
  const settings = asObject(structured(attributes["llm.invocation_parameters"]));
  const params = {
    temperature: asNumber(attributes["gen_ai.request.temperature"] ?? settings.temperature),
    maxOutputTokens: asNumber(
      attributes["gen_ai.request.max_tokens"] ?? settings.max_completion_tokens ?? settings.max_tokens,
    ),
  };
  return nonEmpty(defined(params));
}

export function readToolSpan({ traceId, start, attributes, error }: Span): ToolSpan | undefined {
  if (attributes["openinference.span.kind"] !== "TOOL" && attributes["gen_ai.operation.name"] !== "execute_tool")
    return undefined;
  const output =
    attributes["gen_ai.tool.call.result"] ??
    attributes["gcp.vertex.agent.tool_response"] ??
    attributes["output.value"] ??
    error;
  if (output === undefined) return undefined;
  const result = {
    callId: asString(attributes["gen_ai.tool.call.id"]),
    name: asString(attributes["gen_ai.tool.name"] ?? attributes["tool.name"]),
    text: asText(output),
    isError: error === undefined ? undefined : true,
  };
  return { traceId, start, result: defined(result) };
}
