/** One request to one model, with every way that it can fail turned into a `CallError`. */
import { codeOf, messageOf } from "../trace/errors.ts";
import type { CallError } from "../trace/events.ts";
import { describeCall, type Input, type Reply } from "../trace/message.ts";
import { createRedactor } from "../trace/redact.ts";
import type { Answer } from "../wire/codec.ts";
import { defined } from "../wire/json.ts";
import { type Model, Refusal } from "./providers/provider.ts";
import { providerOf } from "./providers/table.ts";

/** Has a reply or an error, never both. */
export type Sampled = Answer & { notes: string[]; retryAfterMs?: number };

export type Limits = { timeoutMs: number; abort?: AbortSignal };

export const CANCELLED: CallError = { kind: "cancelled", message: "The call was cancelled." };

/** Every model call, of the agent and of an experiment, is made here. */
export async function sample(model: Model, input: Input, limits: Limits): Promise<Sampled> {
  const provider = providerOf(model);
  const { body, notes, restore } = provider.translate(model, input);
  const answer = await withinLimits(model, limits, (signal) => provider.send(model, body, signal));
  if (answer instanceof Refusal) return { error: answer.error, retryAfterMs: answer.retryAfterMs, notes };
  const { reply, error = faultIn(reply, model), ...rest } = answer;
  if (reply && !error) return { ...rest, reply: restore(reply), notes };
  return { ...rest, error: withoutKey(error, model), notes };
}

/** The deadline is ours: neither SDK's covers the body, and Google's holds the process open. */
export async function withinLimits<T>(
  model: Model,
  { timeoutMs, abort }: Limits,
  send: (signal: AbortSignal) => Promise<T>,
): Promise<T | Refusal> {
  if (abort?.aborted) return new Refusal(CANCELLED);
  const deadline = AbortSignal.timeout(timeoutMs);
  try {
    return await send(abort ? AbortSignal.any([abort, deadline]) : deadline);
  } catch (thrown) {
    if (abort?.aborted) return new Refusal(CANCELLED);
    if (deadline.aborted) return new Refusal({ kind: "timeout", message: `No answer within ${timeoutMs / 1000} s.` });
    if (!model.baseUrl) throw thrown;
    const { error, retryAfterMs } = thrown instanceof Refusal ? thrown : new Refusal(connectionError(thrown, model));
    return new Refusal(withoutKey(error, model), retryAfterMs);
  }
}

/** Providers echo a key that they refuse. */
function withoutKey<T>(value: T, model: Model): T {
  const key = model.key() ?? "";
  // A short one is a placeholder, and removing it would shred the message.
  return createRedactor(key.length < 8 ? [] : [key]).value(value);
}

/** A connection that was made and then broke, as against one that could not be made. */
const BROKEN = /^(?:ECONNRESET|EPIPE|UND_ERR_(?:SOCKET|RES_CONTENT_LENGTH_MISMATCH|HEADERS_TIMEOUT|BODY_TIMEOUT))$/;

function connectionError(thrown: unknown, model: Model): CallError {
  if (thrown instanceof Error && thrown.cause) return connectionError(thrown.cause, model);
  const { origin } = new URL(model.baseUrl);
  const reason = codeOf(thrown) ?? messageOf(thrown);
  if (thrown instanceof SyntaxError) {
    if (reason === "Unexpected end of JSON input") return { kind: "empty", message: "The reply was empty." };
    return { kind: "unreachable", message: `${origin} answered with something other than a reply (${reason}).` };
  }
  return BROKEN.test(reason)
    ? { kind: "network", message: `The connection to ${origin} broke (${reason}).` }
    : { kind: "unreachable", message: `Cannot reach ${origin} (${reason}).` };
}

/** HTTP 200 can still mean failure. Whatever such a reply holds is never acted on. */
function faultIn(reply: Reply | undefined, { provider }: Model): CallError | undefined {
  const { text = "", toolCalls = [], finish, providerFinish } = reply ?? {};
  const message = `The reply ended with ${providerFinish}.`;
  if (finish === "blocked") return { kind: "blocked", message: `The provider blocked the reply (${providerFinish}).` };
  if (finish === "malformed") {
    const failedGeneration = toolCalls.map(describeCall).join("\n") || undefined;
    return defined({ kind: "malformed", message, failedGeneration });
  }
  // Gemini's unknown reasons are failures. Other servers have words of their own for an ordinary end.
  if (finish === "other" && provider === "gemini") return { kind: "unfinished", message };
  if (text.trim() !== "" || toolCalls.length > 0) return undefined;
  return finish === "length"
    ? { kind: "truncated", message: `The output limit was spent before anything was said (${providerFinish}).` }
    : { kind: "empty", message: `The reply was empty${providerFinish ? ` (${providerFinish})` : ""}.` };
}
