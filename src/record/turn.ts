/** Reads a captured call as a turn. Whatever cannot be read is kept as it came. */
import type { TurnDraft } from "../trace/draft.ts";
import type { CallError } from "../trace/events.ts";
import { createRedactor, keysIn } from "../trace/redact.ts";
import type { Answer, Dialect } from "../wire/codec.ts";
import { decodeReply, decodeRequest, dialectOfPath, modelOfPath } from "../wire/decode.ts";
import { asObject, asString, type JsonObject, parseJson } from "../wire/json.ts";
import { decompressed, textOf } from "./body.ts";
import type { Body, Capture } from "./capture.ts";
import type { ServerLink } from "./server-history.ts";

export type ReadCall = {
  draft: TurnDraft;
  link?: ServerLink;
  /** The part that could not be decoded, if any. */
  unreadable?: "request" | "response";
};

const NATIVE_PROVIDERS: Record<Dialect, string> = {
  gemini: "gemini",
  anthropic: "anthropic",
  chat: "openai",
  responses: "openai",
};

const UNREADABLE: CallError = { kind: "malformed", message: "The response could not be decoded; its bytes are kept." };

export function readCall(capture: Capture): ReadCall {
  const { request, response, failure, timestamp, latencyMs } = capture;
  const dialect = dialectOfPath(request.path);
  const sent = textOf(request.body);
  const received = response && textOf(response.body);

  const body = parseJson(sent ?? "");
  const decoded = decodeRequest(body, dialect);
  const { responseId, ...answer } = response ? decodeReply(received ?? "", { dialect, status: response.status }) : {};
  const error = errorOf(answer, failure);
  const draft: TurnDraft = {
    type: "turn",
    timestamp,
    provider: request.provider ?? (dialect && NATIVE_PROVIDERS[dialect]),
    model: decoded?.model ?? modelOfPath(request.path),
    ...answer,
    error,
    latencyMs,
    input: decoded?.input ?? { messages: sent ? [{ role: "user", text: sent }] : [] },
    http: {
      method: request.method,
      path: request.path,
      status: response?.status,
      contentType: response?.contentType,
      ...(sent === undefined || (response && received === undefined)
        ? asBase64(capture)
        : { request: sent, response: received }),
    },
  };
  return {
    draft,
    link: dialect === "responses" ? linkOf(asObject(body), responseId) : undefined,
    unreadable: decoded ? (error === UNREADABLE ? "response" : undefined) : "request",
  };
}

function errorOf({ reply, error }: Answer, failure: CallError | undefined): CallError | undefined {
  // Many clients stop reading at a stream's last event, a moment before it ends. They missed nothing.
  const missedNothing = failure?.kind === "cancelled" && reply?.finish !== undefined;
  return error ?? (missedNothing ? undefined : failure) ?? (reply ? undefined : UNREADABLE);
}

/** The writer cannot see into base64, so secrets are removed here. */
function asBase64({ request, response }: Capture): { encoding: "base64"; request: string; response?: string } {
  const redact = createRedactor([...keysIn(process.env), ...request.secrets]);
  function encode(body: Body): string {
    const characters = Buffer.from(decompressed(body) ?? body.bytes).toString("latin1");
    return Buffer.from(redact.text(characters), "latin1").toString("base64");
  }
  return { encoding: "base64", request: encode(request.body), response: response && encode(response.body) };
}

function linkOf({ previous_response_id, conversation, instructions }: JsonObject, response?: string): ServerLink {
  return {
    previous: asString(previous_response_id),
    conversation: asString(conversation) ?? asString(asObject(conversation).id),
    response,
    hasInstructions: Boolean(instructions),
  };
}
