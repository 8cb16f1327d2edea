/** A model call that a tracing service exports, as a span. */
import type { Reply, Usage } from "../../../trace/message.ts";
import { readError } from "../../shared/errors.ts";
import { elapsed, millisecondsOf } from "../../shared/time.ts";
import type { Fields } from "../calls/fields.ts";
import { createRequestReader } from "../calls/request.ts";
import { readResponse } from "../calls/response.ts";
import type { CallSpan } from "../otlp/call.ts";

export type TracedCall = Pick<CallSpan, "traceId" | "spanId" | "parentId" | "conversation"> & {
  start?: string;
  end?: string;
  error?: string;
  /** The request and the reply, in any shape that a home-made log may have them. */
  fields: Fields;
  /** Request settings that stand beside the messages. */
  settings: Record<string, unknown>;
  finish?: Pick<Reply, "finish" | "providerFinish">;
  model?: string;
  provider?: string;
  usage?: Usage;
};

/** In milliseconds since 1970. A record with no time comes first. */
export function momentOf(time: string | undefined): number {
  return millisecondsOf(time) || 0;
}

export function spansOf(calls: TracedCall[]): CallSpan[] {
  const readRequest = createRequestReader();
  return calls
    .toSorted((a, b) => momentOf(a.start) - momentOf(b.start))
    .map(({ traceId, spanId, parentId, conversation, start, end, ...call }) => {
      const { input, model } = readRequest(call.fields, call.settings);
      const { reply, error, usage, modelVersion } = readResponse(call.fields, {});
      const hasFailed = call.error && !reply?.text && !reply?.toolCalls.length;
      const draft = {
        timestamp: start,
        latencyMs: elapsed(start, end),
        provider: call.provider,
        model: call.model ?? model ?? modelVersion,
        modelVersion,
        input,
        reply: hasFailed ? undefined : reply && { ...call.finish, ...reply },
        error: call.error ? readError(call.error) : error,
        usage: call.usage ?? usage,
      };
      return { traceId, spanId, parentId, conversation, start: momentOf(start), end: momentOf(end ?? start), draft };
    });
}
