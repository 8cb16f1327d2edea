/** pi's sessions, which are trees of entries, and the events that `pi --mode json` prints. */
import * as z from "zod";
import type { Message } from "../../../trace/message.ts";
import { readArguments, readContent, readResult, readTools, toMessages, toReply } from "../../../wire/content.ts";
import { replyAsMessage } from "../../../wire/decode.ts";
import { defined, type JsonObject, sumOf } from "../../../wire/json.ts";
import { anyRecord, type Format, fits, type LogReader, type ReadContext } from "../../format.ts";
import { type Call, rebuildRun } from "../../shared/conversation.ts";
import { readError } from "../../shared/errors.ts";
import * as maybe from "../../shared/maybe.ts";
import { said, textOf, usageOf } from "../../shared/messages.ts";
import { elapsed } from "../../shared/time.ts";
import { historyAt, type Node, setupAt } from "./tree.ts";

const Header = z.object({ type: z.literal("session"), id: z.string(), cwd: z.string() });

const Counts = maybe
  .object({
    input: maybe.number,
    output: maybe.number,
    cacheRead: maybe.number,
    cacheWrite: maybe.number,
    cacheWrite1h: maybe.number,
    reasoning: maybe.number,
    cost: maybe.object({ total: maybe.number }),
  })
  .transform(({ output, cacheRead: cached, cacheWrite, cacheWrite1h: cacheWriteHour, reasoning, cost, ...its }) => {
    const input = sumOf(its.input, cached, cacheWrite);
    // pi writes zeros for what it does not know.
    const dollars = cost.total || undefined;
    return input ? usageOf({ input, output, cached, cacheWrite, cacheWriteHour, reasoning, dollars }) : undefined;
  });

const Entry = z.object({
  type: z.string(),
  id: maybe.string,
  /** Null for a root, and absent in the first version, which is a plain list. */
  parentId: maybe.of(z.string().nullable()),
  timestamp: maybe.time,
  message: maybe.anything,
  content: maybe.anything,
  summary: maybe.string,
  firstKeptEntryId: maybe.string,
  firstKeptEntryIndex: maybe.number,
  targetId: maybe.string,
  replacement: maybe.anything,
  model: maybe.string,
  usage: Counts,
});

const ToolCall = z.object({
  type: z.literal("toolCall"),
  id: maybe.string,
  name: maybe.text,
  arguments: maybe.anything,
});

const Said = z.object({
  role: z.enum(["system", "user", "developer", "assistant", "toolResult", "bashExecution", "custom", "hookMessage"]),
  content: maybe.items,
  timestamp: maybe.time,
  provider: maybe.string,
  model: maybe.string,
  stopReason: maybe.string,
  errorMessage: maybe.string,
  responseId: maybe.string,
  usage: Counts,
  sections: maybe.record,
  toolsAdded: maybe.via(readTools),
  toolsRemoved: maybe.list(z.object({ name: z.string() }).transform(({ name }) => name)),
  toolCallId: maybe.string,
  toolName: maybe.string,
  isError: maybe.boolean,
  command: maybe.text,
  output: maybe.text,
  excludeFromContext: maybe.boolean,
});
type Said = z.infer<typeof Said>;

// These events say again what `message_end` says.
const RESTATED = /^(?:message_(?:start|update)|turn_end|agent_end|tool_execution_\w+)$/;

const Spoken = z.object({ type: z.enum(["message", "message_end"]), message: z.object({ role: z.string() }) });
/** Only pi has this role, so it tells a session that has lost its first line. */
const Answered = z.object({ type: z.literal("message"), message: z.object({ role: z.literal("toolResult") }) });

export const pi: Format = {
  name: "pi",
  title: "pi",
  recognises: (sample) => (anyRecord(Header)(sample) && anyRecord(Spoken)(sample)) || anyRecord(Answered)(sample),
  open(context): LogReader {
    let session: ReturnType<typeof startSession> | undefined;
    return {
      add(raw) {
        if (fits(Header, raw)) {
          session?.close();
          session = undefined;
        }
        session ??= startSession(context);
        session.add(raw);
      },
      finish: () => session?.close(),
    };
  },
};

const NOTE = "Rebuilt from the session, which holds the system prompt and the tool schemas only in newer versions.";

function startSession(context: ReadContext) {
  const conversation = rebuildRun(context, { fidelityNote: NOTE }, { remembers: true });
  const nodes: Node[] = [];
  const byId = new Map<string | undefined, Node>();

  function setUp(node: Node | undefined): void {
    const setup = setupAt(node);
    if (!setup) return;
    conversation.instruct(setup.system);
    conversation.offer(setup.tools);
  }

  function restate(node: Node | undefined): void {
    conversation.rewind(0);
    conversation.tell(historyAt(node));
    setUp(node);
  }

  function tell(node: Node, messages: Message[]): void {
    node.messages = messages;
    conversation.tell(messages);
  }

  function addMessage(node: Node, its: Said, endedAt: string | undefined): void {
    if (its.role === "system") {
      const { content, sections, toolsAdded: added = [], toolsRemoved: removed } = its;
      node.setup = { text: textOf(content), sections, added, removed };
      setUp(node);
    } else if (its.role === "assistant") {
      const call = callOf(its, endedAt);
      context.reconcile(its.content, () => (call.reply ? [replyAsMessage(call.reply)] : []));
      // A reply that was broken off is not sent again.
      conversation.reply(call, { inText: false, isDropped: call.error !== undefined });
      if (call.reply && !call.error) node.messages = [replyAsMessage(call.reply)];
    } else tell(node, messagesOf(its));
  }

  function add(raw: JsonObject): void {
    const entry = context.parse(Entry, raw);
    if (!entry || RESTATED.test(entry.type)) return;
    const { type, timestamp, model, usage } = entry;
    // The parent of an entry after a damaged line is missing, and is taken to be the latest.
    const parent = entry.parentId === null ? undefined : (byId.get(entry.parentId) ?? nodes.at(-1));
    const node: Node = { parent, messages: [] };
    if (usage) conversation.extend({ alsoBilled: [defined({ timestamp, model, usage })] });
    if (parent !== nodes.at(-1)) restate(parent);
    nodes.push(node);
    if (entry.id) byId.set(entry.id, node);

    if (type === "message" || type === "message_end") {
      const its = context.parse(Said, entry.message);
      if (its) addMessage(node, its, timestamp);
    } else if (type === "custom_message" || type === "branch_summary") {
      tell(node, said("user", entry.content ?? entry.summary));
    } else if (type === "compaction") {
      node.messages = said("user", entry.summary);
      node.compaction = { keptFrom: byId.get(entry.firstKeptEntryId) ?? nodes[entry.firstKeptEntryIndex ?? -1] };
      restate(node);
    } else if (type === "context_edit") {
      const { content = entry.replacement } = maybe.record.parse(entry.replacement);
      node.edit = { target: byId.get(entry.targetId), text: content ? textOf(content) : undefined };
      restate(node);
    } else if (type !== "custom") context.passOver(raw);
  }
  return { add, close: conversation.close };
}

function messagesOf({ role, content, toolCallId, toolName, isError, ...shell }: Said): Message[] {
  if (role === "toolResult") return [readResult({ call_id: toolCallId, name: toolName, is_error: isError }, content)];
  if (role !== "bashExecution") return toMessages("user", readContent(content));
  return shell.excludeFromContext ? [] : said("user", `Ran \`${shell.command}\`\n${shell.output}`);
}

function callOf(
  { content, usage, stopReason, errorMessage, timestamp, provider, model, responseId }: Said,
  endedAt?: string,
): Call {
  const calls = maybe
    .list(ToolCall)
    .parse(content)
    .map(({ id, name, arguments: args }) => defined({ id, name, args: readArguments(args) }));
  const { texts, thoughts } = readContent(content.filter((block) => !fits(ToolCall, block)));
  const reply = toReply({ texts, thoughts, calls }, stopReason === "toolUse" ? "tool_use" : stopReason);
  const failure = stopReason === "error" ? readError(errorMessage ?? "The call failed.") : undefined;
  const error = stopReason === "aborted" ? { kind: "cancelled", message: errorMessage ?? "Aborted." } : failure;
  return {
    timestamp: timestamp ?? endedAt,
    latencyMs: elapsed(timestamp, endedAt),
    provider,
    model,
    reply: error && content.length === 0 ? undefined : reply,
    error,
    usage,
    responseId,
  };
}
