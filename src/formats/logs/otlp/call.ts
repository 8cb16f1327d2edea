/** One span as a model call, if it is one. */
import * as z from "zod";
import type { TurnDraft } from "../../../trace/draft.ts";
import type { Reply } from "../../../trace/message.ts";
import { readTools, toReply } from "../../../wire/content.ts";
import { asText, defined, nonEmpty } from "../../../wire/json.ts";
import { readError } from "../../shared/errors.ts";
import * as maybe from "../../shared/maybe.ts";
import { readMessage, replyOfMessages, usageOf } from "../../shared/messages.ts";
import { type Notes, readNotes } from "../../shared/notes.ts";
import { createHistoryReader, rememberLast } from "../../shared/resent.ts";
import { readTime } from "../../shared/time.ts";
import { contentOf } from "./content.ts";
import { byNames } from "./names.ts";
import type { Span } from "./spans.ts";

export type CallSpan = Pick<Span, "traceId" | "spanId" | "parentId" | "start" | "end"> & {
  draft: Omit<TurnDraft, "type">;
  conversation?: string;
  /** From our own export: the turn's number, and its notes. */
  ours?: { turn: number; notes: Notes };
};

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

const OTHER_WORK = /chain|agent|tool|workflow|task|embed|retriev|rerank|guardrail|evaluat|prompt|invo|step/i;

/** A span of a kind that we do not know, which has a model's reply all the same. */
export function isStrangeCall({ attributes }: Span): boolean {
  const kind = asText(attributes["openinference.span.kind"] ?? attributes["gen_ai.operation.name"]);
  return !OTHER_WORK.test(kind) && Object.keys(attributes).some((key) => REPLY_KEY.test(key));
}

const REPLY_KEY = /^(?:llm\.output_messages|gen_ai\.(?:output\.messages|completion))/;

const countsOf = byNames({
  input: [maybe.number, "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"],
  output: [maybe.number, "gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"],
  cached: [
    maybe.number,
    "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.cache_read_input_tokens",
    "llm.token_count.prompt_details.cache_read",
    "ai.usage.cachedInputTokens",
  ],
  cacheWrite: [
    maybe.number,
    "gen_ai.usage.cache_creation.input_tokens",
    "gen_ai.usage.cache_write.input_tokens",
    "gen_ai.usage.cache_creation_input_tokens",
    "llm.token_count.prompt_details.cache_write",
  ],
  dollars: [maybe.number, "llm.cost.total", "gen_ai.usage.cost", "operation.cost"],
  reasoning: [maybe.number, "gen_ai.usage.reasoning.output_tokens", "llm.token_count.completion_details.reasoning"],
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
  responseId: [maybe.string, "gen_ai.response.id", "ai.response.id"],
  finishes: [maybe.json(maybe.list(z.string())), "gen_ai.response.finish_reasons", "llm.finish_reason"],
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
        responseId: facts.responseId,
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
