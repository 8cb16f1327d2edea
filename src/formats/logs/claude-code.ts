/** Claude Code sessions: a line for each block of a message, linked into a tree by `uuid` and `parentUuid`. */
import * as z from "zod";
import type { Attempt } from "../../trace/events.ts";
import { DECODERS } from "../../wire/decode.ts";
import { nonEmpty } from "../../wire/json.ts";
import { anyRecord, type Format, type LogReader, type ReadContext } from "../format.ts";
import { type Conversation, createConversation } from "../shared/conversation.ts";
import { readError } from "../shared/errors.ts";
import * as maybe from "../shared/maybe.ts";
import { readMessage, textOf } from "../shared/messages.ts";
import { importRun } from "../shared/run.ts";

const Line = z.object({
  type: z.string(),
  subtype: maybe.string,
  uuid: maybe.string,
  parentUuid: maybe.string,
  logicalParentUuid: maybe.string,
  isSidechain: maybe.boolean,
  agentId: maybe.string,
  parent_tool_use_id: maybe.string,
  error: maybe.anything,
});

const Body = z.looseObject({ id: maybe.string, content: z.union([z.string(), z.array(z.unknown())]) });

const Said = z.object({
  message: Body,
  timestamp: maybe.time,
  requestId: maybe.string,
  isApiErrorMessage: maybe.boolean,
  isMeta: maybe.boolean,
  isCompactSummary: maybe.boolean,
});
type Said = z.infer<typeof Said>;

export const claudeCode: Format = {
  name: "claude-code",
  title: "Claude Code",
  recognises: anyRecord(
    z.union([
      z.object({ type: z.enum(["user", "assistant"]), message: Body }),
      z.object({ type: z.literal("summary"), leafUuid: z.string() }),
      z.object({ type: z.literal("file-history-snapshot") }),
    ]),
  ),
  open,
};

/** The main conversation, or a sub-agent's. */
type Thread = { conversation: Conversation; replyId?: string; failures: Attempt[]; compactions: number };

/** How far a thread had come after some line. */
type Place = { thread: Thread; length: number; compactions: number };

function open(context: ReadContext): LogReader {
  const run = importRun(context, {
    fidelity: "reconstructed",
    fidelityNote: "The system prompt, the tool schemas and injected reminders are absent.",
  });
  const startThread = (): Thread => ({ conversation: createConversation(run), failures: [], compactions: 0 });
  const main = startThread();
  const subAgents = new Map<string | undefined, Thread>();
  const places = new Map<string | undefined, Place>();

  function threadOf(line: z.infer<typeof Line>): Thread {
    if (!line.isSidechain && !line.parent_tool_use_id) return main;
    const parent = places.get(line.parentUuid ?? line.logicalParentUuid)?.thread;
    if (parent && parent !== main) return parent;
    const key = line.agentId ?? line.parent_tool_use_id ?? line.uuid;
    const thread = subAgents.get(key) ?? startThread();
    subAgents.set(key, thread);
    return thread;
  }

  return {
    add(record) {
      const line = context.parse(Line, record);
      // A resumed session copies the lines that it continues from.
      if (!line || places.has(line.uuid)) return;
      const thread = threadOf(line);
      if (line.type === "assistant" || line.type === "user") {
        const said = context.parse(Said, record);
        if (line.type === "assistant" && thread !== main) main.conversation.settle();
        if (said && line.type === "assistant") addReply(thread, said);
        else if (said) addInput(thread, said, places.get(line.parentUuid));
      } else if (line.subtype === "compact_boundary") compact(thread);
      else if (line.subtype === "api_error") addFailure(thread, line.error);
      else context.passOver(record);
      const { conversation, compactions } = thread;
      if (line.uuid) places.set(line.uuid, { thread, length: conversation.length(), compactions });
    },
    finish() {
      for (const { conversation } of [...subAgents.values(), main]) conversation.close();
      run.close();
    },
  };
}

function addReply(thread: Thread, { message, timestamp, requestId, isApiErrorMessage }: Said): void {
  if (message.model === "<synthetic>") {
    if (isApiErrorMessage) addFailure(thread, textOf(message.content));
    return;
  }
  const { modelVersion: model, ...answer } = DECODERS.anthropic.reply(message);
  const id = message.id ?? requestId;
  if (id !== undefined && id === thread.replyId && thread.conversation.extend(answer)) return;
  thread.replyId = id;
  const failures = nonEmpty(thread.failures.splice(0));
  const attempts = failures && [...failures, { provider: "anthropic" }].map((one) => ({ ...one, model: model ?? "" }));
  thread.conversation.reply({ timestamp, provider: "anthropic", model, ...answer, attempts });
}

/** A failed request is not a turn here; it counts as an attempt at the next one. */
function addFailure(thread: Thread, error: unknown): void {
  thread.failures.push({ provider: "anthropic", model: "", error: readError(error) });
}

function addInput(thread: Thread, line: Said, parent: Place | undefined): void {
  const messages = readMessage({ role: "user", ...line.message });
  const { conversation } = thread;
  const isPrompt = !line.isMeta && messages.every(({ role }) => role === "user");
  const isEarlier =
    parent?.thread === thread && parent.compactions === thread.compactions && parent.length < conversation.length();
  // Before `compact_boundary` existed, only the summary itself marked a compaction.
  if (line.isCompactSummary) compact(thread);
  // A prompt that hangs from an earlier line is the user going back to edit. Parallel results branch too, harmlessly.
  else if (isPrompt && isEarlier && !conversation.awaitsTools()) conversation.rewind(parent.length);
  conversation.tell(messages);
}

function compact(thread: Thread): void {
  thread.conversation.rewind(0);
  thread.compactions++;
}
