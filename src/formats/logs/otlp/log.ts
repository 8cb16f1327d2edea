/** OpenTelemetry traces. Spans come in no order, so the model calls among them are held until the end. */

import * as z from "zod";
import { groupBy } from "../../../trace/group-by.ts";
import { excerpt } from "../../../trace/text.ts";
import { anyRecord, type Format, type LogReader, type ReadContext } from "../../format.ts";
import { type CallSpan, createCallReader, isModelCall, isStrangeCall } from "./call.ts";
import { writeRuns } from "./runs.ts";
import { FlatSpan, readDocument, type Span, type SpanLog } from "./spans.ts";
import { readToolSpan, type ToolSpan } from "./tools.ts";

const list = z.array(z.object({}));
const Spans = z.union([
  z.object({ resourceSpans: list }),
  z.object({ resource_spans: list }),
  z.object({ resourceLogs: list }),
]);

/** A home-made call log may have a span's ids too, but not OpenTelemetry's dotted names. */
const Telltale = FlatSpan.refine(({ attributes }) => Object.keys(attributes).some((name) => name.includes(".")));

export const otlp: Format = {
  name: "otlp",
  title: "OTLP JSON (OpenInference or GenAI attributes)",
  recognises: anyRecord(
    z.union([
      Spans,
      Telltale,
      z.object({ spans: z.tuple([Telltale], z.unknown()) }),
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
      writeRuns(context, calls, tools, { fidelity: "exact" });
    },
  };
}
