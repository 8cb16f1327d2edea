/** What `codex exec --json` prints: the things that the agent did, with no prompt and no mark between model calls. */
import * as z from "zod";
import type { Message, Reply } from "../../../trace/message.ts";
import { defined } from "../../../wire/json.ts";
import type { LogReader, ReadContext } from "../../format.ts";
import { rebuildRun } from "../../shared/conversation.ts";
import * as maybe from "../../shared/maybe.ts";
import { readUsage, textOf } from "../../shared/messages.ts";
import type { Ending } from "../../shared/run.ts";

export const ExecStart = z.union([
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.literal("item.completed"), item: z.object({ id: z.string(), type: z.string() }) }),
]);

const Event = z.object({
  type: z.string(),
  item: maybe.anything,
  usage: maybe.via(readUsage),
  error: maybe.object({ message: maybe.string }),
});

/** The fields that are not named here are a tool's arguments. */
const Item = z.looseObject({
  id: z.string(),
  type: z.string(),
  text: maybe.text,
  status: maybe.string,
  aggregated_output: maybe.of(z.string()),
  exit_code: maybe.number,
  tool: maybe.string,
  result: maybe.object({ content: maybe.via(textOf) }),
  error: maybe.object({ message: maybe.string }),
  agents_states: maybe.anything,
});

const WORDS = ["agent_message", "plan", "reasoning"];
const TOOLS = ["command_execution", "file_change", "mcp_tool_call", "collab_tool_call", "web_search", "todo_list"];

const LACKS = "`codex exec --json` prints no prompts and does not mark model calls, so turns are estimated.";

export function readExecEvents(context: ReadContext): LogReader {
  const start = () => rebuildRun(context, { task: "", fidelity: "partial", fidelityNote: LACKS, notReplayable: LACKS });
  let conversation = start();
  let ending: Ending | undefined;
  const begun = new Set<string>();
  /** Whatever the model does after a result is taken to be a new call. */
  let isReplying = false;

  function say(reply: Reply): void {
    if (isReplying) conversation.extend({ reply });
    else conversation.reply({ reply });
    isReplying = true;
  }

  function addItem(item: z.infer<typeof Item>, isOver: boolean): void {
    const { id, type, text, status, aggregated_output, exit_code, tool, result, error, agents_states, ...args } = item;
    if (WORDS.includes(type)) {
      if (isOver) say(type === "reasoning" ? { text: "", reasoning: text, toolCalls: [] } : { text, toolCalls: [] });
    } else if (TOOLS.includes(type)) {
      const name = tool ?? type;
      if (!begun.has(id)) say({ text: "", toolCalls: [{ id, name, args: args.arguments ?? args }] });
      // A to-do list stays open until the task ends, but its call is answered at once.
      if (type === "todo_list" ? !begun.has(id) : isOver) {
        const output = error.message ?? aggregated_output ?? (result.content || status || "completed");
        const isError = status === "failed" || status === "declined" || undefined;
        const told = exit_code ? `${output}\nExit code ${exit_code}` : output;
        conversation.tell([defined<Message>({ role: "tool", text: told, callId: id, toolName: name, isError })]);
        isReplying = false;
      }
      begun.add(id);
    } else if (type !== "error")
      context.note(`Left out an item of the unknown type ${JSON.stringify(type.slice(0, 40))}`);
  }

  return {
    add(record) {
      const { type, item: raw, error, usage } = context.parse(Event, record) ?? {};
      if (raw !== undefined) {
        const item = context.parse(Item, raw);
        if (item) addItem(item, type !== "item.started" && type !== "item.updated");
      } else if (type === "thread.started") {
        conversation.close(ending);
        [conversation, ending, isReplying] = [start(), undefined, false];
        begun.clear();
      } else if (type === "turn.completed") [ending, isReplying] = [{ status: "done", usage }, false];
      else if (type === "turn.failed") [ending, isReplying] = [{ status: "failed", reason: error?.message }, false];
      else if (type) context.passOver(record);
    },
    finish: () => conversation.close(ending),
  };
}
