/** mini-swe-agent: chat messages, with a `bash` tool or with one fenced command in each reply. */
import * as z from "zod";
import type { Tool, ToolCall } from "../../trace/message.ts";
import { decodeReply } from "../../wire/decode.ts";
import { anyRecord, type Format, type ReadContext } from "../format.ts";
import { rebuildRun } from "../shared/conversation.ts";
import * as maybe from "../shared/maybe.ts";
import { readMessage, replyOfMessages, textOf } from "../shared/messages.ts";
import type { Ending } from "../shared/run.ts";

/** With the Responses API, a whole response stands in for the assistant's message, and results have no role. */
const Entry = z.looseObject({
  role: z.enum(["system", "developer", "user", "assistant", "tool", "exit"]).optional(),
  timestamp: maybe.time,
  extra: maybe.object({ response: maybe.anything, timestamp: maybe.time }),
});
type Entry = z.infer<typeof Entry>;

const Info = maybe.object({
  exit_status: maybe.string,
  config: maybe.object({ model: maybe.object({ model_name: maybe.string }) }),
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
        const { messages, info } = record;
        if (Array.isArray(messages))
          return readTrajectory(context, context.parseEach(Entry, messages, "message"), info);
        const entry = record.role ? context.parse(Entry, record) : context.skip("it is not a trajectory or a message");
        if (entry) bare.push(entry);
      },
      finish: () => readTrajectory(context, bare),
    };
  },
};

function readTrajectory(context: ReadContext, entries: Entry[], rawInfo?: unknown): void {
  const info = Info.parse(rawInfo);
  const model = info.config.model.model_name;
  const fidelityNote = "The messages are exact; the tool schema is not stored.";
  const conversation = rebuildRun(context, { model, fidelityNote }, { verbatim: true });
  if (entries.some((entry) => maybe.items.parse(entry.tool_calls ?? entry.output).length > 0))
    conversation.offer([BASH]);

  for (const entry of entries.filter(({ role }) => role !== "exit")) {
    const isResponse = entry.object === "response";
    if (entry.role !== "assistant" && !isResponse) {
      conversation.tell(readMessage(entry));
      continue;
    }
    const { responseId: _, ...answer } = decodeReply(isResponse ? entry : entry.extra.response);
    const reply = { ...answer.reply, ...((isResponse && answer.reply) || replyOfMessages(readMessage(entry))) };
    const inText = reply.toolCalls.length === 0;
    if (inText) reply.toolCalls = commandIn(reply.text);
    conversation.reply({ ...answer, timestamp: entry.extra.timestamp ?? entry.timestamp, model, reply }, { inText });
  }
  conversation.close(endingOf(info.exit_status));
}

const COMMAND = /```(?:bash|sh|mswea_bash_command)[ \t]*\r?\n(.*?)\n```|<(mswea_bash_command|bash_code)>(.*?)<\/\2>/gs;

/** The harness runs a reply's command only if there is exactly one. */
function commandIn(text: string): ToolCall[] {
  const [only, another] = text.matchAll(COMMAND);
  return only && !another ? [{ name: "bash", args: { command: (only[1] ?? only[3] ?? "").trim() } }] : [];
}

function endingOf(reason: string | undefined): Ending | undefined {
  if (!reason) return undefined;
  return { status: reason === "Submitted" ? "done" : reason.includes("Limit") ? "limit" : "failed", reason };
}
