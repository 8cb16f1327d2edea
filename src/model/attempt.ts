/** One request to one model, with every way that it can fail turned into a `CallError`. */
import { codeOf, messageOf } from "../trace/errors.ts";
import type { CallError } from "../trace/events.ts";
import { describeCall, type Input, type Reply } from "../trace/message.ts";
import { createRedactor } from "../trace/redact.ts";
import { excerpt } from "../trace/text.ts";
import type { Answer } from "../wire/codec.ts";
import { decodeReply } from "../wire/decode.ts";
import { retryDelayMs } from "../wire/errors.ts";
import { defined } from "../wire/json.ts";
import type { Model, RemoteModel } from "./models.ts";
import { offlineReply } from "./offline.ts";
import { requestFor } from "./request.ts";
import { type Received, sendRequest } from "./transport.ts";

/** Has a reply or an error, never both. */
export type Tried = Answer & { notes: string[]; retryAfterMs?: number };

export type Limits = { timeoutMs: number; abort?: AbortSignal };

export const CANCELLED: CallError = { kind: "cancelled", message: "The call was cancelled." };

export async function attempt(model: Model, input: Input, limits: Limits): Promise<Tried> {
  if (model.provider === "offline") return { reply: offlineReply(input, model.variant), notes: [] };
  const { body, notes, restore } = requestFor(model, input);
  const received = await withinLimits(model, limits, (abort) => sendRequest(model, body, abort));
  if ("kind" in received) return { error: received, notes };
  const dialect = model.provider === "gemini" ? "gemini" : "chat";
  const { reply, error, ...answer } = decodeReply(received.text, { dialect, status: received.status });
  const failure = error ?? (reply ? faultIn(reply, model) : notAReply(received, model));
  if (reply && !failure) return { ...answer, reply: restore(reply), notes };
  const retryAfterMs = retryDelayMs(received.text, received.retryAfter);
  return { ...answer, error: withoutKey(failure, model), notes, retryAfterMs };
}

/** Providers echo a key that they refuse. */
export function withoutKey<T>(value: T, model: RemoteModel): T {
  const key = model.key() ?? "";
  // A short one is a placeholder, and removing it would shred the message.
  return createRedactor(key.length < 8 ? [] : [key]).value(value);
}

/** The deadline is ours: neither SDK's covers the body, and Google's holds the process open. */
export async function withinLimits(
  model: RemoteModel,
  { timeoutMs, abort }: Limits,
  send: (abort: AbortSignal) => Promise<Received>,
): Promise<Received | CallError> {
  if (abort?.aborted) return CANCELLED;
  const controller = new AbortController();
  const stop = () => controller.abort();
  const timer = setTimeout(stop, timeoutMs);
  abort?.addEventListener("abort", stop);
  try {
    return await send(controller.signal);
  } catch (error) {
    if (abort?.aborted) return CANCELLED;
    if (controller.signal.aborted) return { kind: "timeout", message: `No answer within ${timeoutMs / 1000} s.` };
    return networkError(error, model);
  } finally {
    clearTimeout(timer);
    abort?.removeEventListener("abort", stop);
  }
}

/** A connection that was made and then broke, as against one that could not be made. */
const BROKEN = /^(?:ECONNRESET|EPIPE|UND_ERR_(?:SOCKET|RES_CONTENT_LENGTH_MISMATCH|HEADERS_TIMEOUT|BODY_TIMEOUT))$/;

function networkError(error: unknown, { baseUrl }: RemoteModel): CallError {
  const cause = (error instanceof Error && error.cause) || error;
  const reason = codeOf(cause) ?? messageOf(cause);
  const { origin } = new URL(baseUrl);
  return BROKEN.test(reason)
    ? { kind: "network", message: `The connection to ${origin} broke (${reason}).` }
    : { kind: "unreachable", message: `Cannot reach ${origin} (${reason}).` };
}

function notAReply({ status, text }: Received, { baseUrl }: RemoteModel): CallError {
  if (/^\s*\{/.test(text) || (status < 300 && text === "")) return { kind: "empty", message: "The reply was empty." };
  const what = status >= 300 ? "a redirect" : `"${excerpt(text, 80)}"`;
  return { kind: "unreachable", message: `${new URL(baseUrl).origin} answered with ${what}, not a reply.`, status };
}

/** HTTP 200 can still mean failure. Whatever such a reply holds is never acted on. */
function faultIn({ text, toolCalls, finish, providerFinish }: Reply, { provider }: Model): CallError | undefined {
  const message = `The reply ended with ${providerFinish}.`;
  if (finish === "blocked") return { kind: "blocked", message: `The provider blocked the reply (${providerFinish}).` };
  if (finish === "malformed") {
    return defined({
      kind: "malformed",
      message,
      failedGeneration: toolCalls.map(describeCall).join("\n") || undefined,
    });
  }
  if (finish === "other" && provider === "gemini") return { kind: "unfinished", message };
  if (text.trim() !== "" || toolCalls.length > 0) return undefined;
  return finish === "length"
    ? { kind: "truncated", message: `The output limit was spent before anything was said (${providerFinish}).` }
    : { kind: "empty", message: `The reply was empty${providerFinish ? ` (${providerFinish})` : ""}.` };
}
