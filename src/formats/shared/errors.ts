import type { CallError } from "../../trace/events.ts";
import { decodeError } from "../../wire/errors.ts";
import { asText } from "../../wire/json.ts";
import * as maybe from "./maybe.ts";

const STATUS = /(?:^|\b(?:status|code|error|http)\W{0,4})([45]\d\d)\b/i;

const KINDS: [kind: string, wording: RegExp][] = [
  ["rate-limit", /rate.?limit|RESOURCE_EXHAUSTED|too many requests/i],
  ["timeout", /timed? ?out/i],
  ["network", /connection|ECONN|fetch failed/i],
  ["malformed", /could not parse|failed to parse|validation error|invalid json|invalid model output|JSONDecode/i],
];

/** A failed call as a log has it: a provider's error body, or only the text of an exception. */
export function readError(raw: unknown, knownStatus?: number): CallError {
  const written = typeof raw === "string" ? Number(STATUS.exec(raw)?.[1]) : maybe.record.parse(raw).status;
  const status = knownStatus ?? maybe.number.parse(written);
  const error = decodeError(typeof raw === "string" && !raw.startsWith("{") ? { error: raw } : raw, status);
  if (error.status !== undefined || error.kind !== "server") return error;
  return { ...error, kind: KINDS.find(([, wording]) => wording.test(asText(raw)))?.[0] ?? error.kind };
}
