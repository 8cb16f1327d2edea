/** The model calls and tool runs that a tracing service exports, in any order, as runs. */

import type { TurnDraft } from "../../../trace/draft.ts";
import type { ToolResult } from "../../../trace/events.ts";
import { groupBy } from "../../../trace/group-by.ts";
import type { Message, Reply, Usage } from "../../../trace/message.ts";
import { counted, excerpt } from "../../../trace/text.ts";
import { defined } from "../../../wire/json.ts";
import type { ReadContext } from "../../format.ts";
import { readError } from "../../shared/errors.ts";
import { replyOfMessages } from "../../shared/messages.ts";
import { isSameJson } from "../../shared/resent.ts";
import { type Header, importRun } from "../../shared/run.ts";
import { elapsed } from "../../shared/time.ts";
import type { Fields } from "../calls/fields.ts";
import { createRequestReader } from "../calls/request.ts";
import { readResponse } from "../calls/response.ts";
import { loggedCall } from "../logged-call.ts";
import { distinctCalls, groupIntoRuns } from "../otlp/arrange.ts";
import type { CallSpan } from "../otlp/call.ts";

type Timed = { id: string; trace: string; start?: string; error?: string };

export type TracedCall = Timed & {
  parent?: string;
  end?: string;
  conversation?: string;
  /** The request and the reply, in any shape that a home-made log may have them. */
  fields: Fields;
  /** Request settings that stand beside the messages. */
  settings?: Record<string, unknown>;
  finish?: Pick<Reply, "finish" | "providerFinish">;
  model?: string;
  provider?: string;
  usage?: Usage;
};

export type TracedTool = Timed & { name: string; args?: unknown; output?: string; callId?: string };

const millisecondsOf = (time: string | undefined) => Date.parse(time ?? "") || 0;

/** `header` is for a run whose inputs are all there. */
export function writeTracedRuns(context: ReadContext, calls: TracedCall[], tools: TracedTool[], header: Header): void {
  const readRequest = createRequestReader();
  const byStart = (a: Timed, b: Timed) => millisecondsOf(a.start) - millisecondsOf(b.start);
  const spans = calls.toSorted(byStart).map((call) => spanOf(call, readRequest));
  const toolsByTrace = groupBy(tools.toSorted(byStart), ({ trace }) => trace);

  const unread: string[] = [];

  for (const own of groupIntoRuns(distinctCalls(spans))) {
    const run = importRun(context, headerOf(own) ?? header);
    for (const [at, { draft, traceId, spanId, start }] of own.entries()) {
      const next = own[at + 1];
      const isBeforeNext = (time: number) => time >= start && time < (next?.start ?? Number.POSITIVE_INFINITY);
      const ran = (toolsByTrace.get(traceId) ?? []).filter((tool) => isBeforeNext(millisecondsOf(tool.start)));
      const added = addedTo(draft.input.messages, next?.draft.input.messages ?? []);
      const reply = draft.reply ?? (draft.error ? undefined : replyShownBy(added, ran));
      if (!reply?.toolCalls.length && added.some(({ role }) => role === "tool")) unread.push(spanId);
      run.turn({ ...draft, reply });
      const results = next?.draft.input.messages.length ? [] : resultsOf(reply, ran);
      if (results.length > 0) run.outcome({ results });
    }
    run.close();
  }
  if (unread.length === 0) return;
  const [what, ids] = [counted(unread.length, "model reply", "model replies"), excerpt(unread.join(", "), 120)];
  context.warn(`Could not read the tool calls of ${what}, though results follow: ${ids}.`);
}

/** What the next input has beyond this one, if it goes on from it. */
function addedTo(input: Message[], next: Message[]): Message[] {
  return input.length > 0 && isSameJson(input.at(-1), next[input.length - 1]) ? next.slice(input.length) : [];
}

function spanOf(call: TracedCall, readRequest: ReturnType<typeof createRequestReader>): CallSpan {
  const { input, model } = readRequest(call.fields, call.settings ?? {});
  const { reply, error, usage, modelVersion } = readResponse(call.fields, {});
  const draft: Omit<TurnDraft, "type"> = {
    timestamp: call.start,
    latencyMs: elapsed(call.start, call.end),
    provider: call.provider,
    model: call.model ?? model ?? modelVersion,
    modelVersion,
    input,
    reply: call.error && !reply?.text && !reply?.toolCalls.length ? undefined : reply && { ...call.finish, ...reply },
    error: call.error ? readError(call.error) : error,
    usage: call.usage ?? usage,
  };
  const [start, end] = [millisecondsOf(call.start), millisecondsOf(call.end ?? call.start)];
  return {
    traceId: call.trace,
    spanId: call.id,
    parentId: call.parent,
    conversation: call.conversation,
    start,
    end,
    draft,
  };
}

function headerOf(calls: CallSpan[]): Header | undefined {
  const withInput = calls.filter(({ draft }) => draft.input.messages.length > 0).length;
  if (withInput === calls.length) return undefined;
  const reason = `${withInput > 0 ? "Some" : "The"} calls were exported without their messages.`;
  return { fidelity: "partial", fidelityNote: reason, notReplayable: withInput > 0 ? undefined : reason };
}

/** Where a reply was not exported, the next input may quote it, or the tools that ran show what it asked for. */
function replyShownBy(added: Message[], ran: TracedTool[]): Reply | undefined {
  if (added[0]?.role === "assistant") return replyOfMessages(added.slice(0, 1));
  const toolCalls = ran.map(({ id, callId = id, name, args }) => loggedCall(callId, name, args));
  return toolCalls.length > 0 ? { text: "", toolCalls } : undefined;
}

function resultsOf(reply: Reply | undefined, tools: TracedTool[]): ToolResult[] {
  const left = tools.filter(({ output, error }) => (output ?? error) !== undefined);
  return (reply?.toolCalls ?? []).flatMap(({ id, name }) => {
    const at = left.findIndex((tool) => (tool.callId && id ? tool.callId === id : tool.name === name));
    return (at < 0 ? [] : left.splice(at, 1)).map(({ output, error }) =>
      defined({ callId: id, name, text: error ?? output ?? "", isError: error ? true : undefined }),
    );
  });
}
