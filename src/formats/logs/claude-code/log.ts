/** Claude Code sessions: a line for each block of a message, linked into a tree by `uuid` and `parentUuid`. */
import * as z from "zod";
import type { Usage } from "../../../trace/message.ts";
import { asObject, asObjects, type JsonObject, sumOf } from "../../../wire/json.ts";
import { anyRecord, type Format, type LogReader, type ReadContext } from "../../format.ts";
import * as maybe from "../../shared/maybe.ts";
import { textOf, usageOf } from "../../shared/messages.ts";
import { type Ending, type Header, importRun } from "../../shared/run.ts";
import { Answered, Attached, Body, Cleared, Compacted, Echo, Line, type ModelCounts, Result, Told } from "./lines.ts";
import { createThread, type Thread } from "./thread.ts";

export const claudeCode: Format = {
  name: "claude-code",
  title: "Claude Code",
  recognises: anyRecord(
    z.union([
      z.object({ type: z.enum(["user", "assistant"]), message: Body }),
      z.object({ type: z.literal("summary"), leafUuid: z.string() }),
      z.object({ type: z.literal("file-history-snapshot") }),
    ]),
  ),
  open,
};

/** Lines that repeat what other lines say. */
const COPIES = /^(?:api-request|(?:progress|stream_event|result)$)/;

const TOOL_BLOCKS = new Set<unknown>(["tool_use", "tool_result"]);

const ECHOED = "of sub-agents, which have files of their own in the session's `subagents` folder";

function open(context: ReadContext): LogReader {
  const run = importRun(context, headerOf(context.sample));
  const main = createThread(run);
  const subAgents = new Map<string | undefined, Thread>();
  const threadOfLine = new Map<string | undefined, Thread>();
  const echoed = new Set<string | undefined>();
  /** A sub-agent starts while the reply that called it may still be growing, so its lines wait for the next reply. */
  const waiting: (() => void)[] = [];
  let ending: Ending | undefined;
  let spent: ModelCounts[] = [];

  function threadOf(line: Line): Thread {
    if (!line.isSidechain && !line.parent_tool_use_id) return main;
    const parent = threadOfLine.get(line.parentUuid ?? line.logicalParentUuid);
    if (parent && parent !== main) return parent;
    const key = line.agentId ?? line.parent_tool_use_id ?? line.uuid;
    const thread = subAgents.get(key) ?? createThread(run);
    subAgents.set(key, thread);
    return thread;
  }

  function catchUp(): void {
    if (waiting.length === 0) return;
    main.settle();
    for (const act of waiting.splice(0)) act();
    for (const thread of subAgents.values()) thread.settle();
  }

  function accountForBlocks(content: unknown): void {
    for (const block of asObjects(content)) if (!TOOL_BLOCKS.has(block.type)) context.passOver(block);
  }

  /** What the line does to its thread. */
  function actionOf(line: Line, record: JsonObject, thread: Thread): (() => void) | undefined {
    const kind = line.type === "system" ? line.subtype : line.type;
    switch (kind) {
      case "assistant": {
        const body = context.parse(Answered, record);
        accountForBlocks(body?.message.content);
        if (body && thread === main && (body.message.id ?? body.requestId) !== main.replyId()) catchUp();
        return body && (() => thread.answered(line, body));
      }
      case "user": {
        const body = context.parse(Told, record);
        accountForBlocks(body?.message.content);
        return body && (() => thread.told(line, body));
      }
      case "local_command":
        return () => thread.told(line, Told.parse({ message: { content: textOf(record.content) }, isMeta: true }));
      case "attachment":
        return () => thread.attached(line, Attached.parse(record));
      case "compact_boundary":
        return () => thread.compacted(line, Compacted.parse(record));
      case "microcompact_boundary":
        return () => thread.cleared(line, Cleared.parse(record).microcompactMetadata.compactedToolIds);
      case "api_error":
      case "api_retry":
        return () => thread.failed(line, record.error, maybe.number.parse(record.error_status));
      default:
        if (!COPIES.test(line.type)) context.passOver(record);
        return () => thread.passed(line);
    }
  }

  function addEcho(record: JsonObject): void {
    const echo = maybe.record.parse(record.data).message ? Echo.safeParse(record).data?.data.message : undefined;
    if (!echo) return;
    const { id: responseId, model, usage, content } = echo.message;
    context.setAside(content, ECHOED);
    if (usage && !echoed.has(responseId)) main.billed({ timestamp: echo.timestamp, model, responseId, usage });
    echoed.add(responseId);
  }

  /** `modelUsage` runs on from the session's start, even in the output of a command that resumes it. */
  function addResult(result: Result): void {
    const { modelUsage, model_usage_since_last_result: latest } = result;
    spent = latest.length > 0 ? [...spent, ...latest] : modelUsage;
    ending = { ...endingOf(result), usage: totalOf(spent) };
  }

  return {
    add(record) {
      const line = context.parse(Line, record);
      // A resumed session copies the lines that it continues from.
      if (!line || threadOfLine.has(line.uuid)) return;
      const thread = threadOf(line);
      if (line.uuid) threadOfLine.set(line.uuid, thread);
      if (line.type === "progress") addEcho(record);
      if (line.type === "result") addResult(Result.parse(record));
      const act = actionOf(line, record, thread);
      if (act && thread !== main && main.replyId() !== undefined) waiting.push(act);
      else act?.();
    },
    finish() {
      catchUp();
      for (const thread of [...subAgents.values(), main]) thread.close();
      run.close(ending);
    },
  };
}

function headerOf(sample: JsonObject[]): Header {
  if (sample.some(({ type, subtype }) => type === "system" && subtype === "init")) {
    const fidelityNote =
      "`stream-json` has neither the first prompt nor the system prompt. The session's own file has more.";
    return { fidelity: "partial", fidelityNote };
  }
  const fidelityNote = sample.some(({ attachment }) => asObject(attachment).type === "prompt_snapshot")
    ? "Reminders stand apart from the messages that they were sent in."
    : "The system prompt, the tool schemas and injected reminders are absent.";
  return { fidelity: "reconstructed", fidelityNote };
}

function endingOf({ subtype: reason, is_error, result }: Result): Ending {
  if (reason.startsWith("error_max")) return { status: "limit", reason };
  return is_error ? { status: "failed", reason: result ?? reason } : { status: "done", answer: result };
}

/** The lines of `stream-json` have each reply's counts from before it was written, so only the totals are right. */
function totalOf(spent: ModelCounts[]): Usage | undefined {
  const sum = (field: keyof ModelCounts) => sumOf(...spent.map((counts) => counts[field]));
  const [cached, cacheWrite] = [sum("cacheReadInputTokens"), sum("cacheCreationInputTokens")];
  const input = sumOf(sum("inputTokens"), cached, cacheWrite);
  return usageOf({ input, output: sum("outputTokens"), cached, cacheWrite, dollars: sum("costUSD") });
}
