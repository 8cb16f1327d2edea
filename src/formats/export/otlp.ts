/** A run as one trace: a span for the run, and under it one for each model call and each tool call. */
import { type Attributes, type HrTime, SpanKind, SpanStatusCode, TraceFlags } from "@opentelemetry/api";
import { JsonTraceSerializer } from "@opentelemetry/otlp-transformer";
import { resourceFromAttributes } from "@opentelemetry/resources";
import type { ReadableSpan } from "@opentelemetry/sdk-trace-base";
import type { Finding } from "../../analysis/report.ts";
import { hashOf } from "../../trace/hash.ts";
import type { StoredRun } from "../../trace/run.ts";
import { defined } from "../../wire/json.ts";
import { callAttributes, runAttributes, toolAttributes } from "./attributes.ts";
import { exportedTurns } from "./turns.ts";

/** Times are in milliseconds. `key` tells the span from the others of its run. */
type Outline = {
  key: string;
  name: string;
  kind: SpanKind;
  start: number;
  end: number;
  attributes: Attributes;
  error?: string;
};

const ROOT = "run";

// Collectors commonly refuse a request of over 4 MB.
const BATCH_CHARACTERS = 1 << 20;

/** The text of one OTLP/JSON document, in pieces. */
export function* otlpDocument(run: StoredRun, findings: Finding[]): Generator<string> {
  let before = '{"resourceSpans":[';
  for (const batch of spanBatches(run, findings)) {
    const { resourceSpans } = JSON.parse(new TextDecoder().decode(JsonTraceSerializer.serializeRequest(batch)));
    yield before + JSON.stringify(resourceSpans).slice(1, -1);
    before = ",";
  }
  yield "]}\n";
}

export function* spanBatches(run: StoredRun, findings: Finding[]): Generator<ReadableSpan[]> {
  const toSpan = spanMaker(run);
  let batch: ReadableSpan[] = [];
  let size = 0;
  for (const outline of outlines(run, findings)) {
    if (size >= BATCH_CHARACTERS) {
      yield batch;
      [batch, size] = [[], 0];
    }
    batch.push(toSpan(outline));
    for (const [name, value] of Object.entries(outline.attributes)) size += name.length + String(value).length;
  }
  yield batch;
}

function* outlines(run: StoredRun, findings: Finding[]): Generator<Outline> {
  // Spans must have times, so turns without one are laid end to end.
  let clock = timeOf(run.header.timestamp) ?? Date.now();
  let [first, last] = [Number.POSITIVE_INFINITY, 0];

  for (const exported of exportedTurns(run)) {
    const { turn, timestamp, latencyMs, model, error, reply, outcome } = exported.turn;
    const start = timeOf(timestamp) ?? clock;
    const end = start + Math.max(1, latencyMs ?? 1);
    const attributes = callAttributes(exported, findings);
    yield {
      key: `${turn}`,
      name: `chat ${model ?? ""}`.trim(),
      kind: SpanKind.CLIENT,
      start,
      end,
      attributes,
      error: error?.message,
    };

    clock = Math.max(end, timeOf(outcome?.timestamp) ?? end);
    for (const [at, call] of (reply?.toolCalls ?? []).entries()) {
      const result = outcome?.results[at];
      const times = { start: end, end: clock };
      const name = `execute_tool ${call.name}`;
      yield {
        key: `${turn}.${at}`,
        name,
        kind: SpanKind.INTERNAL,
        ...times,
        attributes: toolAttributes(call, result),
        error: result?.isError ? "The tool failed." : undefined,
      };
    }
    [first, last] = [Math.min(first, start), Math.max(last, clock)];
  }
  const times = { start: Math.min(first, clock), end: Math.max(last, clock) };
  yield {
    key: ROOT,
    name: `invoke_agent ${run.id}`,
    kind: SpanKind.INTERNAL,
    ...times,
    attributes: runAttributes(run, findings),
  };
}

function timeOf(timestamp: string | undefined): number | undefined {
  const time = Date.parse(timestamp ?? "");
  return time > 0 ? time : undefined;
}

/** Ids come from the run's content, so that a collector sees a second export as the same trace. */
function spanMaker(run: StoredRun): (outline: Outline) => ReadableSpan {
  const { timestamp, task } = run.header;
  const traceId = hashOf(JSON.stringify([run.id, run.path, timestamp, task]));
  const resource = resourceFromAttributes({ "service.name": process.env.OTEL_SERVICE_NAME || "turnscope" });
  const contextOf = (key: string) => ({
    traceId,
    spanId: hashOf(traceId + key).slice(0, 16),
    traceFlags: TraceFlags.SAMPLED,
  });

  return ({ key, name, kind, start, end, attributes, error }) => ({
    name,
    kind,
    spanContext: () => contextOf(key),
    parentSpanContext: key === ROOT ? undefined : contextOf(ROOT),
    startTime: hrTime(start),
    endTime: hrTime(end),
    duration: hrTime(end - start),
    status: error === undefined ? { code: SpanStatusCode.UNSET } : { code: SpanStatusCode.ERROR, message: error },
    attributes: defined({ ...attributes, "gen_ai.conversation.id": `${run.id}-${traceId.slice(0, 8)}` }),
    links: [],
    events: [],
    ended: true,
    resource,
    instrumentationScope: { name: "turnscope" },
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  });
}

function hrTime(milliseconds: number): HrTime {
  return [Math.floor(milliseconds / 1000), Math.floor((milliseconds % 1000) * 1e6)];
}
