/** OpenTelemetry traces. Spans come in no order, so the model calls among them are held until the end. */

import * as z from "zod";
import { groupBy } from "../../../trace/group-by.ts";
import { STAND_INS } from "../../../trace/message.ts";
import { counted, excerpt } from "../../../trace/text.ts";
import { anyRecord, type Format, type LogReader, type ReadContext } from "../../format.ts";
import { applyNotes } from "../../shared/notes.ts";
import { type Header, importRun } from "../../shared/run.ts";
import { distinctCalls, groupIntoRuns } from "./arrange.ts";
import { type CallSpan, createCallReader, isModelCall, isStrangeCall } from "./call.ts";
import { PrintedSpan, readDocument, type Span, type SpanLog } from "./spans.ts";
import { distinctTools, readToolSpan, type ToolSpan, takeTools } from "./tools.ts";

const list = z.array(z.object({}));
const Spans = z.union([
  z.object({ resourceSpans: list }),
  z.object({ resource_spans: list }),
  z.object({ resourceLogs: list }),
]);

export const otlp: Format = {
  name: "otlp",
  title: "OTLP JSON (OpenInference or GenAI attributes)",
  recognises: anyRecord(
    z.union([
      Spans,
      PrintedSpan,
      z.object({ trace: Spans }),
      z.object({ result: Spans }),
      z.object({ batches: z.tuple([z.object({ resource: z.object({}) })], z.unknown()) }),
      z.object({ data: z.tuple([z.object({ traceID: z.string(), spans: list })], z.unknown()) }),
    ]),
  ),
  open,
};

function open(context: ReadContext): LogReader {
  const readCall = createCallReader();
  const calls: CallSpan[] = [];
  const tools: ToolSpan[] = [];
  /** Their messages may yet come, as log records. */
  const bare: Span[] = [];
  const logs: SpanLog[] = [];

  function addSpan(span: Span): void {
    const call = isModelCall(span) ? readCall(span) : undefined;
    const tool = readToolSpan(span);
    if (tool) tools.push(tool);
    else if (call?.draft.input.messages.length === 0) bare.push(span);
    else if (call) calls.push(call);
    else if (isStrangeCall(span)) context.miss("reply", `span ${excerpt(span.spanId, 32)}`);
  }

  return {
    add(document) {
      const { spans, logs: records } = readDocument(document, context);
      if (spans.length + records.length === 0) context.skip("it holds no spans");
      for (const record of records) if (record.name.startsWith("gen_ai.")) logs.push(record);
      spans.forEach(addSpan);
    },
    finish() {
      const logsBySpan = groupBy(logs, ({ spanId }) => spanId);
      for (const span of bare)
        calls.push(readCall({ ...span, events: [...span.events, ...(logsBySpan.get(span.spanId) ?? [])] }));
      const toolsByTrace = groupBy(distinctTools(tools), ({ traceId }) => traceId);
      // Our own export has each result in the notes of its call.
      for (const { ours, traceId } of calls) if (ours) toolsByTrace.delete(traceId);
      for (const run of groupIntoRuns(distinctCalls(calls))) writeRun(context, run, toolsByTrace);
      if (calls.length > 0) warnOfStrays(context, [...toolsByTrace.values()].flat());
    },
  };
}

function writeRun(context: ReadContext, calls: CallSpan[], toolsByTrace: Map<string, ToolSpan[]>): void {
  const run = importRun(context, calls[0]?.ours?.notes.run ?? headerOf(calls));
  const echoed = new Set(calls.flatMap(({ draft }) => draft.input.messages.flatMap(({ callId }) => callId ?? [])));
  for (const [at, call] of calls.entries()) {
    const [notes, next] = [call.ours?.notes, calls[at + 1]];
    const ran = takeTools(call, next?.start ?? Number.POSITIVE_INFINITY, toolsByTrace.get(call.traceId) ?? []);
    const toolCalls = ran.map((tool) => tool.call);
    const reply = call.draft.reply ?? (ran.length > 0 ? { text: "", toolCalls } : undefined);
    run.turn(notes ? applyNotes(call.draft, notes, at + 1) : { ...call.draft, reply });

    // A later input has the results as the model got them, which a tool's span may not.
    const isShown =
      toolCalls.some(({ id }) => id && echoed.has(id)) ||
      next?.draft.input.messages.some(({ role }) => role === "assistant" || role === "tool");
    const results = ran.map(({ result }) => result ?? { text: STAND_INS.result });
    if (notes?.outcome) run.outcome(notes.outcome);
    else if (!isShown && ran.some(({ result }) => result)) run.outcome({ results });
  }
  run.close(calls.at(-1)?.ours?.notes.end);
}

/** Such as those that an agent's generated code calls, or whose arguments were not captured. */
function warnOfStrays(context: ReadContext, strays: ToolSpan[]): void {
  const [first] = strays;
  if (!first) return;
  const place = `${JSON.stringify(excerpt(first.call.name, 40))} in span ${excerpt(first.spanId, 32)}`;
  context.warn(`Left out ${counted(strays.length, "tool call")} that no captured reply asks for, first ${place}.`);
}

function headerOf(calls: CallSpan[]): Header {
  const withInput = calls.filter(({ draft }) => draft.input.messages.length > 0).length;
  if (withInput === calls.length) return { fidelity: "exact" };
  const reason = `${withInput > 0 ? "Some" : "The"} spans hold no messages; turn on content capture in the instrumentation.`;
  return { fidelity: "partial", fidelityNote: reason, notReplayable: withInput > 0 ? undefined : reason };
}
