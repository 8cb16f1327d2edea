/** Cline and its forks, Roo and Kilo: a task's `api_conversation_history.json`, or the CLI's `messages.json`. */
import * as z from "zod";
import type { Message, ToolCall } from "../../trace/message.ts";
import { readContent, toMessages } from "../../wire/content.ts";
import { defined, sumOf } from "../../wire/json.ts";
import { anyRecord, type Format, fits, type LogReader, type ReadContext } from "../format.ts";
import { rebuildRun } from "../shared/conversation.ts";
import * as maybe from "../shared/maybe.ts";
import { said, textOf, usageOf } from "../shared/messages.ts";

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
  isSummary: maybe.boolean,
  isTruncationMarker: maybe.boolean,
});
type Entry = z.infer<typeof Entry>;

const Session = z.object({
  sessionId: z.string(),
  agent: z.string(),
  updated_at: z.string(),
  messages: z.array(z.unknown()),
  system_prompt: maybe.string,
});

const Prompt = z.object({
  role: z.literal("user"),
  content: maybe.via(textOf).refine((text) => /^<environment_details>\r?\n# /m.test(text)),
});

/** Roo's encrypted reasoning, and what the panel showed, which lies beside the history in a task's folder. */
const Aside = z.object({ type: z.enum(["reasoning", "say", "ask"]) });

export const cline: Format = {
  name: "cline",
  title: "Cline and Roo",
  recognises: (sample) =>
    // With a system prompt, it is what some other program logged of Cline's requests.
    anyRecord(Session)(sample) || (anyRecord(Prompt)(sample) && sample.every(({ role }) => role !== "system")),
  open,
};

function open(context: ReadContext): LogReader {
  let task: ReturnType<typeof startTask> | undefined;
  let taskList: number | undefined;
  return {
    add(raw, list) {
      const session = Session.safeParse(raw).data;
      if (session) {
        const whole = startTask(context, session.system_prompt);
        context.parseEach(Entry, session.messages, "message").forEach(whole.add);
        return whole.close();
      }
      const entry = fits(Aside, raw) ? undefined : context.parse(Entry, raw);
      if (!entry) return;
      if (!task || list !== taskList) {
        task?.close();
        [task, taskList] = [startTask(context), list];
      }
      task.add(entry);
    },
    finish: () => task?.close(),
  };
}

const TASK = /<(task|user_message|user_input)\b[^>]*>\s*([\s\S]*?)\s*<\/\1>/;

function startTask(context: ReadContext, system?: string) {
  const lacks = system ? "the tool schemas" : "the system prompt and the tool schemas";
  const fidelityNote = `Rebuilt from the history, without ${lacks}. Old messages that were cut to fit are still shown.`;
  let conversation: ReturnType<typeof rebuildRun> | undefined;
  let asked: ToolCall[] = [];
  let sentAt: string | undefined;

  function add(entry: Entry): void {
    const opening = said("system", system);
    if (!conversation) {
      conversation = rebuildRun(context, { fidelityNote, task: TASK.exec(textOf(entry.content))?.[2] });
      conversation.tell(opening);
    }
    if (entry.isSummary || entry.isTruncationMarker) {
      if (entry.isSummary && entry.role === "assistant")
        conversation.reply({ timestamp: entry.ts, reply: { text: textOf(entry.content), toolCalls: [] } });
      // A summary in the model's voice follows the task; one in the user's takes its place too.
      if (entry.isSummary) conversation.rewind(opening.length + (entry.role === "assistant" ? 1 : 0));
      conversation.tell(said(entry.role, entry.content));
    } else if (entry.role === "user") {
      conversation.tell(answersIn(entry.content, asked));
      sentAt = entry.ts;
    } else {
      const { texts, thoughts, calls } = readContent(entry.content);
      const text = texts.join("\n");
      const inText = calls.length === 0;
      asked = inText ? xmlCallsIn(text) : calls;
      const { modelId, id: model = modelId, providerId, provider = providerId } = entry.modelInfo;
      const reply = defined({ text, reasoning: thoughts.join("\n") || undefined, toolCalls: asked });
      conversation.reply({ timestamp: sentAt ?? entry.ts, model, provider, usage: entry.metrics, reply }, { inText });
    }
  }
  return { add, close: () => conversation?.close() };
}

const RESULT = /^(?:\[\w+[\s\S]*?\] Result:|Tool \[\w+\] was not executed|Skipping tool|Tool was interrupted)/;
const ASIDE = /^\s*(?:<environment_details>|# task_progress|# TODO LIST|New instructions|\[TASK RESUMPTION\])/;
const FAILURE = /^(?:\[\w+.*\] Result:\s*)?(?:The tool execution failed|Tool \[\w+\] was not executed)/;

/** Results are often plain text under a heading, even for native calls, and come in the order of the calls. */
function answersIn(blocks: unknown[], calls: ToolCall[]): Message[] {
  const content = readContent(blocks);
  const written: string[] = [];
  const rest: string[] = [];
  let isInResult = false;
  const open = calls.filter(({ id }) => !content.results.some(({ callId }) => callId === id));
  for (const text of content.texts) {
    if (RESULT.test(text) && written.length < open.length) written.push(text);
    else if (isInResult && !ASIDE.test(text)) written.push(`${written.pop()}\n${text}`);
    else rest.push(text);
    isInResult = rest.at(-1) !== text;
  }
  const results = written.map((text, at): Message => {
    const { id, name } = open[at] ?? {};
    const isError = FAILURE.test(text) || undefined;
    return defined(id ? { role: "tool", text, callId: id, toolName: name, isError } : { role: "user", text, isError });
  });
  return toMessages("user", { ...content, texts: rest, results: [...content.results, ...results] });
}

// A call is an element with a snake-case name, whose content is its parameters' elements.
const XML_CALL = /(?<!`)<([a-z]+(?:_[a-z]+)+)>(?=\s*<(?:\w+>|\/\1>))/;

/** Only a reply's first call is run. */
function xmlCallsIn(reply: string): ToolCall[] {
  const text = reply.replace(/<(think|thinking)>[\s\S]*?<\/\1>/g, "");
  const opening = XML_CALL.exec(text);
  const name = opening?.[1];
  const end = opening ? text.indexOf(`</${name}>`, opening.index) : -1;
  if (!opening || !name || end < 0) return [];
  const body = text.slice(opening.index + opening[0].length, end);
  const parameters = [...body.matchAll(/<(\w+)>([\s\S]*?)<\/\1>/g)].map(([, key, value]) => [key, value?.trim()]);
  return [{ name, args: Object.fromEntries(parameters) }];
}
