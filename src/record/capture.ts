/** A model call as it crossed the wire. Plain data, so that it can be handed to another thread. */
import type { WorldDraft } from "../trace/draft.ts";
import type { CallError, Effect } from "../trace/events.ts";
import { REDACTED } from "../trace/redact.ts";
import { dialectOfPath } from "../wire/decode.ts";

export type Body = {
  bytes: Uint8Array;
  /** The `content-encoding` that the bytes are still in. */
  encoding?: string;
};

export type CapturedRequest = {
  method: string;
  /** With its query, less any credential. */
  path: string;
  body: Body;
  /** Whose server it was meant for, when that is known. */
  provider?: string;
  /** The credentials that came with it. They are never stored: the writer removes them wherever they turn up. */
  secrets: string[];
};

export type CapturedResponse = { status: number; contentType?: string; body: Body };

/** How a call ended. It has both fields when the response was cut short. */
export type Ending = { response?: CapturedResponse; failure?: CallError };

/** The world as it was when a call was made. */
export type Scene = {
  world: WorldDraft;
  /** For a browser that we observe: which look at it this was, and what had changed since the look before. */
  look?: { number: number; effect?: Effect };
  /** What was seen in password fields. */
  secrets?: string[];
};

export type Capture = Ending & { timestamp: string; latencyMs: number; request: CapturedRequest; scene?: Scene };

export const HUNG_UP: CallError = { kind: "cancelled", message: "The client hung up before the reply was complete." };

export function isModelCall(method: string | undefined, path: string): boolean {
  return method === "POST" && dialectOfPath(path) !== undefined;
}

/** Notes when a call starts, and gives the function that completes its capture. */
export function startCapture(): (request: CapturedRequest, ending: Ending) => Capture {
  const timestamp = new Date().toISOString();
  const startedAt = performance.now();
  return (request, ending) => ({ timestamp, latencyMs: Math.round(performance.now() - startedAt), request, ...ending });
}

const CREDENTIAL_HEADER = /authorization|(?:^|[-_])(?:auth|(?:api)?key|token|secret|password)$/i;
const NOT_A_CREDENTIAL = /idempotency|websocket/i;
const CREDENTIAL_PARAMETER = /key|token|secret|passw|auth|credential|signature|^(?:sig|code)$/i;

// Anything shorter is a placeholder such as "ollama", and removing it would shred ordinary text.
const SHORTEST_SECRET = 8;

/**
 * The path as it may be stored, and the secrets of its query and of the headers.
 * Headers are never stored, but a provider's error may quote one back.
 */
export function separateCredentials(
  target: string,
  headers: Iterable<[string, string]>,
): { path: string; secrets: string[] } {
  const secrets: string[] = [];
  for (const [name, value] of headers) {
    if (CREDENTIAL_HEADER.test(name) && !NOT_A_CREDENTIAL.test(name)) secrets.push(value.replace(/^\w+ +/, ""));
  }
  const path = target.replace(/(?<=[?&])([^=&]+)=([^&]+)/g, (parameter, name: string) => {
    if (!CREDENTIAL_PARAMETER.test(name)) return parameter;
    secrets.push(...new URLSearchParams(parameter).values());
    return `${name}=${REDACTED}`;
  });
  return { path, secrets: secrets.filter((secret) => secret.length >= SHORTEST_SECRET) };
}
