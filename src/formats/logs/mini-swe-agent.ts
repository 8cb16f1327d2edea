/** mini-swe-agent: chat messages, with a `bash` tool or with one fenced command in each reply. */
import * as z from "zod";
import type { Tool, ToolCall } from "../../trace/message.ts";
import { decodeReply } from "../../wire/decode.ts";
import { asObject, asObjects, asString, asText, type JsonObject } from "../../wire/json.ts";
import { type Format, fits, type ReadContext } from "../format.ts";
import { createConversation } from "../shared/conversation.ts";
import { readMessage, replyOfMessages, textOf } from "../shared/messages.ts";
import { type Ending, importRun } from "../shared/run.ts";
import { readTime } from "../shared/time.ts";

const Trajectory = z.union([
  z.object({ trajectory_format: z.string().startsWith("mini-swe-agent") }),
  z.object({ messages: z.array(z.unknown()), info: z.object({ model_stats: z.object({}) }) }),
]);

const BASH: Tool = {
  name: "bash",
  parameters: { type: "object", properties: { command: { type: "string" } }, required: ["command"] },
};

export const miniSweAgent: Format = {
  name: "mini-swe-agent",
  title: "mini-swe-agent",
  recognises: (sample) =>
    sample.some(
      (record) =>
        fits(Trajectory, record) || (record.role === "user" && textOf(record.content).startsWith("<returncode>")),
    ),
  open(context) {
    const bare: JsonObject[] = [];
    return {
      add(record) {
        if (record.messages) readTrajectory(context, asObjects(record.messages), asObject(record.info));
        else if (record.role) bare.push(record);
        else context.skip("it is not a trajectory or a message");
      },
      finish: () => readTrajectory(context, bare, {}),
    };
  },
};

function readTrajectory(context: ReadContext, messages: JsonObject[], info: JsonObject): void {
  const model = asString(asObject(asObject(info.config).model).model_name);
  const run = importRun(context, {
    fidelity: "reconstructed",
    fidelityNote: "The messages are exact; the tool schema is not stored.",
    model,
  });
  const conversation = createConversation(run, { verbatim: true });
  if (messages.some(({ tool_calls, output }) => asObjects(tool_calls ?? output).length > 0)) conversation.offer([BASH]);

  for (const message of messages.filter(({ role }) => role !== "exit")) {
    // With the Responses API, the whole response stands in for the assistant's message.
    const isResponse = message.object === "response";
    if (message.role !== "assistant" && !isResponse) {
      conversation.tell(readMessage(message));
      continue;
    }
    const extra = asObject(message.extra);
    const { responseId: _, ...answer } = decodeReply(isResponse ? message : extra.response);
    const reply = {
      ...answer.reply,
      ...(isResponse && answer.reply ? answer.reply : replyOfMessages(readMessage(message))),
    };
    const inText = reply.toolCalls.length === 0;
    if (inText) reply.toolCalls = commandIn(reply.text);
    conversation.reply(
      { ...answer, timestamp: readTime(extra.timestamp ?? message.timestamp), model, reply },
      { inText },
    );
  }
  conversation.close();
  run.close(endingOf(asText(info.exit_status)));
}

const COMMAND = /```(?:bash|sh|mswea_bash_command)[ \t]*\r?\n(.*?)\n```|<(mswea_bash_command|bash_code)>(.*?)<\/\2>/gs;

/** The harness runs a reply's command only if there is exactly one. */
function commandIn(text: string): ToolCall[] {
  const [only, another] = text.matchAll(COMMAND);
  return only && !another ? [{ name: "bash", args: { command: (only[1] ?? only[3] ?? "").trim() } }] : [];
}

function endingOf(reason: string): Ending | undefined {
  if (reason === "") return undefined;
  return { status: reason === "Submitted" ? "done" : reason.includes("Limit") ? "limit" : "failed", reason };
}
