/** Pydantic AI's message history, as `all_messages_json()` writes it, alone or as a field of a record. */
import * as z from "zod";
import type { Message, Reply } from "../../trace/message.ts";
import {
  describeServerTool,
  emptyContent,
  readArguments,
  readContent,
  toMessages,
  toReply,
} from "../../wire/content.ts";
import { asText, defined, type JsonObject, parseJson } from "../../wire/json.ts";
import { type Format, fits, type LogReader, type ReadContext, specimensOf } from "../format.ts";
import { rebuildRun } from "../shared/conversation.ts";
import * as maybe from "../shared/maybe.ts";
import { said, usageOf } from "../shared/messages.ts";

const Part = z.object({
  part_kind: z.string(),
  content: maybe.anything,
  tool_name: maybe.string,
  tool_call_id: maybe.string,
  args: maybe.anything,
  outcome: maybe.string,
});
type Part = z.infer<typeof Part>;

// The second name of each pair is from before version 1.
const Usage = maybe
  .object({
    input_tokens: maybe.number,
    request_tokens: maybe.number,
    output_tokens: maybe.number,
    response_tokens: maybe.number,
    cache_read_tokens: maybe.number,
    cache_write_tokens: maybe.number,
    cache_write_1h_tokens: maybe.number,
    output_reasoning_tokens: maybe.number,
    cost: maybe.number,
    details: maybe.object({ reasoning_tokens: maybe.number, cached_tokens: maybe.number }),
  })
  .transform(({ details, ...its }) => {
    const input = its.input_tokens ?? its.request_tokens;
    const output = its.output_tokens ?? its.response_tokens;
    const cached = its.cache_read_tokens ?? details.cached_tokens;
    const { cache_write_tokens: cacheWrite, cache_write_1h_tokens: cacheWriteHour, cost: dollars } = its;
    const reasoning = its.output_reasoning_tokens || details.reasoning_tokens;
    // It writes zeros for what it does not know.
    return input ? usageOf({ input, output, cached, cacheWrite, cacheWriteHour, reasoning, dollars }) : undefined;
  });

const Entry = z.object({
  kind: z.enum(["request", "response"]),
  parts: z.array(z.unknown()),
  instructions: maybe.string,
  timestamp: maybe.time,
  model_name: maybe.string,
  provider_name: maybe.string,
  provider_response_id: maybe.string,
  request_timestamp: maybe.time,
  finish_reason: maybe.string,
  usage: Usage,
});

const Telltale = z.object({ kind: z.enum(["request", "response"]), parts: z.tuple([Part], z.unknown()) });

const Block = z.union([
  z.object({ kind: z.literal("text-content"), content: z.string() }).transform(({ content }) => content),
  z.object({ kind: z.literal("cache-point") }).transform(() => ""),
  z.object({ kind: z.literal("image-url"), url: z.string() }).transform(({ url }) => ({ type: "image", url })),
  z
    .object({ kind: z.literal("binary"), data: z.string(), media_type: z.string() })
    .transform(({ data, media_type }) =>
      media_type.startsWith("image/")
        ? { type: "image", media_type, data: Buffer.from(data, "base64url").toString("base64") }
        : `[${media_type}]`,
    ),
]);

export const pydanticAi: Format = {
  name: "pydantic-ai",
  title: "Pydantic AI",
  recognises: (sample) => specimensOf(sample).some((record) => fits(Telltale, record) || historyIn(record)),
  open,
};

/** `all_messages_json()` gives text, which a logger may have stored as it is. */
function historyIn(record: JsonObject): unknown[] | undefined {
  return Object.values(record)
    .map((value) => (typeof value === "string" && /^\[\s*\{\s*"parts"/.test(value) ? parseJson(value) : value))
    .find((value): value is unknown[] => Array.isArray(value) && value.slice(0, 2).some((one) => fits(Telltale, one)));
}

function open(context: ReadContext): LogReader {
  let bare: ReturnType<typeof startHistory> | undefined;
  let bareList: number | undefined;
  return {
    add(raw, list) {
      const messages = historyIn(raw);
      if (messages) {
        const history = startHistory(context);
        for (const [at, message] of messages.entries()) history.add(message, `message ${at + 1}`);
        return history.close();
      }
      if (!bare || list !== bareList) {
        bare?.close();
        [bare, bareList] = [startHistory(context), list];
      }
      bare.add(raw);
    },
    finish: () => bare?.close(),
  };
}

const NOTE = "Rebuilt from the messages, without the tool schemas or the wording around a retry.";

function startHistory(context: ReadContext) {
  const conversation = rebuildRun(context, { fidelityNote: NOTE }, { remembers: true });

  function add(raw: unknown, where?: string): void {
    const entry = context.parse(Entry, raw, where);
    if (!entry) return;
    const parts = context.parseEach(Part, entry.parts, where ? `${where}, part` : "part");
    if (entry.kind === "request") {
      if (entry.instructions) conversation.instruct(entry.instructions);
      conversation.tell(parts.flatMap(messagesOf));
      return;
    }
    conversation.reply({
      timestamp: entry.request_timestamp ?? entry.timestamp,
      model: entry.model_name,
      provider: entry.provider_name,
      responseId: entry.provider_response_id,
      usage: entry.usage,
      reply: replyOf(parts, entry.finish_reason, () => context.miss("call", where)),
    });
  }
  return { add, close: conversation.close };
}

function messagesOf({ part_kind: kind, content, tool_name, tool_call_id, outcome = "success" }: Part): Message[] {
  if (tool_name) {
    const isError = kind === "retry-prompt" || outcome !== "success" || undefined;
    return [defined({ role: "tool", text: asText(content), callId: tool_call_id, toolName: tool_name, isError })];
  }
  if (kind === "system-prompt") return said("system", content);
  if (kind !== "user-prompt") return said("user", asText(content));
  const blocks = maybe.items.parse(content).map((block) => Block.safeParse(block).data ?? block);
  return toMessages("user", readContent(blocks));
}

function replyOf(parts: Part[], finish: string | undefined, miss: () => void): Reply {
  const content = emptyContent();
  for (const part of parts) {
    const { part_kind: kind, tool_call_id: id, tool_name: name } = part;
    if (kind === "text") content.texts.push(asText(part.content));
    else if (kind === "tool-call")
      content.calls.push(defined({ id, name: name ?? "", args: readArguments(part.args) }));
    else if (kind.startsWith("builtin-"))
      content.thoughts.push(describeServerTool({ type: kind, name, args: part.args, content: part.content }));
    else if (name) miss();
    else if (typeof part.content === "string") content.thoughts.push(part.content);
  }
  return toReply(content, finish === "tool_call" ? "tool_calls" : finish);
}
