/** The spans of model calls and of tools, from any tracer and in any order, as runs. */
import { groupBy } from "../../../trace/group-by.ts";
import { type Message, type Reply, STAND_INS } from "../../../trace/message.ts";
import { counted, excerpt } from "../../../trace/text.ts";
import type { ReadContext } from "../../format.ts";
import { replyOfMessages } from "../../shared/messages.ts";
import { applyNotes } from "../../shared/notes.ts";
import { isSameJson } from "../../shared/resent.ts";
import { type Header, type ImportedRun, importRun } from "../../shared/run.ts";
import { distinctCalls, groupIntoRuns } from "./arrange.ts";
import type { CallSpan } from "./call.ts";
import { callsRunBetween, distinctTools, type ToolSpan, takeResults } from "./tools.ts";

/** `header` is for a run whose inputs are all there. */
export function writeRuns(context: ReadContext, calls: CallSpan[], tools: ToolSpan[], header: Header): void {
  const toolsByTrace = groupBy(distinctTools(tools), ({ traceId }) => traceId);
  // Our own export has each result in the notes of its call.
  for (const { ours, traceId } of calls) if (ours) toolsByTrace.delete(traceId);
  const misread = groupIntoRuns(distinctCalls(calls)).flatMap((own) => {
    const run = importRun(context, own[0]?.ours?.notes.run ?? partialHeaderOf(own) ?? header);
    return writeRun(run, own, toolsByTrace);
  });
  if (calls.length > 0) warnOfStrays(context, [...toolsByTrace.values()].flat());
  if (misread.length === 0) return;
  const [what, ids] = [counted(misread.length, "model reply", "model replies"), excerpt(misread.join(", "), 120)];
  context.warn(`Could not read the tool calls of ${what}, though results follow: ${ids}.`);
}

/** Takes the spans that it uses out of `toolsByTrace`. Gives the ids of the replies whose calls it could not read. */
function writeRun(run: ImportedRun, calls: CallSpan[], toolsByTrace: Map<string, ToolSpan[]>): string[] {
  const echoed = new Set(calls.flatMap(({ draft }) => draft.input.messages.flatMap(({ callId }) => callId ?? [])));
  const misread: string[] = [];
  for (const [at, call] of calls.entries()) {
    const { draft, ours, start } = call;
    if (ours) {
      run.turn(applyNotes(draft, ours.notes, at + 1));
      if (ours.notes.outcome) run.outcome(ours.notes.outcome);
      continue;
    }
    const next = calls[at + 1];
    const tools = toolsByTrace.get(call.traceId) ?? [];
    const reply = replyOf(call, next, tools);
    const toolCalls = reply?.toolCalls ?? [];
    if (toolCalls.length === 0 && addedBy(next, call).some(({ role }) => role === "tool")) misread.push(call.spanId);
    run.turn({ ...draft, reply });

    // A later input has the results as the model got them, which a tool's span may not.
    const isShown =
      toolCalls.some(({ id }) => id && echoed.has(id)) ||
      next?.draft.input.messages.some(({ role }) => role === "assistant" || role === "tool");
    const results = takeResults(toolCalls, tools, start, next?.start);
    if (!isShown && results.some(Boolean))
      run.outcome({ results: results.map((result) => result ?? { text: STAND_INS.result }) });
  }
  run.close(calls.at(-1)?.ours?.notes.end);
  return misread;
}

/** Where a reply was not captured, the next input may quote it, or the tools that ran show what it asked for. */
function replyOf(call: CallSpan, next: CallSpan | undefined, tools: ToolSpan[]): Reply | undefined {
  const { reply, error } = call.draft;
  // Of a reply with both, some tracers keep the words and drop the calls. A next input would have shown that.
  const isWhole = reply && (reply.toolCalls.length > 0 || next?.draft.input.messages.length !== 0);
  if (isWhole || error) return reply;
  const [quoted] = addedBy(next, call);
  if (quoted?.role === "assistant") return replyOfMessages([quoted]);
  const toolCalls = callsRunBetween(tools, call.start, next?.start);
  return toolCalls.length > 0 ? { text: "", ...reply, toolCalls } : reply;
}

/** What the next input has beyond this call's, if it goes on from it. */
function addedBy(next: CallSpan | undefined, call: CallSpan): Message[] {
  const [before, after = []] = [call.draft.input.messages, next?.draft.input.messages];
  return before.length > 0 && isSameJson(before.at(-1), after[before.length - 1]) ? after.slice(before.length) : [];
}

/** Such as those that an agent's generated code calls. */
function warnOfStrays(context: ReadContext, strays: ToolSpan[]): void {
  const [first] = strays;
  if (!first) return;
  const place = `${JSON.stringify(excerpt(first.name, 40))} in span ${excerpt(first.spanId, 36)}`;
  context.warn(`Left out ${counted(strays.length, "tool call")} that no captured reply asks for, first ${place}.`);
}

function partialHeaderOf(calls: CallSpan[]): Header | undefined {
  const withInput = calls.filter(({ draft }) => draft.input.messages.length > 0).length;
  if (withInput === calls.length) return undefined;
  const reason = `${withInput > 0 ? "Some" : "The"} calls were exported without their messages; turn on content capture.`;
  return { fidelity: "partial", fidelityNote: reason, notReplayable: withInput > 0 ? undefined : reason };
}
