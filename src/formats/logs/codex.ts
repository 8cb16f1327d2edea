/** Codex CLI sessions: Responses API items, wrapped as `{timestamp, type, payload}` or, in early versions, bare. */
import * as z from "zod";
import type { Message } from "../../trace/message.ts";
import { DECODERS } from "../../wire/decode.ts";
import { asList, asObject, asString, asText, type JsonObject } from "../../wire/json.ts";
import { anyRecord, type Format, type LogReader, type ReadContext } from "../format.ts";
import { createConversation } from "../shared/conversation.ts";
import { replyOfMessages, said } from "../shared/messages.ts";
import { importRun } from "../shared/run.ts";
import { readTime } from "../shared/time.ts";

export const codex: Format = {
  name: "codex",
  title: "Codex",
  recognises: anyRecord(
    z.union([
      z.object({ type: z.enum(["session_meta", "response_item", "turn_context"]), payload: z.object({}) }),
      z.object({ record_type: z.literal("state") }),
      z.strictObject({
        id: z.string(),
        timestamp: z.string(),
        instructions: z.string().nullable(),
        git: z.unknown().optional(),
      }),
    ]),
  ),
  open,
};

function open(context: ReadContext): LogReader {
  const run = importRun(context, {
    fidelity: "reconstructed",
    fidelityNote: "The built-in tool schemas are absent, and reasoning is encrypted.",
  });
  const conversation = createConversation(run);
  let instructions: Message[] = [];
  /** What the user and the harness have said, which a compaction keeps. */
  let prompts: Message[] = [];
  let provider: string | undefined;
  let model: string | undefined;
  let isReplying = false;

  function addSession(session: JsonObject): void {
    provider ??= asString(session.model_provider);
    // A forked session has its parent's header too.
    if (conversation.length() > 0) return;
    instructions = said(
      "system",
      asObject(session.base_instructions).text ?? session.base_instructions ?? session.instructions,
    );
    conversation.tell(instructions);
  }

  function addItem(item: JsonObject, timestamp: unknown): void {
    const type = asText(item.type);
    const messages = DECODERS.responses.message(item);
    if (type === "reasoning" || type.endsWith("_call") || item.role === "assistant") {
      const reply = replyOfMessages(messages);
      if (isReplying) conversation.extend({ reply });
      else conversation.reply({ timestamp: readTime(timestamp), provider, model, reply });
      isReplying = true;
    } else if (type === "message" || type.endsWith("_output")) {
      conversation.tell(messages);
      if (type === "message") prompts.push(...messages);
      isReplying = false;
    }
  }

  function compact({ message, replacement_history }: JsonObject): void {
    const kept = replacement_history
      ? asList(replacement_history).flatMap(DECODERS.responses.message)
      : [...prompts, ...said("user", message)];
    conversation.rewind(instructions.length);
    conversation.tell(kept);
    prompts = kept.filter(({ role }) => role === "user" || role === "system");
    isReplying = false;
  }

  return {
    add(line) {
      const payload = asObject(line.payload ?? line);
      if (line.type === "session_meta" || "instructions" in line) addSession(payload);
      else if (line.type === "response_item" || !line.payload) addItem(payload, line.timestamp);
      else if (line.type === "turn_context") model = asString(payload.model) ?? model;
      else if (line.type === "compacted") compact(payload);
      // The other events repeat what the items say. This one repeats too, and the last word stands.
      else if (payload.type === "token_count")
        conversation.extend({ usage: DECODERS.responses.usage(asObject(payload.info).last_token_usage) });
    },
    finish() {
      conversation.close();
      run.close();
    },
  };
}
