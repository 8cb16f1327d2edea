/** Codex CLI sessions: Responses API items, wrapped as `{timestamp, type, payload}` or, in early versions, bare. */
import * as z from "zod";
import type { Message } from "../../../trace/message.ts";
import { readTools } from "../../../wire/content.ts";
import { DECODERS } from "../../../wire/decode.ts";
import type { JsonObject } from "../../../wire/json.ts";
import { joinAssistantItems } from "../../../wire/responses.ts";
import { anyRecord, type Format, type LogReader, type ReadContext } from "../../format.ts";
import { rebuildRun } from "../../shared/conversation.ts";
import * as maybe from "../../shared/maybe.ts";
import { replyOfMessages, said } from "../../shared/messages.ts";
import { isUsersOwn } from "../../shared/run.ts";
import { createCounter } from "./counts.ts";
import { ExecStart, readExecEvents } from "./exec.ts";

const Line = z.object({ type: maybe.string, timestamp: maybe.time, payload: maybe.of(z.looseObject({})) });

const Session = z.object({
  id: maybe.string,
  history_base: maybe.object({ thread_id: maybe.string }),
  model_provider: maybe.string,
  base_instructions: maybe.anything,
  instructions: maybe.anything,
});

const Compaction = z.object({ message: maybe.text, replacement_history: maybe.of(z.array(z.unknown())) });

const Said = z.object({ role: z.enum(["system", "developer", "user", "assistant"]) });

export const codex: Format = {
  name: "codex",
  title: "Codex",
  recognises: anyRecord(
    z.union([
      z.object({ type: z.enum(["session_meta", "response_item", "turn_context"]), payload: z.object({}) }),
      ExecStart,
      z.object({ record_type: z.literal("state") }),
      z.strictObject({
        id: z.string(),
        timestamp: z.string(),
        instructions: z.string().nullable(),
        git: maybe.anything,
      }),
    ]),
  ),
  open: (context) => (anyRecord(ExecStart)(context.sample) ? readExecEvents(context) : open(context)),
};

function open(context: ReadContext): LogReader {
  const conversation = rebuildRun(context, {
    fidelityNote: "Reasoning is encrypted, and the built-in tools' schemas are absent.",
  });
  const counter = createCounter(conversation);
  let instructions: Message[] = [];
  /** Where in the history each of the user's own messages stands. */
  let asked: number[] = [];
  /** What the user and the harness have said, which a compaction keeps. */
  let prompts: Message[] = [];
  /** The session that a line of forks began with. Its header is the last. */
  let root: string | undefined;
  let provider: string | undefined;
  let model: string | undefined;
  let isReplying = false;

  function addSession(session: z.infer<typeof Session>): void {
    provider ??= session.model_provider;
    root = session.id;
    const base = session.history_base.thread_id;
    if (base) context.warn(`The inputs lack the start of the history, which is in the file of session ${base}.`);
    // A forked session has its parent's header too.
    if (conversation.length() > 0) return;
    instructions = said("system", session.base_instructions ?? session.instructions);
    conversation.tell(instructions);
  }

  /** Newer versions have them both in the header and as a message. */
  const isNotInstructions = ({ role, text }: Message) => role !== "system" || text !== instructions[0]?.text;

  function tell(messages: Message[]): void {
    for (const message of messages) {
      if (isUsersOwn(message)) asked.push(conversation.length());
      if (message.role === "user" || message.role === "system") prompts.push(message);
      conversation.tell([message]);
    }
    isReplying = false;
  }

  function addItem(item: JsonObject, timestamp?: string): void {
    const type = maybe.text.parse(item.type);
    if (type === "message" && !context.parse(Said, item)) return;
    const messages = DECODERS.responses.message(item).filter(isNotInstructions);
    if (type === "reasoning" || type.endsWith("_call") || item.role === "assistant") {
      const reply = replyOfMessages(messages);
      if (isReplying) conversation.extend({ reply });
      else conversation.reply({ ...counter.open(), timestamp, provider, model, reply });
      isReplying = true;
    } else if (type === "message" || type.endsWith("_output")) {
      tell(messages);
    } else if (type === "agent_message") tell(said("user", item.content));
    else if (type === "additional_tools") conversation.offer(readTools(item.tools));
    else context.passOver(item);
  }

  function compact({ message, replacement_history }: z.infer<typeof Compaction>): void {
    const kept = replacement_history?.flatMap(DECODERS.responses.message).filter(isNotInstructions) ?? [
      ...prompts,
      ...said("user", message),
    ];
    conversation.rewind(instructions.length);
    [prompts, asked] = [[], []];
    tell(joinAssistantItems(kept));
  }

  /** The user takes back their latest messages, and all that followed. */
  function rollBack(count: number): void {
    const [length] = count > 0 ? asked.splice(-count) : [];
    if (length !== undefined) conversation.rewind(length);
    isReplying = false;
  }

  return {
    add(record) {
      const { type, timestamp, payload = record } = Line.parse(record);
      if (type === "session_meta" || "instructions" in record) addSession(Session.parse(payload));
      else if (type === "response_item" || payload === record) addItem(payload, timestamp);
      else if (type === "turn_context") model = maybe.string.parse(payload.model) ?? model;
      else if (type === "compacted") compact(Compaction.parse(payload));
      else if (type === "token_usage_record") {
        counter.addRecord(payload);
        isReplying = false;
      } else if (type !== "event_msg") context.passOver(payload);
      // The other events repeat what the items say.
      else if (payload.type === "token_count") counter.addEvent(payload, model, root);
      else if (payload.type === "thread_rolled_back") rollBack(maybe.number.parse(payload.num_turns) ?? 0);
    },
    finish: () => conversation.close(),
  };
}
