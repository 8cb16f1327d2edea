/** Reads a captured call as a turn. Whatever cannot be read is kept as it came. */
import type { TurnDraft } from "../trace/draft.ts";
import type { CallError } from "../trace/events.ts";
import type { Redactor } from "../trace/redact.ts";
import type { Answer, Dialect } from "../wire/codec.ts";
import { eventsOfFrames } from "../wire/converse.ts";
import { decodeReply, decodeRequest, dialectOfPath, modelOfPath } from "../wire/decode.ts";
import { asList, asObject, asString, isObject, type JsonObject, parseJson } from "../wire/json.ts";
import { isReference } from "../wire/responses.ts";
import { decompressed, textOf } from "./body.ts";
import type { Body, Capture, CapturedResponse } from "./capture.ts";
import type { ServerHistory, ServerLink } from "./server-history.ts";
import { holdsSecret, withoutSplitSecrets } from "./split-secrets.ts";

type StoredBodies = Pick<NonNullable<TurnDraft["http"]>, "encoding" | "request" | "response">;

export type ReadCall = {
  draft: TurnDraft;
  link?: ServerLink;
  /** The part that could not be decoded, if any. */
  unreadable?: "request" | "response";
  /** The request refers to an item that no recorded reply holds. */
  lacksItems: boolean;
};

const NATIVE_PROVIDERS: Record<Dialect, string> = {
  gemini: "gemini",
  interactions: "gemini",
  anthropic: "anthropic",
  chat: "openai",
  responses: "openai",
  converse: "bedrock",
};

const UNREADABLE: CallError = { kind: "malformed", message: "The response could not be decoded; its bytes are kept." };

export function readCall(capture: Capture, redact: Redactor, { itemOf }: Pick<ServerHistory, "itemOf">): ReadCall {
  const { request, response, failure, timestamp, latencyMs } = capture;
  const dialect = dialectOfPath(request.path);
  const sent = textOf(request.body);
  const frames = framesOf(response);
  const received = response && !frames ? textOf(response.body) : undefined;

  const body = parseJson(sent ?? "");
  if (isObject(body) && Array.isArray(body.input)) {
    body.input = body.input.map((item) => (isReference(item) && itemOf(item.id)) || item);
  }
  const decoded = decodeRequest(body, dialect);
  const { responseId, ...answer } = response
    ? decodeReply(frames ?? received ?? "", { dialect, status: response.status })
    : {};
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
        ? asBase64(capture, redact, frames)
        : { request: sent, response: received && withoutSplitSecrets(received, redact) }),
    },
  };
  const isHeld = dialect === "responses" || dialect === "interactions";
  return {
    draft,
    link: isHeld ? { ...linkOf(asObject(body)), previous: decoded?.continues, response: responseId } : undefined,
    unreadable: decoded ? (error === UNREADABLE ? "response" : undefined) : "request",
    lacksItems: dialect === "responses" && asList(asObject(body).input).some(isReference),
  };
}

function framesOf(response: CapturedResponse | undefined): JsonObject[] | undefined {
  return response?.contentType?.includes("amazon.eventstream") ? eventsOfFrames(response.body.bytes) : undefined;
}

function errorOf({ reply, error }: Answer, failure: CallError | undefined): CallError | undefined {
  // Many clients stop reading at a stream's last event, a moment before it ends. They missed nothing.
  const missedNothing = failure?.kind === "cancelled" && reply?.finish !== undefined;
  return error ?? (missedNothing ? undefined : failure) ?? (reply ? undefined : UNREADABLE);
}

/** The writer cannot see into base64, so secrets are removed here. */
function asBase64({ request, response }: Capture, redact: Redactor, frames?: JsonObject[]): StoredBodies {
  const charactersOf = (body: Body) => Buffer.from(decompressed(body) ?? body.bytes).toString("latin1");
  const encode = (characters: string) => Buffer.from(redact.text(characters), "latin1").toString("base64");
  // Frames have checksums, so one with a secret cannot be mended.
  const isWithheld = !response || (frames && holdsSecret(frames, redact));
  const received = isWithheld ? undefined : withoutSplitSecrets(charactersOf(response.body), redact);
  return { encoding: "base64", request: encode(charactersOf(request.body)), response: received && encode(received) };
}

function linkOf({ conversation, instructions, system_instruction }: JsonObject): ServerLink {
  return {
    conversation: asString(conversation) ?? asString(asObject(conversation).id),
    hasInstructions: Boolean(instructions ?? system_instruction),
  };
}
