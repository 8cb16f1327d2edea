/** Reads any provider's error body. Statuses and structured codes decide; wording only where there are none. */
import type { CallError } from "../trace/events.ts";
import { excerpt } from "../trace/text.ts";
import {
  asList,
  asNumber,
  asObject,
  asObjects,
  asString,
  asText,
  defined,
  type JsonObject,
  parseJson,
} from "./json.ts";

const KINDS_BY_CODE: [kind: string, codes: RegExp][] = [
  ["malformed", /\b(?:tool_use_failed|output_parse_failed|json_validate_failed)\b/],
  ["auth", /\b(?:API_KEY_\w+|invalid_api_key|authentication_error|UNAUTHENTICATED)\b/],
  ["model", /\bmodel_(?:not_found|decommissioned|terms_required|permission_blocked\w*)\b/],
  ["quota", /\b(?:insufficient_quota|blocked_api_access|billing_\w+)\b/],
  ["too-large", /\b(?:context_length_exceeded|request_too_large)\b/],
];

/** llama.cpp and Ollama answer 500 for a call that they cannot parse, whether it is the model's or in the history. */
const KINDS_BY_WORDS: [kind: string, opening: RegExp][] = [
  ["malformed", /^(?:Failed to parse input at pos|error parsing tool call)/],
  ["request", /^Failed to parse tool call arguments/],
];

const DAILY_QUOTA = /PerDay|per day|\b[TR]PD\b|\blimit: 0\b|"quotaValue":"0"/;

/** `body` is the text or the parsed JSON. An error inside a stream or a 200 has no status of its own. */
export function decodeError(body: unknown, status?: number): CallError {
  const error = errorIn(body);
  const code = status ?? asNumber(error.status_code) ?? asNumber(error.code);
  const message = asString(error.message) ?? (excerpt(asText(body), 300) || `HTTP ${code ?? "error"}`);
  return defined({
    kind: kindOf(error, message, code),
    message,
    status: code,
    failedGeneration: asString(asText(error.failed_generation)),
  });
}

function errorIn(body: unknown): JsonObject {
  const [first] = asList(typeof body === "string" ? parseJson(body) : body);
  const { error = first, detail } = asObject(first);
  const text = asString(error) ?? asString(detail);
  return text ? { message: text } : asObject(error);
}

function kindOf(error: JsonObject, message: string, status: number | undefined): string {
  const reasons = asObjects(error.details).map(({ reason }) => reason);
  const codes = [error.code, error.type, error.status, ...reasons].map(asText).join(" ");
  const [kind] =
    KINDS_BY_CODE.find(([, known]) => known.test(codes)) ??
    KINDS_BY_WORDS.find(([, known]) => known.test(message)) ??
    [];
  if (kind) return kind;
  // Groq's 413 carries the code of a rate limit, but waiting cannot help it.
  if (status === 413) return "too-large";
  if (status === 429 || /rate_limit|RESOURCE_EXHAUSTED/.test(codes)) {
    const violations = asObjects(error.details).flatMap((detail) => asObjects(detail.violations));
    const isSpent = DAILY_QUOTA.test(asText(violations)) || DAILY_QUOTA.test(message);
    return isSpent ? "quota" : "rate-limit";
  }
  return kindOfStatus(status, message);
}

function kindOfStatus(status: number | undefined, message: string): string {
  if (status === 401 || status === 403) return "auth";
  if (status === 402) return "quota";
  if (status === 404) return "model";
  if (status === 408) return "timeout";
  if (status === undefined || status < 400 || status >= 498 || status === 409 || status === 422) return "server";
  if (/API key (?:not valid|expired)/i.test(message)) return "auth";
  return /exceeds the maximum number of tokens|prompt is too long|context (?:length|size)/i.test(message)
    ? "too-large"
    : "request";
}

/** How long the provider asks a client to wait, from its `retry-after` header or its body. */
export function retryDelayMs(body: unknown, retryAfter?: string | null): number | undefined {
  const delay = asObjects(errorIn(body).details).find((detail) => detail.retryDelay)?.retryDelay;
  const seconds = Number(retryAfter || (asString(delay)?.replace(/s$/, "") ?? Number.NaN));
  const wait = Number.isNaN(seconds) ? Date.parse(retryAfter ?? "") - Date.now() : seconds * 1000;
  return Number.isFinite(wait) ? Math.max(0, Math.ceil(wait)) : undefined;
}
