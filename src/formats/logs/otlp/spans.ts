/** The spans and log records of a document: OTLP/JSON, its older spellings, Tempo's `batches`, or Jaeger's export. */
import {
  asList,
  asObject,
  asObjects,
  asString,
  asText,
  isObject,
  type JsonObject,
  parseJson,
} from "../../../wire/json.ts";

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

export function spansIn(document: JsonObject): Span[] {
  const scopes = asObjects(document.resourceSpans ?? document.resource_spans ?? document.batches).flatMap((resource) =>
    asObjects(resource.scopeSpans ?? resource.scope_spans ?? resource.instrumentationLibrarySpans),
  );
  if (scopes.length > 0) return scopes.flatMap(({ spans }) => asObjects(spans)).map(readSpan);
  if (document.trace ?? document.result) return spansIn(asObject(document.trace ?? document.result));
  return asObjects(document.data).flatMap(({ spans }) => asObjects(spans).map(readJaegerSpan));
}

/** Some instrumentations send the messages as log records, beside the span that they belong to. */
export function logsIn(document: JsonObject): (SpanEvent & { spanId: string })[] {
  return asObjects(document.resourceLogs)
    .flatMap(({ scopeLogs }) => asObjects(scopeLogs))
    .flatMap(({ logRecords }) => asObjects(logRecords))
    .map((record) => {
      const attributes = { ...readAttributes(record.attributes), ...asObject(structured(readValue(record.body))) };
      return { spanId: asText(record.spanId), name: asText(record.eventName ?? attributes["event.name"]), attributes };
    });
}

function readSpan(span: JsonObject): Span {
  const { code, message } = asObject(span.status);
  return {
    traceId: asText(span.traceId ?? span.trace_id),
    spanId: asText(span.spanId ?? span.span_id),
    parentId: asString(span.parentSpanId ?? span.parent_span_id),
    start: numberOf(span.startTimeUnixNano ?? span.start_time_unix_nano) / 1e6,
    end: numberOf(span.endTimeUnixNano ?? span.end_time_unix_nano) / 1e6,
    attributes: readAttributes(span.attributes),
    events: asObjects(span.events).map(({ name, attributes }) => ({
      name: asText(name),
      attributes: readAttributes(attributes),
    })),
    error: code === 2 || code === "STATUS_CODE_ERROR" ? asText(message) : undefined,
  };
}

function readJaegerSpan(span: JsonObject): Span {
  const attributes = readAttributes(span.tags);
  const events = asObjects(span.logs).map(({ fields }) => readAttributes(fields));
  return {
    traceId: asText(span.traceID),
    spanId: asText(span.spanID),
    parentId: asString(asObjects(span.references)[0]?.spanID),
    start: numberOf(span.startTime) / 1e3,
    end: (numberOf(span.startTime) + numberOf(span.duration)) / 1e3,
    attributes,
    events: events.map((fields) => ({ name: asText(fields.event), attributes: fields })),
    error: attributes.error === true ? asText(attributes["otel.status_description"]) : undefined,
  };
}

function readAttributes(raw: unknown): JsonObject {
  if (isObject(raw)) return raw;
  return Object.fromEntries(asObjects(raw).map(({ key, value }) => [asText(key), readValue(value)]));
}

function readValue(raw: unknown): unknown {
  if (!isObject(raw)) return raw;
  const [type = "", value] = Object.entries(raw)[0] ?? [];
  if (type.startsWith("array")) return asList(asObject(value).values).map(readValue);
  if (type.startsWith("kvlist")) return readAttributes(asList(asObject(value).values));
  return type.startsWith("int") ? numberOf(value) : value;
}

/** 64-bit integers come as strings. */
function numberOf(raw: unknown): number {
  const number = typeof raw === "string" || typeof raw === "number" ? Number(raw) : 0;
  return Number.isFinite(number) ? number : 0;
}

/** Most SDKs can only send a structure as a string of JSON. */
export function structured(value: unknown): unknown {
  return typeof value === "string" && /^\s*[[{]/.test(value) ? (parseJson(value) ?? value) : value;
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
