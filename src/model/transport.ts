/**
 * Sends one request through the provider's SDK, and gives back the response as it came. The SDKs' own reading of it
 * loses what recovery depends on: Google's drops headers, error bodies and the cause of a network failure.
 */
import type { GenerateContentRequest } from "@google/generative-ai";
import type { ChatCompletionCreateParamsNonStreaming } from "groq-sdk/resources/chat/completions";
import type { JsonObject } from "../wire/json.ts";
import type { RemoteModel } from "./models.ts";

export type Received = { status: number; text: string; retryAfter: string | null };

type Fetch = typeof fetch;

/** Rejects only when no whole response arrived. */
export function sendRequest(model: RemoteModel, body: JsonObject, abort: AbortSignal): Promise<Received> {
  return receive(abort, (fetch) => {
    if (model.provider === "gemini") return sendToGemini(model, body, fetch);
    if (model.provider === "groq") return sendToGroq(model, body, fetch);
    const headers = { ...keyHeader(model), "content-type": "application/json" };
    return fetch(`${model.baseUrl}/chat/completions`, { method: "POST", headers, body: JSON.stringify(body) });
  });
}

/** One page of the provider's models. Google's SDK has no call for it. */
export function requestListing(model: RemoteModel, abort: AbortSignal, pageToken = ""): Promise<Received> {
  const page = new URLSearchParams({ pageSize: "1000", ...(pageToken && { pageToken }) });
  const path = { gemini: `/v1beta/models?${page}`, groq: "/openai/v1/models", openai: "/models" }[model.provider];
  return receive(abort, (fetch) => fetch(model.baseUrl + path, { headers: keyHeader(model) }));
}

function keyHeader(model: RemoteModel): Record<string, string> {
  const key = model.key();
  if (key === undefined) return {};
  return model.provider === "gemini" ? { "x-goog-api-key": key } : { authorization: `Bearer ${key}` };
}

/** Lends `call` a `fetch` that keeps the response, and that obeys `abort` until the body's last byte. */
async function receive(abort: AbortSignal, call: (fetch: Fetch) => Promise<unknown>): Promise<Received> {
  let received: Promise<Received> | undefined;
  const keeping: Fetch = async (url, init) => {
    // A redirect is not followed, since the key would go with it.
    received = fetch(url, { ...init, signal: abort, redirect: "manual" }).then(read);
    const { text, status } = await received;
    return new Response(text || null, { status, headers: { "content-type": "application/json" } });
  };
  const thrown = await call(keeping).catch((error: unknown) => error);
  if (!received) throw thrown;
  return received;
}

async function read(response: Response): Promise<Received> {
  return { status: response.status, text: await response.text(), retryAfter: response.headers.get("retry-after") };
}

async function sendToGemini({ id, key, baseUrl }: RemoteModel, body: JsonObject, keeping: Fetch): Promise<unknown> {
  const { GoogleGenerativeAI } = await import("@google/generative-ai");
  const client = new GoogleGenerativeAI(key() ?? "").getGenerativeModel({ model: id }, { baseUrl });
  // This SDK takes no `fetch`, but picks up the global one before its first `await`. So no other code sees the swap.
  const usual = globalThis.fetch;
  globalThis.fetch = keeping;
  try {
    return client.generateContent(body as unknown as GenerateContentRequest);
  } finally {
    globalThis.fetch = usual;
  }
}

async function sendToGroq({ key, baseUrl }: RemoteModel, body: JsonObject, fetch: Fetch): Promise<unknown> {
  const { default: Groq } = await import("groq-sdk");
  const client = new Groq({ apiKey: key(), baseURL: baseUrl, fetch, maxRetries: 0, logLevel: "off" });
  return client.chat.completions.create(body as unknown as ChatCompletionCreateParamsNonStreaming);
}
