/** AutoGen 0.4 and later: a task's result, a list of dumped messages, or the saved state of a team or an agent. */
import * as z from "zod";
import type { Message } from "../../../trace/message.ts";
import { readCall, readResult } from "../../../wire/content.ts";
import { defined, type JsonObject } from "../../../wire/json.ts";
import { type Format, fits, type ReadContext } from "../../format.ts";
import * as maybe from "../../shared/maybe.ts";
import { said, usageOf } from "../../shared/messages.ts";
import { codeIn, isPersonOrExecutor, type Team, teamFormat } from "./team.ts";

const Entry = z.object({
  type: z.string(),
  source: maybe.text,
  content: maybe.items,
  thought: maybe.string,
  created_at: maybe.time,
  models_usage: maybe.object({ prompt_tokens: maybe.number, completion_tokens: maybe.number }),
  result: maybe.object({ exit_code: maybe.number, output: maybe.text }),
});
type Entry = z.infer<typeof Entry>;

const Telltale = z.object({
  type: z.enum(["TextMessage", "MultiModalMessage", "ToolCallRequestEvent", "AssistantMessage"]),
  source: z.string(),
});

export const agentChat: Format = teamFormat({
  name: "autogen",
  title: "AutoGen",
  threadsIn,
  isThread: (messages) => messages.some((message) => fits(Telltale, message)),
  read,
});

function threadsIn({ messages, task_result, llm_context, agent_states }: JsonObject): unknown[] {
  const inside = (holder: unknown) => maybe.record.parse(holder);
  const threads = Object.values(inside(agent_states)).map((state) => inside(state).message_thread);
  return [messages, inside(task_result).messages, inside(llm_context).messages, ...threads];
}

// These say again what another entry says, or are no part of any model's input.
const ASIDE =
  /^(?:ToolCallSummaryMessage|ModelClientStreamingChunkEvent|Select(?:or|Speaker)Event|UserInputRequestedEvent)$/;
const SPOKEN =
  /^(?:(?:Text|MultiModal|Handoff|Stop|Assistant)Message|StructuredMessage.*|CodeGenerationEvent|ToolCallRequestEvent)$/;

const Call = z.looseObject({ arguments: z.union([z.string(), z.looseObject({})]) });
const Picture = z.object({ data: z.string() });

function read(context: ReadContext, team: Team, raws: unknown[]): undefined {
  const entries = context.parseEach(Entry, raws, "message");
  let thought: string | undefined;
  for (const [at, entry] of entries.entries()) {
    const { type, content, source, models_usage: tokens } = entry;
    const text = textIn(content);
    const isByModel =
      tokens.prompt_tokens !== undefined || (at > 0 && !isPersonOrExecutor(source) && !/Stop|Handoff/.test(type));
    if (type === "ThoughtEvent") thought = text;
    else if (SPOKEN.test(type) && isByModel) {
      const calls = maybe.list(Call).parse(content).map(readCall);
      const next = entries[at + 1];
      const isRun = next?.type === "CodeExecutionEvent" || /terminal|executor/i.test(next?.source ?? "");
      const toolCalls = calls.length === 0 && isRun ? codeIn(text) : calls;
      const usage = tokens.prompt_tokens
        ? usageOf({ input: tokens.prompt_tokens, output: tokens.completion_tokens })
        : undefined;
      const reply = defined({ text, reasoning: entry.thought ?? thought, toolCalls });
      team.reply({ timestamp: entry.created_at, usage, reply }, { inText: calls.length === 0 });
      thought = undefined;
    } else if (!ASIDE.test(type)) {
      const told = toldBy(entry);
      if (told) team.tell(told);
      else context.skip(`its type, ${type}, is not known`, `message ${at + 1}`);
    }
  }
}

function textIn(content: unknown[]): string {
  const words = content.filter((item) => !fits(Call, item) && !fits(Picture, item));
  return words.map((item) => maybe.text.parse(item)).join("\n");
}

function toldBy({ type, content, result }: Entry): Message[] | undefined {
  if (type === "ToolCallExecutionEvent" || type === "FunctionExecutionResultMessage")
    return maybe
      .list(maybe.record)
      .parse(content)
      .map((one) => readResult(one, one.content));
  if (type === "CodeExecutionEvent")
    return [defined({ role: "user", text: result.output, isError: result.exit_code ? true : undefined })];
  if (type === "SystemMessage" || type === "MemoryQueryEvent") return said("system", textIn(content));
  return type === "UserMessage" || SPOKEN.test(type) ? said("user", textIn(content)) : undefined;
}
