/** The spans and log records of a document: OTLP/JSON, its older spellings, Tempo's, Jaeger's or the Python SDK's. */
import * as z from "zod";
import { asText, isObject, type JsonObject } from "../../../wire/json.ts";
import type { Ledger } from "../../ledger.ts";
import * as maybe from "../../shared/maybe.ts";
import { readTime } from "../../shared/time.ts";

export type SpanEvent = { name: string; attributes: JsonObject };

export type Span = {
  traceId: string;
  spanId: string;
  parentId?: string;
  /** Milliseconds since 1970, with a fraction. */
  start: number;
  end: number;
  attributes: JsonObject;
  events: SpanEvent[];
  /** Set when the span failed. */
  error?: string;
};

export type SpanLog = SpanEvent & { spanId: string };

/** Protobuf's JSON may spell any field in snake case. */
function inEitherCase<T>(schema: z.ZodType<T>): z.ZodType<T> {
  const camel = (key: string) => key.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase());
  const respell = (raw: JsonObject) =>
    Object.fromEntries(Object.entries(raw).map(([key, value]) => [camel(key), value]));
  return z.preprocess((raw) => (isObject(raw) ? respell(raw) : raw), schema);
}

/** 64-bit integers come as strings. */
const Integer = z.union([z.number(), z.string().transform(Number).pipe(z.number())]).catch(0);

const Attributes = maybe.via(readAttributes);

const OtlpSpan = inEitherCase(
  z.object({
    traceId: maybe.text,
    spanId: maybe.text,
    parentSpanId: maybe.string,
    startTimeUnixNano: Integer,
    endTimeUnixNano: Integer,
    attributes: Attributes,
    events: maybe.list(z.object({ name: maybe.text, attributes: Attributes })),
    status: maybe.object({ code: maybe.anything, message: maybe.text }),
  }),
).transform(
  ({ parentSpanId, startTimeUnixNano, endTimeUnixNano, status, ...span }): Span => ({
    ...span,
    parentId: parentSpanId,
    start: startTimeUnixNano / 1e6,
    end: endTimeUnixNano / 1e6,
    error: status.code === 2 || status.code === "STATUS_CODE_ERROR" ? status.message : undefined,
  }),
);

const JaegerSpan = z
  .object({
    traceID: maybe.text,
    spanID: maybe.text,
    references: maybe.list(z.object({ spanID: maybe.string })),
    startTime: Integer,
    duration: Integer,
    tags: Attributes,
    logs: maybe.list(z.object({ fields: Attributes })),
  })
  .transform(
    ({ traceID, spanID, references, startTime, duration, tags, logs }): Span => ({
      traceId: traceID,
      spanId: spanID,
      parentId: references[0]?.spanID,
      start: startTime / 1e3,
      end: (startTime + duration) / 1e3,
      attributes: tags,
      events: logs.map(({ fields }) => ({ name: asText(fields.event), attributes: fields })),
      error: tags.error === true ? asText(tags["otel.status_description"]) : undefined,
    }),
  );

/** Python's SDK prints a span this way, with its `ConsoleSpanExporter` or `to_json`. */
export const PrintedSpan = z
  .object({
    context: z.object({ trace_id: z.string(), span_id: z.string() }),
    parent_id: maybe.string,
    start_time: z.string(),
    end_time: maybe.anything,
    attributes: z.looseObject({}),
    events: maybe.list(z.object({ name: maybe.text, attributes: Attributes })),
    status: maybe.object({ status_code: maybe.string, description: maybe.text }),
  })
  .transform(
    ({ context, parent_id, start_time, end_time, attributes, events, status }): Span => ({
      traceId: context.trace_id,
      spanId: context.span_id,
      parentId: parent_id,
      start: Date.parse(readTime(start_time) ?? "") || 0,
      end: Date.parse(readTime(end_time) ?? "") || 0,
      attributes,
      events,
      error: status.status_code === "ERROR" ? status.description : undefined,
    }),
  );

/** Some instrumentations send the messages as log records, beside the span that they belong to. */
const LogRecord = z
  .object({
    spanId: maybe.text,
    eventName: maybe.string,
    attributes: Attributes,
    body: maybe.via(readValue).pipe(maybe.json(maybe.record)),
  })
  .transform(({ spanId, eventName, attributes, body }): SpanLog => {
    const all = { ...attributes, ...body };
    return { spanId, name: eventName ?? asText(all["event.name"]), attributes: all };
  });

const Scopes = maybe.list(z.object({ spans: maybe.items }));
const Resources = maybe.list(inEitherCase(z.object({ scopeSpans: Scopes, instrumentationLibrarySpans: Scopes })));
const ScopeLogs = maybe.list(z.object({ logRecords: maybe.list(LogRecord) }));

const Document = inEitherCase(
  maybe.object({
    resourceSpans: Resources,
    batches: Resources,
    data: Scopes,
    resourceLogs: maybe.list(z.object({ scopeLogs: ScopeLogs })),
  }),
);

export function readDocument(record: JsonObject, ledger: Ledger): { spans: Span[]; logs: SpanLog[] } {
  if (record.context) return { spans: [ledger.parse(PrintedSpan, record) ?? []].flat(), logs: [] };
  const { resourceSpans, batches, data, resourceLogs } = Document.parse(record.trace ?? record.result ?? record);
  const scopes = [...resourceSpans, ...batches].flatMap((one) => [
    ...one.scopeSpans,
    ...one.instrumentationLibrarySpans,
  ]);
  const [shape, holders] = scopes.length > 0 ? [OtlpSpan, scopes] : [JaegerSpan, data];
  const spans = holders.flatMap((holder) => holder.spans);
  return {
    spans: ledger.parseEach<Span>(shape, spans, "span"),
    logs: resourceLogs.flatMap(({ scopeLogs }) => scopeLogs).flatMap(({ logRecords }) => logRecords),
  };
}

function readAttributes(raw: unknown): JsonObject {
  if (!Array.isArray(raw)) return isObject(raw) ? raw : {};
  return Object.fromEntries(raw.filter(isObject).map(({ key, value }) => [asText(key), readValue(value)]));
}

const Values = maybe.object({ values: maybe.items });

/** A value is an object whose one key names its type: `{intValue: "5"}`. */
function readValue(raw: unknown): unknown {
  if (!isObject(raw)) return raw;
  const [type = "", value] = Object.entries(raw)[0] ?? [];
  if (type.startsWith("array")) return Values.parse(value).values.map(readValue);
  if (type.startsWith("kvlist")) return readAttributes(Values.parse(value).values);
  return type.startsWith("int") ? Integer.parse(value) : value;
}

/** The list that was flattened into `PREFIX.0.a`, `PREFIX.0.b`, `PREFIX.1.a`…, with what follows each index as its keys. */
export function listUnder(attributes: JsonObject, prefix: string): JsonObject[] {
  const items = new Map<number, [string, unknown][]>();
  for (const key in attributes) {
    const [, index, rest] = (key.startsWith(prefix) && /^\.(\d+)\.(.+)$/.exec(key.slice(prefix.length))) || [];
    if (rest === undefined) continue;
    const entries = items.get(Number(index)) ?? [];
    entries.push([rest, attributes[key]]);
    items.set(Number(index), entries);
  }
  return [...items].sort(([a], [b]) => a - b).map(([, entries]) => Object.fromEntries(entries));
}
