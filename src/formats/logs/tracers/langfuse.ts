/** Langfuse's observations: in a downloaded trace, as its API lists them, or as the rows of a bulk export. */
import * as z from "zod";
import type { Usage } from "../../../trace/message.ts";
import { dialectOfReply } from "../../../wire/decode.ts";
import {
  asObjects,
  asText,
  inCamelCase,
  isObject,
  type JsonObject,
  nonEmpty,
  parseJson,
  sumOf,
} from "../../../wire/json.ts";
import { type Format, fits, type LogReader, type ReadContext, specimensOf } from "../../format.ts";
import * as maybe from "../../shared/maybe.ts";
import { isMessage, usageOf } from "../../shared/messages.ts";
import type { Fields } from "../calls/fields.ts";
import { blocksOrText, partsContent } from "../otlp/genai.ts";
import { writeRuns } from "../otlp/runs.ts";
import { type ToolSpan, toolIn } from "../otlp/tools.ts";
import { momentOf, spansOf, type TracedCall } from "./calls.ts";

/** Exports hold an input or output as a string of JSON, even when it is only text. */
const payload = maybe.via(
  (raw) => (typeof raw === "string" && raw.startsWith('"') ? parseJson(raw) : null) ?? raw ?? undefined,
);

const Counts = maybe.json(maybe.of(z.record(z.string(), z.coerce.number())));

const Observation = z.object({
  id: z.string(),
  traceId: z.string(),
  type: z.string().regex(/^[A-Z]+$/),
  parentObservationId: maybe.string,
  sessionId: maybe.string,
  name: maybe.text,
  startTime: maybe.time,
  endTime: maybe.time,
  level: maybe.string,
  statusMessage: maybe.string,
  model: maybe.string,
  providedModelName: maybe.string,
  /** Of a span that came by OpenTelemetry. */
  metadata: maybe.json(maybe.object({ attributes: maybe.json(maybe.record) })),
  modelParameters: maybe.json(maybe.record),
  input: payload,
  output: payload,
  usageDetails: Counts,
  usage: maybe.object({ input: maybe.number, output: maybe.number }),
  totalCost: maybe.number,
  calculatedTotalCost: maybe.number,
});
type Observation = z.infer<typeof Observation>;

const Telltale = Observation.pick({ id: true, traceId: true, type: true }).extend({ startTime: z.string() });

export const langfuse: Format = {
  name: "langfuse",
  title: "Langfuse",
  recognises: (sample) =>
    specimensOf(sample).some((record) => observationsIn(record).some((raw) => fits(Telltale, raw))),
  open,
};

/** Bulk exports and the Python SDK spell the fields with underscores. */
function observationsIn(record: JsonObject, session?: unknown): JsonObject[] {
  const { observations, data, traces, trace, sessionId = record.session_id ?? session } = record;
  const inner = observations ?? traces ?? trace ?? (Array.isArray(data) ? data : undefined);
  if (inner === undefined)
    return "traceId" in record || "trace_id" in record ? [{ sessionId, ...inCamelCase(record) }] : [];
  const named = sessionId ?? maybe.record.parse(trace).sessionId;
  return maybe
    .list(maybe.record)
    .parse(inner)
    .flatMap((item) => observationsIn(item, named));
}

const NOTE = "Each input is as the integration reported it, which may leave out the tool schemas and the calls' ids.";

function open(context: ReadContext): LogReader {
  const all = new Map<string, Observation>();
  return {
    add(record) {
      const raws = observationsIn(record);
      if (raws.length === 0) context.skip("it holds no observations");
      for (const one of context.parseEach(Observation, raws, "observation")) all.set(one.id, one);
    },
    finish() {
      const ofType = (type: string) => [...all.values()].filter((one) => one.type === type);
      const calls = innermost(ofType("GENERATION"));
      const header = { fidelity: "reconstructed", fidelityNote: NOTE } as const;
      writeRuns(context, spansOf(calls.map(callOf)), ofType("TOOL").map(toolOf), header);
    },
  };
}

/** Some integrations also mark the spans around model calls as generations, and report the last reply better there. */
function innermost(generations: Observation[]): Observation[] {
  const ordered = generations.toSorted((a, b) => (a.startTime ?? "").localeCompare(b.startTime ?? ""));
  const lastWithin = new Map(ordered.map((one) => [one.parentObservationId, one]));
  const outputs = new Map(ordered.map(({ id, output }) => [lastWithin.get(id), output]));
  return ordered
    .filter(({ id }) => !lastWithin.has(id))
    .map((one) => {
      const outer = outputs.get(one);
      return one.output === undefined || dialectOfReply(maybe.structured(outer)) ? { ...one, output: outer } : one;
    });
}

function spanOf({ id, traceId, parentObservationId, level, statusMessage = "It failed." }: Observation) {
  return { spanId: id, traceId, parentId: parentObservationId, error: level === "ERROR" ? statusMessage : undefined };
}

function toolOf(one: Observation): ToolSpan {
  const { name, callId } = toolIn(one.metadata.attributes);
  const output = one.output === undefined ? undefined : asText(one.output);
  return { ...spanOf(one), start: momentOf(one.startTime), name: name || one.name, callId, args: one.input, output };
}

function callOf(one: Observation): TracedCall {
  return {
    ...spanOf(one),
    start: one.startTime,
    conversation: one.sessionId,
    end: one.endTime,
    model: one.model ?? one.providedModelName,
    fields: { ...requestIn(one.input), ...replyIn(one.output) },
    settings: one.modelParameters,
    usage: usageIn(one),
  };
}

/** The LangChain integration lists each tool's schema after the messages, as if it were one. */
const ListedTool = z.object({
  role: z.literal("tool"),
  content: z.union([
    z.looseObject({ function: z.looseObject({}) }),
    z.looseObject({ input_schema: z.looseObject({}) }),
  ]),
});

/** Messages by OpenTelemetry's conventions. */
const InParts = z.tuple(
  [z.object({ role: z.string(), parts: z.tuple([z.object({ type: z.string() })], z.unknown()) })],
  z.unknown(),
);

function requestIn(input: unknown): Fields {
  const list = maybe.structured(input);
  if (!Array.isArray(list) && isMessage(list)) return { prompt: list };
  if (fits(InParts, list)) return { prompt: partsContent({ "gen_ai.input.messages": list }).input };
  if (!Array.isArray(list) || !list.some(isMessage)) return { prompt: input };
  const prompt = asObjects(list).filter((item) => !fits(ListedTool, item));
  return {
    prompt: prompt.map((message) => ({ ...message, content: blocksOrText(message.content) })),
    tools: nonEmpty(
      maybe
        .list(ListedTool)
        .parse(list)
        .map(({ content }) => content),
    ),
  };
}

/** The AI SDK reports a reply that only calls tools as the list of its calls. */
const Calls = z.array(z.object({ toolCallId: z.string(), toolName: z.string() })).min(1);

function replyIn(output: unknown): Fields {
  const value = maybe.structured(output);
  if (fits(InParts, value)) return { reply: partsContent({ "gen_ai.output.messages": value }).output };
  if (fits(Calls, value)) return { reply: "", tool_calls: value };
  const { role, content, tool_calls, message, finish_reason } = maybe.record.parse(value);
  // OpenTelemetry's event `gen_ai.choice`.
  if (finish_reason && typeof message === "string")
    return { reply: { role: "assistant", content: blocksOrText(message) } };
  // Google's ADK reports one candidate.
  if (isObject(content) && content.parts) return { reply: { candidates: [value] } };
  if (typeof tool_calls === "string") return { reply: asText(content), tool_calls };
  return { reply: role || tool_calls || Array.isArray(value) ? value : output };
}

/** Each count is meant to leave out the others, so the input is the sum of every kind of input. */
function usageIn({ usageDetails = {}, usage, totalCost, calculatedTotalCost }: Observation): Usage | undefined {
  const sum = (name: RegExp) => sumOf(...Object.entries(usageDetails).map(([key, count]) => name.test(key) && count));
  const [input = 0, output = 0] = [sum(/input/), sum(/output/)];
  const overlaps = input + output > (usageDetails.total ?? Number.POSITIVE_INFINITY);
  const counts = overlaps ? usageDetails : input > 0 ? { input, output } : usage;
  if (!counts.input) return undefined;
  return usageOf({
    input: counts.input,
    output: counts.output,
    cached: sum(/cached|cache_read/),
    cacheWrite: sum(/cache_(?:creation|write)/),
    reasoning: sum(/reasoning/),
    dollars: totalCost || calculatedTotalCost || undefined,
  });
}
