/** pi's sessions, which are trees of entries, and the events that `pi --mode json` prints. */
import * as z from "zod";
import type { Message } from "../../trace/message.ts";
import { readArguments, readContent, readResult, toMessages, toReply } from "../../wire/content.ts";
import { replyAsMessage } from "../../wire/decode.ts";
import { defined, type JsonObject, sumOf } from "../../wire/json.ts";
import { anyRecord, type Format, fits, type LogReader, type ReadContext } from "../format.ts";
import { type Call, rebuildRun } from "../shared/conversation.ts";
import { readError } from "../shared/errors.ts";
import * as maybe from "../shared/maybe.ts";
import { said, usageOf } from "../shared/messages.ts";
import { elapsed } from "../shared/time.ts";

const Header = z.object({ type: z.literal("session"), id: z.string(), cwd: z.string() });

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
});
type Entry = z.infer<typeof Entry>;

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
  usage: maybe.object({
    input: maybe.number,
    output: maybe.number,
    cacheRead: maybe.number,
    cacheWrite: maybe.number,
    cost: maybe.object({ total: maybe.number }),
  }),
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

export const pi: Format = {
  name: "pi",
  title: "pi",
  recognises: (sample) =>
    anyRecord(Header)(sample) &&
    anyRecord(z.object({ type: z.enum(["message", "message_end"]), message: z.object({ role: z.string() }) }))(sample),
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

/** An entry, with what it adds to the model's input. A compaction drops what came before `keptFrom`. */
type Node = { parent?: Node; messages: Message[]; compaction?: { keptFrom?: Node } };

function startSession(context: ReadContext) {
  const conversation = rebuildRun(context, {
    fidelityNote: "Rebuilt from the session, which holds neither the system prompt nor the tool schemas.",
  });
  const nodes: Node[] = [];
  const byId = new Map<string | undefined, Node>();

  function restate(node: Node | undefined): void {
    conversation.rewind(0);
    conversation.tell(inputAt(node));
  }

  function addMessage({ message, timestamp }: Entry): Message[] {
    const its = context.parse(Said, message);
    if (its?.role !== "assistant") return tell(its ? messagesOf(its) : []);
    const call = callOf(its, timestamp);
    conversation.reply(call);
    if (call.reply && !call.error) return [replyAsMessage(call.reply)];
    // A reply that was broken off is not sent again.
    if (call.reply) conversation.rewind(conversation.length() - 1);
    return [];
  }

  function tell(messages: Message[]): Message[] {
    conversation.tell(messages);
    return messages;
  }

  function add(raw: JsonObject): void {
    const entry = context.parse(Entry, raw);
    if (!entry || RESTATED.test(entry.type)) return;
    // The parent of an entry after a damaged line is missing, and is taken to be the latest.
    const node: Node = {
      parent: entry.parentId === null ? undefined : (byId.get(entry.parentId) ?? nodes.at(-1)),
      messages: [],
    };
    if (node.parent !== nodes.at(-1)) restate(node.parent);
    nodes.push(node);
    if (entry.id) byId.set(entry.id, node);

    if (entry.type === "message" || entry.type === "message_end") node.messages = addMessage(entry);
    else if (entry.type === "custom_message") node.messages = tell(said("user", entry.content));
    else if (entry.type === "branch_summary") node.messages = tell(said("user", entry.summary));
    else if (entry.type === "compaction") {
      node.messages = said("user", entry.summary);
      node.compaction = { keptFrom: byId.get(entry.firstKeptEntryId) ?? nodes[entry.firstKeptEntryIndex ?? -1] };
      restate(node);
    } else if (entry.type !== "custom") context.passOver(raw);
  }
  return { add, close: conversation.close };
}

/** The latest summary on the way from the root, then what it kept, then all that came after. */
function inputAt(leaf: Node | undefined): Message[] {
  const path: Node[] = [];
  let summary: Node | undefined;
  for (let node = leaf; node; node = node.parent) {
    if (node.compaction) summary ??= node;
    else path.push(node);
    if (summary && (summary.compaction?.keptFrom ?? node) === node) break;
  }
  return [...(summary?.messages ?? []), ...path.reverse().flatMap(({ messages }) => messages)];
}

function messagesOf({ role, content, toolCallId, toolName, isError, ...shell }: Said): Message[] {
  if (role === "toolResult") return [readResult({ call_id: toolCallId, name: toolName, is_error: isError }, content)];
  if (role !== "bashExecution") return toMessages(role === "system" ? role : "user", readContent(content));
  return shell.excludeFromContext ? [] : said("user", `Ran \`${shell.command}\`\n${shell.output}`);
}

function callOf(
  { content, usage, stopReason, errorMessage, timestamp, provider, model }: Said,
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
  const input = sumOf(usage.input, usage.cacheRead, usage.cacheWrite);
  const { output, cacheRead: cached, cacheWrite } = usage;
  return {
    timestamp: timestamp ?? endedAt,
    latencyMs: elapsed(timestamp, endedAt),
    provider,
    model,
    reply: error && content.length === 0 ? undefined : reply,
    error,
    // pi writes zeros for what it does not know.
    usage: input ? usageOf({ input, output, cached, cacheWrite, dollars: usage.cost.total || undefined }) : undefined,
  };
}
