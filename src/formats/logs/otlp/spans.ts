/** The spans and log records of a document: OTLP/JSON, its older spellings, Tempo's, Jaeger's or the Python SDK's. */
import * as z from "zod";
import { asObject, asText, inCamelCase, isObject, type JsonObject } from "../../../wire/json.ts";
import type { Ledger } from "../../ledger.ts";
import * as maybe from "../../shared/maybe.ts";
import { millisecondsOf } from "../../shared/time.ts";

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
  return z.preprocess((raw) => (isObject(raw) ? inCamelCase(raw) : raw), schema);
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

const Id = z.union([z.string(), z.number().transform(String)]);

const FlatEvents = maybe.list(z.object({ name: maybe.string, event_name: maybe.text, attributes: Attributes }));

/** A span that stands alone, with plain attributes: as Python's SDK prints it, or as a store of traces exports it. */
export const FlatSpan: z.ZodType<Span> = z
  .preprocess(
    (raw) => (isObject(raw) ? inCamelCase({ ...raw, ...asObject(raw.context) }) : raw),
    z.looseObject({
      traceId: Id,
      spanId: Id,
      parent: maybe.object({ span_id: maybe.id }),
      attributes: z.looseObject({}),
      events: FlatEvents,
      spanEvents: FlatEvents,
      status: maybe.record,
    }),
  )
  .transform(({ traceId, spanId, parent, attributes, events, spanEvents, status, ...its }) => ({
    traceId,
    spanId,
    parentId: maybe.id.parse(its.parentId ?? its.parentSpanId) ?? parent.span_id,
    start: millisecondsOf(its.startTime ?? its.startTimeUnixNano) || 0,
    end: millisecondsOf(its.endTime ?? its.endTimeUnixNano) || 0,
    attributes,
    events: [...events, ...spanEvents].map(({ event_name, name = event_name, attributes }) => ({ name, attributes })),
    error: /error$/i.test(asText(status.status_code ?? status.code))
      ? asText(status.description ?? status.message)
      : undefined,
  }));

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
  if (record.attributes) return { spans: [ledger.parse(FlatSpan, record) ?? []].flat(), logs: [] };
  if (Array.isArray(record.spans)) return { spans: ledger.parseEach(FlatSpan, record.spans, "span"), logs: [] };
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
