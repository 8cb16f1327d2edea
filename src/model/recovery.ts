/** What to do about a failed attempt: the whole retry policy, as pure functions. */
import type { CallError } from "../trace/events.ts";
import type { Input, Message } from "../trace/message.ts";
import { excerpt } from "../trace/text.ts";
import { IMAGE_PLACEHOLDER } from "../wire/translation.ts";
import { type Adjustment, adjustmentFor, capAt } from "./settings.ts";
import { MODEST_CAP, shrink } from "./shrink.ts";

export type Retry = { input: Input; waitMs?: number; note?: string; adjustment?: Adjustment };

export type FailedAttempt = {
  input: Input;
  error: CallError;
  retryAfterMs?: number;
  /** How many attempts at this model have now failed with this kind of error. */
  count: number;
  /** Another model can take the call, so long waits are not worth it. */
  hasFallback: boolean;
  /** The input is under test, so the model must be told nothing more and nothing less. */
  isExperiment: boolean;
};

const LONGEST_WAIT_MS = 65_000;
const LONGEST_WAIT_WITH_FALLBACK_MS = 10_000;
const FIRST_BACKOFF_MS = 500;
const MOST_MENDS = 6;

/** These do not pass, so the model is not asked again. */
export function isLasting({ kind }: CallError): boolean {
  return kind === "auth" || kind === "quota" || kind === "model";
}

/** Undefined when this model should not be tried again for this call. */
export function recover(failed: FailedAttempt): Retry | undefined {
  const { input, error, count } = failed;
  switch (error.kind) {
    case "rate-limit":
      return waitAndResend(failed, failed.isExperiment ? 6 : 3);
    case "server":
    case "network":
      return waitAndResend(failed, 3);
    case "unreachable":
    case "timeout":
      return waitAndResend(failed, 2);
    case "malformed":
      return correct(failed);
    case "empty":
    case "unfinished":
      return count > 1 ? undefined : (mendRequest(failed) ?? { input });
    case "truncated":
      return count > 1 ? undefined : liftCap(input);
    case "too-large":
      return count > 1 ? undefined : makeSmaller(failed);
    case "request":
      return count > MOST_MENDS
        ? undefined
        : (mendRequest(failed) ?? adjusted(input, adjustmentFor(input.params ?? {}, error.message)));
    default:
      return undefined;
  }
}

function waitAndResend(
  { input, retryAfterMs, count, hasFallback }: FailedAttempt,
  attempts: number,
): Retry | undefined {
  const waitMs = retryAfterMs ?? FIRST_BACKOFF_MS * 3 ** (count - 1);
  const longest = hasFallback ? LONGEST_WAIT_WITH_FALLBACK_MS : LONGEST_WAIT_MS;
  return count < attempts && waitMs <= longest ? { input, waitMs } : undefined;
}

/** Groq says what was wrong with the call, which is worth telling the model. Gemini does not. */
function correct({ input, error, count, isExperiment }: FailedAttempt): Retry | undefined {
  if (isExperiment || error.status === undefined) return count > 1 ? undefined : { input };
  if (count > 2) return undefined;
  const written = error.failedGeneration ? ` You wrote: ${excerpt(error.failedGeneration, 400)}` : "";
  const text = `Your last tool call was invalid and did not run: ${excerpt(error.message, 400)}${written}\nMake a valid call.`;
  return { input: { ...input, messages: [...input.messages, { role: "user", text }] }, note: `Added: ${text}` };
}

function adjusted(input: Input, adjustment: Adjustment | undefined): Retry | undefined {
  return (
    adjustment && {
      input: { ...input, params: adjustment.apply(input.params ?? {}) },
      note: adjustment.note,
      adjustment,
    }
  );
}

/** Groq counts the output limit, or a default one, towards a request's size. Only that may give way in an experiment. */
function makeSmaller({ input, error, isExperiment }: FailedAttempt): Retry | undefined {
  if (!isExperiment) return shrink(input, error.message);
  if ((input.params?.maxOutputTokens ?? Infinity) <= MODEST_CAP) return undefined;
  return adjusted(input, capAt(MODEST_CAP, "as the request was too large"));
}

function liftCap(input: Input): Retry | undefined {
  const { maxOutputTokens, ...params } = input.params ?? {};
  if (maxOutputTokens === undefined) return undefined;
  return { input: { ...input, params }, note: `Lifted the output limit of ${maxOutputTokens}, which reasoning spent.` };
}

/** Two refusals have a known cure. Neither has a code of its own, so the wording must tell. */
function mendRequest({ input, error }: FailedAttempt): Retry | undefined {
  const { messages } = input;
  const isSigned = messages.some(({ toolCalls }) => toolCalls?.some(({ signature }) => signature));
  if (isSigned && /thought.?signature/i.test(error.message)) {
    const note = "Dropped the recorded thought signatures, which this model or key refused.";
    return { input: { ...input, messages: messages.map(unsigned) }, note };
  }
  if (
    messages.some(({ images }) => images?.length) &&
    /image|vision|multimodal|must be a string/i.test(error.message)
  ) {
    const note = "Dropped the images, which this model refused.";
    return { input: { ...input, messages: messages.map(withoutImages) }, note };
  }
  return undefined;
}

function unsigned(message: Message): Message {
  return { ...message, toolCalls: message.toolCalls?.map(({ signature: _, ...call }) => call) };
}

function withoutImages({ images, ...message }: Message): Message {
  return images?.length ? { ...message, text: `${message.text}\n${IMAGE_PLACEHOLDER}`.trimStart() } : message;
}
