/** OpenTelemetry traces. Spans come in no order, so the model calls among them are held until the end. */
import * as z from "zod";
import type { ToolResult } from "../../../trace/events.ts";
import { anyRecord, type Format, type LogReader, type ReadContext } from "../../format.ts";
import { applyNotes } from "../../shared/notes.ts";
import { type Header, importRun } from "../../shared/run.ts";
import { distinctCalls, groupBy, groupIntoRuns } from "./arrange.ts";
import { type CallSpan, createCallReader, isModelCall, readToolSpan, type ToolSpan } from "./call.ts";
import { readDocument, type Span, type SpanLog } from "./spans.ts";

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
      const toolsByTrace = groupBy(tools, ({ traceId }) => traceId);
      for (const run of groupIntoRuns(distinctCalls(calls))) writeRun(context, run, toolsByTrace);
    },
  };
}

function writeRun(context: ReadContext, calls: CallSpan[], toolsByTrace: Map<string, ToolSpan[]>): void {
  const run = importRun(context, calls[0]?.ours?.notes.run ?? headerOf(calls));
  for (const [at, call] of calls.entries()) {
    const notes = call.ours?.notes;
    run.turn(notes ? applyNotes(call.draft, notes, at + 1) : call.draft);
    // Every other turn's results are in the input after it.
    const results = at === calls.length - 1 ? resultsOf(call, toolsByTrace.get(call.traceId) ?? []) : [];
    if (notes?.outcome) run.outcome(notes.outcome);
    else if (results.length > 0) run.outcome({ results });
  }
  run.close(calls.at(-1)?.ours?.notes.end);
}

function headerOf(calls: CallSpan[]): Header {
  const withInput = calls.filter(({ draft }) => draft.input.messages.length > 0).length;
  if (withInput === calls.length) return { fidelity: "exact" };
  const reason = `${withInput > 0 ? "Some" : "The"} spans hold no messages; turn on content capture in the instrumentation.`;
  return { fidelity: "partial", fidelityNote: reason, notReplayable: withInput > 0 ? undefined : reason };
}

function resultsOf({ draft, start }: CallSpan, tools: ToolSpan[]): ToolResult[] {
  const later = tools.filter((tool) => tool.start >= start).map(({ result }) => result);
  return (draft.reply?.toolCalls ?? []).flatMap(({ id, name }) => {
    const at = later.findIndex((result) => (result.callId && id ? result.callId === id : result.name === name));
    return at < 0 ? [] : later.splice(at, 1);
  });
}
