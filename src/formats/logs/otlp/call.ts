/** One span as a model call or a tool's run, if it is either. */
import * as z from "zod";
import type { TurnDraft } from "../../../trace/draft.ts";
import type { ToolResult } from "../../../trace/events.ts";
import type { Reply } from "../../../trace/message.ts";
import { readTools, toReply } from "../../../wire/content.ts";
import { asText, defined, type JsonObject, nonEmpty } from "../../../wire/json.ts";
import { readError } from "../../shared/errors.ts";
import * as maybe from "../../shared/maybe.ts";
import { readMessage, replyOfMessages, usageOf } from "../../shared/messages.ts";
import { type Notes, readNotes } from "../../shared/notes.ts";
import { createHistoryReader, rememberLast } from "../../shared/resent.ts";
import { readTime } from "../../shared/time.ts";
import { contentOf } from "./content.ts";
import type { Span } from "./spans.ts";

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

/** Reads each field from the first of its attributes that a span has. Conventions and their versions differ in names. */
function byNames<Shape extends Record<string, [z.ZodType, ...string[]]>>(shape: Shape) {
  type Facts = { [Field in keyof Shape]: z.output<Shape[Field][0]> };
  return (attributes: JsonObject) =>
    Object.fromEntries(
      Object.entries(shape).map(([field, [schema, ...names]]) => {
        const found = names.find((name) => attributes[name] !== undefined);
        return [field, schema.parse(found && attributes[found])];
      }),
    ) as Facts;
}

const Count = maybe.of(z.union([z.number(), z.string().min(1).transform(Number).pipe(z.number())]));

const countsOf = byNames({
  input: [Count, "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"],
  output: [Count, "gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"],
  cached: [
    Count,
    "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.cache_read_input_tokens",
    "llm.token_count.prompt_details.cache_read",
  ],
  reasoning: [Count, "gen_ai.usage.reasoning.output_tokens", "llm.token_count.completion_details.reasoning"],
});

const Settings = maybe.object({
  temperature: maybe.number,
  max_completion_tokens: maybe.number,
  max_tokens: maybe.number,
});

const factsOf = byNames({
  conversation: [maybe.string, "gen_ai.conversation.id", "session.id"],
  provider: [maybe.string, "gen_ai.provider.name", "llm.provider", "gen_ai.system", "llm.system"],
  model: [maybe.string, "gen_ai.request.model", "llm.model_name", "gen_ai.response.model"],
  modelVersion: [maybe.string, "gen_ai.response.model"],
  finishes: [maybe.json(maybe.list(z.string())), "gen_ai.response.finish_reasons"],
  failure: [maybe.string, "exception.message", "error.type"],
  temperature: [maybe.number, "gen_ai.request.temperature"],
  maxTokens: [maybe.number, "gen_ai.request.max_tokens"],
  settings: [maybe.json(Settings), "llm.invocation_parameters"],
  notes: [maybe.json(maybe.via(readNotes)), "turnscope.notes"],
  turn: [maybe.number, "turnscope.turn"],
});

export function createCallReader(): (span: Span) => CallSpan {
  const readHistory = createHistoryReader();
  const toolsOf = rememberLast(readTools);

  return ({ attributes: own, events, error, ...span }) => {
    // The conventions allow the content on an event of the span, too.
    const attributes = Object.fromEntries([...events.map((event) => event.attributes), own].flatMap(Object.entries));
    const { conversation, provider, model, modelVersion, notes, settings, ...facts } = factsOf(attributes);
    const { input, output, tools } = contentOf(attributes, events);
    const params = defined({
      temperature: facts.temperature ?? settings.temperature,
      maxOutputTokens: facts.maxTokens ?? settings.max_completion_tokens ?? settings.max_tokens,
    });
    return {
      ...span,
      conversation,
      ours: notes && { turn: facts.turn ?? 0, notes },
      draft: {
        timestamp: readTime(span.start),
        provider,
        model,
        modelVersion,
        reply: output[0] && replyOf(output, facts.finishes[0] ?? asText(output[0].finish_reason)),
        error: error === undefined ? undefined : readError(error || facts.failure || "The span failed."),
        usage: usageOf(countsOf(attributes)),
        latencyMs: span.end > span.start ? Math.round(span.end - span.start) : undefined,
        input: { messages: readHistory(input).messages, tools: toolsOf(tools), params: nonEmpty(params) },
      },
    };
  };
}

function replyOf(output: unknown[], finish: string): Reply {
  const said = replyOfMessages(output.flatMap(readMessage).map((message) => ({ ...message, role: "assistant" })));
  return toReply({ texts: [said.text], thoughts: [said.reasoning ?? ""], calls: said.toolCalls }, finish || undefined);
}

const toolFactsOf = byNames({
  callId: [maybe.string, "gen_ai.tool.call.id"],
  name: [maybe.string, "gen_ai.tool.name", "tool.name"],
  output: [maybe.anything, "gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "output.value"],
});

export function readToolSpan({ traceId, start, attributes, error }: Span): ToolSpan | undefined {
  if (attributes["openinference.span.kind"] !== "TOOL" && attributes["gen_ai.operation.name"] !== "execute_tool")
    return undefined;
  const { callId, name, output = error } = toolFactsOf(attributes);
  if (output === undefined) return undefined;
  const isError = error === undefined ? undefined : true;
  return { traceId, start, result: defined({ callId, name, text: asText(output), isError }) };
}
