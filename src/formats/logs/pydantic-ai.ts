/** Pydantic AI's message history, as `all_messages_json()` writes it, alone or as a field of a record. */
import * as z from "zod";
import type { Message, Reply } from "../../trace/message.ts";
import { emptyContent, readArguments, readContent, toMessages, toReply } from "../../wire/content.ts";
import { replyAsMessage } from "../../wire/decode.ts";
import { asText, defined, type JsonObject } from "../../wire/json.ts";
import { type Format, fits, type LogReader, type ReadContext } from "../format.ts";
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
    details: maybe.object({ reasoning_tokens: maybe.number, cached_tokens: maybe.number }),
  })
  .transform(({ details, ...its }) => {
    const input = its.input_tokens ?? its.request_tokens;
    const output = its.output_tokens ?? its.response_tokens;
    const cached = its.cache_read_tokens ?? details.cached_tokens;
    const counts = { input, output, cached, cacheWrite: its.cache_write_tokens, reasoning: details.reasoning_tokens };
    return input ? usageOf(counts) : undefined;
  });

const Entry = z.object({
  kind: z.enum(["request", "response"]),
  parts: z.array(z.unknown()),
  instructions: maybe.string,
  timestamp: maybe.time,
  model_name: maybe.string,
  provider_name: maybe.string,
  finish_reason: maybe.string,
  usage: Usage,
});
type Entry = z.infer<typeof Entry>;

const Telltale = z.object({ kind: z.enum(["request", "response"]), parts: z.tuple([Part], z.unknown()) });

const Picture = z.union([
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
  recognises: (sample) => sample.some((record) => fits(Telltale, record) || historyIn(record)),
  open,
};

function historyIn(record: JsonObject): unknown[] | undefined {
  return Object.values(record).find((value): value is unknown[] => Array.isArray(value) && fits(Telltale, value[0]));
}

function open(context: ReadContext): LogReader {
  let bare: ReturnType<typeof startHistory> | undefined;
  let bareList: number | undefined;
  return {
    add(raw, list) {
      const messages = historyIn(raw);
      if (messages) {
        const history = startHistory(context);
        context.parseEach(Entry, messages, "message").forEach(history.add);
        return history.close();
      }
      const entry = context.parse(Entry, raw);
      if (!entry) return;
      if (!bare || list !== bareList) {
        bare?.close();
        [bare, bareList] = [startHistory(context), list];
      }
      bare.add(entry);
    },
    finish: () => bare?.close(),
  };
}

function startHistory(context: ReadContext) {
  const conversation = rebuildRun(context, {
    fidelityNote: "Rebuilt from the messages, without the tool schemas or the wording around a retry.",
  });
  const history: Message[] = [];
  let instructions: string | undefined;

  function add({ kind, parts, ...entry }: Entry): void {
    if (kind === "response") {
      const reply = replyOf(context, parts, entry.finish_reason);
      const { timestamp, model_name: model, provider_name: provider, usage } = entry;
      conversation.reply({ timestamp, model, provider, usage, reply });
      history.push(replyAsMessage(reply));
      return;
    }
    // Only the latest instructions are sent, and they go first.
    if (entry.instructions !== undefined && entry.instructions !== instructions) {
      instructions = entry.instructions;
      conversation.rewind(0);
      conversation.tell([...said("system", instructions), ...history]);
    }
    const messages = context.parseEach(Part, parts, "part").flatMap(messagesOf);
    conversation.tell(messages);
    history.push(...messages);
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
  const blocks = maybe.items.parse(content).map((block) => Picture.safeParse(block).data ?? block);
  return toMessages("user", readContent(blocks));
}

function replyOf(context: ReadContext, parts: unknown[], finish: string | undefined): Reply {
  const content = emptyContent();
  for (const part of context.parseEach(Part, parts, "part")) {
    const { part_kind: kind, tool_call_id: id, tool_name: name = "" } = part;
    if (kind === "text") content.texts.push(asText(part.content));
    else if (kind === "thinking") content.thoughts.push(asText(part.content));
    else if (kind === "tool-call") content.calls.push(defined({ id, name, args: readArguments(part.args) }));
    else context.passOver(part);
  }
  return toReply(content, finish === "tool_call" ? "tool_calls" : finish);
}
