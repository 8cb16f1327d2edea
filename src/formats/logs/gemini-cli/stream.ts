/** What `gemini --output-format stream-json` prints: a reply in fragments, and results as the user was shown them. */
import * as z from "zod";
import { type Message, type Reply, STAND_INS } from "../../../trace/message.ts";
import { defined } from "../../../wire/json.ts";
import type { LogReader, ReadContext } from "../../format.ts";
import { rebuildRun } from "../../shared/conversation.ts";
import * as maybe from "../../shared/maybe.ts";
import { said, usageOf } from "../../shared/messages.ts";
import type { Ending } from "../../shared/run.ts";

export const StreamStart = z.union([
  z.object({ type: z.literal("init"), session_id: z.string(), model: z.string() }),
  z.object({ type: z.literal("tool_use"), tool_name: z.string(), tool_id: z.string() }),
]);

const timestamp = maybe.time;
const error = maybe.object({ message: maybe.string });

const Totals = maybe
  .object({ input_tokens: maybe.number, output_tokens: maybe.number, total_tokens: maybe.number, cached: maybe.number })
  .transform(({ input_tokens: input, output_tokens, total_tokens: total, cached }) =>
    // Only the total includes the thinking.
    usageOf({ input, output: input && total ? Math.max(total - input, output_tokens ?? 0) : output_tokens, cached }),
  );

const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("init"), model: maybe.string }),
  z.object({ type: z.literal("message"), timestamp, role: z.enum(["user", "assistant"]), content: maybe.text }),
  z.object({
    type: z.literal("tool_use"),
    timestamp,
    tool_id: maybe.string,
    tool_name: z.string(),
    parameters: maybe.record,
  }),
  z.object({ type: z.literal("tool_result"), tool_id: maybe.string, status: maybe.string, output: maybe.text, error }),
  z.object({ type: z.literal("result"), status: maybe.string, error, stats: Totals }),
  z.object({ type: z.literal("error") }),
]);

const LACKS = "`stream-json` has results as the user was shown them, not as the model was, and no system prompt.";

export function readStreamEvents(context: ReadContext): LogReader {
  const start = () => rebuildRun(context, { fidelity: "partial", fidelityNote: LACKS, notReplayable: LACKS });
  let conversation = start();
  let model: string | undefined;
  let ending: Ending | undefined;
  let call: { timestamp?: string; reply: Reply } | undefined;

  function replyInHand(timestamp?: string): Reply {
    call ??= { timestamp, reply: { text: "", toolCalls: [] } };
    return call.reply;
  }

  function endReply(told: Message[] = []): void {
    if (call) conversation.reply({ ...call, provider: "gemini", model });
    conversation.tell(told);
    call = undefined;
  }

  function finish(): void {
    endReply();
    conversation.close(ending);
  }

  return {
    add(record) {
      const event = context.parse(Event, record);
      if (event?.type === "init") {
        finish();
        [conversation, model, ending] = [start(), event.model, undefined];
      } else if (event?.type === "message") {
        if (event.role === "user") endReply(said("user", event.content));
        else replyInHand(event.timestamp).text += event.content;
      } else if (event?.type === "tool_use") {
        const { tool_id: id, tool_name: name, parameters: args } = event;
        replyInHand(event.timestamp).toolCalls.push(defined({ id, name, args }));
      } else if (event?.type === "tool_result") {
        // A file that was read is shown as nothing at all, which is not what the model was told.
        const text = event.error.message ?? (event.output || STAND_INS.result);
        const isError = event.status === "error" || undefined;
        endReply([defined<Message>({ role: "tool", text, callId: event.tool_id, isError })]);
      } else if (event?.type === "result")
        ending = {
          status: event.status === "success" ? "done" : "failed",
          reason: event.error.message,
          usage: event.stats,
        };
    },
    finish,
  };
}
