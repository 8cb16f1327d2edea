/** Cline and its forks, Roo and Kilo: a task's `api_conversation_history.json`, or the CLI's `messages.json`. */
import * as z from "zod";
import type { ToolCall } from "../../../trace/message.ts";
import { readContent } from "../../../wire/content.ts";
import { defined, nonEmpty, sumOf } from "../../../wire/json.ts";
import { anyRecord, type Format, fits, type LogReader, type ReadContext } from "../../format.ts";
import { type Call, rebuildRun } from "../../shared/conversation.ts";
import * as maybe from "../../shared/maybe.ts";
import { said, textOf, usageOf } from "../../shared/messages.ts";
import { type Receipts, receiptsBeside } from "./panel.ts";
import { answersIn, xmlCallsIn } from "./text-calls.ts";

const Metrics = maybe
  .object({
    tokens: maybe.object({ prompt: maybe.number, completion: maybe.number, cached: maybe.number }),
    inputTokens: maybe.number,
    outputTokens: maybe.number,
    cacheReadTokens: maybe.number,
    cacheWriteTokens: maybe.number,
    cost: maybe.number,
  })
  // The extension's `cached` is reads and writes together, so it tells only how long the input was.
  .transform(({ tokens, ...its }) =>
    usageOf({
      input: its.inputTokens ?? sumOf(tokens.prompt, tokens.cached),
      output: its.outputTokens ?? tokens.completion,
      cached: its.cacheReadTokens,
      cacheWrite: its.cacheWriteTokens,
      dollars: its.cost,
    }),
  );

const Entry = z.object({
  role: z.enum(["user", "assistant"]),
  content: maybe.items,
  ts: maybe.time,
  modelInfo: maybe.object({
    modelId: maybe.string,
    providerId: maybe.string,
    id: maybe.string,
    provider: maybe.string,
  }),
  metrics: Metrics,
  reasoning_content: maybe.string,
  isSummary: maybe.boolean,
  isTruncationMarker: maybe.boolean,
});

const Prompt = z.object({
  role: z.literal("user"),
  content: maybe.via(textOf).refine((text) => /^<environment_details>\r?\n# /m.test(text)),
});

/** The CLI's session, or a history that stands on a line of its own. */
const Session = z.union([
  z.object({
    sessionId: z.string(),
    agent: z.string(),
    updated_at: z.string(),
    messages: z.array(z.unknown()),
    system_prompt: maybe.string,
  }),
  z.strictObject({
    messages: z.array(z.unknown()).refine(([first]) => fits(Prompt, first)),
    system_prompt: maybe.string,
  }),
]);

export const cline: Format = {
  name: "cline",
  title: "Cline and Roo",
  recognises: (sample) =>
    // With a system prompt, it is what some other program logged of Cline's requests.
    anyRecord(Session)(sample) || (anyRecord(Prompt)(sample) && sample.every(({ role }) => role !== "system")),
  open,
};

function open(context: ReadContext): LogReader {
  let task: Task | undefined;
  let taskList: number | undefined;
  return {
    add(raw, list) {
      const session = Session.safeParse(raw).data;
      if (session) {
        const whole = startTask(context, { system: session.system_prompt });
        for (const [at, message] of session.messages.entries()) whole.add(message, `message ${at + 1}`);
        return whole.close();
      }
      // Roo's encrypted reasoning, or one of the other files of a task's folder.
      if (!("role" in raw || "content" in raw)) return context.passOver(raw);
      if (!task || list !== taskList) {
        task?.close();
        [task, taskList] = [
          startTask(context, { receipts: context.isAlone ? undefined : receiptsBeside(context.source) }),
          list,
        ];
      }
      task.add(raw);
    },
    finish: () => task?.close(),
  };
}

type Task = { add(raw: unknown, where?: string): void; close(): void };

const TASK = /<(task|user_message|user_input)\b[^>]*>\s*([\s\S]*?)\s*<\/\1>/;
const ROO_MODEL = /^<model>(.+)<\/model>$/m;

function startTask(context: ReadContext, { receipts, system }: { receipts?: Receipts; system?: string }): Task {
  const lacks = system ? "the tool schemas" : "the system prompt and the tool schemas";
  const fidelityNote = `Rebuilt from the history, without ${lacks}. Old messages that were cut to fit are still shown.`;
  const opening = said("system", system);
  let conversation: ReturnType<typeof rebuildRun> | undefined;
  let asked: ToolCall[] = [];
  let request: { ts?: string; model?: string } = {};
  let index = -1;

  function callOf(entry: z.infer<typeof Entry>): { call: Call; inText: boolean } {
    const { texts, thoughts, calls } = readContent(entry.content);
    const text = texts.join("\n");
    const inText = calls.length === 0;
    const reasoning = thoughts.join("\n") || entry.reasoning_content;
    const reply = defined({ text, reasoning, toolCalls: inText ? xmlCallsIn(text) : calls });
    const { modelId = request.model, id: model = modelId, providerId, provider = providerId } = entry.modelInfo;
    const { timestamp = request.ts ?? entry.ts, usage = entry.metrics } = receipts?.take({ index, ts: entry.ts }) ?? {};
    return { call: { timestamp, model, provider, usage, reply }, inText };
  }

  function add(raw: unknown, where?: string): void {
    index++;
    const entry = context.parse(Entry, raw, where);
    if (!entry || entry.isTruncationMarker) return;
    const text = textOf(entry.content);
    if (!conversation) {
      conversation = rebuildRun(context, { fidelityNote, task: TASK.exec(text)?.[2] });
      conversation.tell(opening);
    }
    if (entry.isSummary) {
      // A summary in the model's voice follows the task; one in the user's takes its place too.
      const isByModel = entry.role === "assistant";
      if (isByModel) conversation.reply({ timestamp: entry.ts, model: request.model, reply: { text, toolCalls: [] } });
      conversation.rewind(opening.length + Number(isByModel));
      conversation.tell(said(entry.role, text));
      asked = [];
    } else if (entry.role === "user") {
      conversation.tell(answersIn(entry.content, asked));
      request = { ts: entry.ts, model: ROO_MODEL.exec(text)?.[1] ?? request.model };
      asked = [];
    } else {
      const { call, inText } = callOf(entry);
      asked = call.reply?.toolCalls ?? [];
      context.reconcile(entry.content, () => [{ role: "assistant", text: "", toolCalls: asked }], where);
      conversation.reply(call, { inText });
    }
  }

  function close(): void {
    const alsoBilled = nonEmpty(receipts?.rest().map((call) => defined({ ...call, model: request.model })) ?? []);
    if (alsoBilled) conversation?.extend({ alsoBilled });
    conversation?.close();
  }
  return { add, close };
}
