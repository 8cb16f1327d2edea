/** mini-swe-agent: chat messages, with a `bash` tool or with one fenced command in each reply. */
import * as z from "zod";
import type { Reply, Tool, ToolCall } from "../../trace/message.ts";
import { decodeReply } from "../../wire/decode.ts";
import { type JsonObject, nonEmpty } from "../../wire/json.ts";
import { anyRecord, type Format, type ReadContext } from "../format.ts";
import { type Call, rebuildRun } from "../shared/conversation.ts";
import { exitNamed } from "../shared/exits.ts";
import * as maybe from "../shared/maybe.ts";
import { readMessage, replyOfMessages, textOf, usageOf } from "../shared/messages.ts";
import type { Ending } from "../shared/run.ts";
import { readTime } from "../shared/time.ts";

/** With the Responses API, a whole response stands in for the assistant's message, and results have no role. */
const Entry = z.looseObject({
  role: z.enum(["system", "developer", "user", "assistant", "tool", "exit"]).optional(),
  timestamp: maybe.time,
  extra: maybe.object({
    response: maybe.record,
    timestamp: maybe.time,
    cost: maybe.number,
    interrupt_type: maybe.string,
    model_response: maybe.text,
  }),
});
type Entry = z.infer<typeof Entry>;

const Labels = z.object({
  instance_id: maybe.id,
  info: maybe.object({
    exit_status: maybe.string,
    model_stats: maybe.object({ api_calls: maybe.number, instance_cost: maybe.number }),
    config: maybe.object({ model: maybe.object({ model_name: maybe.string }) }),
  }),
});

const BASH: Tool = {
  name: "bash",
  parameters: { type: "object", properties: { command: { type: "string" } }, required: ["command"] },
};

export const miniSweAgent: Format = {
  name: "mini-swe-agent",
  title: "mini-swe-agent",
  recognises: anyRecord(
    z.union([
      z.object({ trajectory_format: z.string().startsWith("mini-swe-agent") }),
      z.object({ messages: z.array(z.unknown()), info: z.object({ model_stats: z.object({}) }) }),
      z.object({ role: z.literal("user"), content: maybe.via(textOf).pipe(z.string().startsWith("<returncode>")) }),
    ]),
  ),
  open(context) {
    const bare: Entry[] = [];
    return {
      add(record) {
        const { messages } = record;
        if (Array.isArray(messages))
          return readTrajectory(context, context.parseEach(Entry, messages, "message"), record);
        const entry = record.role ? context.parse(Entry, record) : context.skip("it is not a trajectory or a message");
        if (entry) bare.push(entry);
      },
      finish: () => readTrajectory(context, bare),
    };
  },
};

function readTrajectory(context: ReadContext, entries: Entry[], record: JsonObject = {}): void {
  const { info, instance_id: taskId } = Labels.parse(record);
  const model = info.config.model.model_name;
  const fidelityNote = "The messages are exact; the tool schema is not stored.";
  const conversation = rebuildRun(context, { model, taskId, fidelityNote }, { verbatim: true });
  if (entries.some((entry) => maybe.items.parse(entry.tool_calls ?? entry.output).length > 0))
    conversation.offer([BASH]);

  let turns = 0;
  for (const entry of entries.filter(({ role }) => role !== "exit")) {
    const isOwn = entry.role === "assistant" || entry.object === "response";
    // A reply that the harness rejects is kept only beside its complaint.
    const isDropped =
      !isOwn && (entry.extra.interrupt_type === "FormatError" || nonEmpty(entry.extra.response) !== undefined);
    if (isOwn || isDropped) {
      const { reply, ...call } = callOf(entry);
      const inText = isDropped || reply.toolCalls.length === 0;
      if (inText && !isDropped) reply.toolCalls = commandIn(reply.text);
      conversation.reply({ ...call, model, reply }, { inText, isDropped });
      turns++;
    }
    if (isOwn) continue;
    const messages = readMessage(entry);
    if (messages.length === 0) context.passOver(entry);
    conversation.tell(messages);
  }
  conversation.close(endingOf(info, context));

  const { api_calls = 0 } = info.model_stats;
  // The call that ends a run with an exception is counted, and has no message.
  if (api_calls > turns + 1) context.note(`The log counts ${api_calls} model calls and holds ${turns}`);
}

function callOf({ extra, ...entry }: Entry): Call & { reply: Reply } {
  const { reply: made, ...answer } = decodeReply(entry.object === "response" ? entry : extra.response);
  const reply =
    entry.role === "assistant"
      ? { ...made, ...replyOfMessages(readMessage(entry)) }
      : (made ?? { text: extra.model_response, toolCalls: [] });
  const usage = usageOf({ ...answer.usage, dollars: extra.cost || answer.usage?.dollars });
  return { ...answer, timestamp: extra.timestamp ?? entry.timestamp ?? readTime(extra.response.created), usage, reply };
}

const COMMAND = /```(?:bash|sh|mswea_bash_command)[ \t]*\r?\n(.*?)\n```|<(mswea_bash_command|bash_code)>(.*?)<\/\2>/gs;

/** The harness runs a reply's command only if there is exactly one. */
function commandIn(text: string): ToolCall[] {
  const [only, another] = text.matchAll(COMMAND);
  return only && !another ? [{ name: "bash", args: { command: (only[1] ?? only[3] ?? "").trim() } }] : [];
}

function endingOf(
  { exit_status: reason, model_stats }: z.infer<typeof Labels>["info"],
  context: ReadContext,
): Ending | undefined {
  if (!reason) return undefined;
  return { ...exitNamed(reason, context), usage: usageOf({ dollars: model_stats.instance_cost || undefined }) };
}
