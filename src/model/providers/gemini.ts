/** Gemini, through `@google/generative-ai`. Only `generateContent` is used: the SDK's helpers predate current models. */
import { randomUUID } from "node:crypto";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { GenerateContentRequest, GoogleGenerativeAIFetchError } from "@google/generative-ai";
import * as z from "zod";
import { decodeReply } from "../../wire/decode.ts";
import { toGemini } from "../../wire/to-gemini.ts";
import { fetchJson, type Provider, Refusal } from "./provider.ts";

const MOST_PAGES = 10;

const ListingPage = z
  .object({ models: z.array(z.object({ name: z.string() })), nextPageToken: z.string().optional() })
  .catch({ models: [] });

export const gemini: Provider = {
  service: {
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    keyPage: "https://aistudio.google.com/apikey",
    urlVariable: "GOOGLE_GEMINI_BASE_URL",
    url: "https://generativelanguage.googleapis.com",
    addedPath: /\/v1(?:beta)?$/,
  },
  idOf: (given = "gemini-3.8-flash") => bareId(given),
  readsImages: () => true,
  translate: (_, input) => toGemini(input),

  async send({ id, key, baseUrl }, body, abort) {
    const { GoogleGenerativeAI, GoogleGenerativeAIFetchError } = await import("@google/generative-ai");
    const client = new GoogleGenerativeAI(key() ?? "").getGenerativeModel({ model: id }, { baseUrl });
    const watch = watchRequest();
    try {
      // The SDK takes no notice of a signal that has already fired.
      abort.throwIfAborted();
      const options = { signal: AbortSignal.any([abort, watch.signal]), customHeaders: watch.headers };
      const { response } = await client.generateContent(body as unknown as GenerateContentRequest, options);
      return decodeReply(response, { dialect: "gemini" });
    } catch (error) {
      if (error instanceof GoogleGenerativeAIFetchError) throw refusalOf(error, watch.retryAfter());
      throw watch.signal.reason ?? error;
    } finally {
      watch.stop();
    }
  },

  // The SDK has no call for this.
  async list({ key, baseUrl }, signal) {
    const request = { headers: { "x-goog-api-key": key() ?? "" }, signal };
    const query = new URLSearchParams({ pageSize: "1000" });
    const ids: string[] = [];
    for (let page = 0; page < MOST_PAGES; page++) {
      const { models, nextPageToken } = ListingPage.parse(
        await fetchJson(`${baseUrl}/v1beta/models?${query}`, request),
      );
      ids.push(...models.map(({ name }) => bareId(name)));
      if (!nextPageToken) break;
      query.set("pageToken", nextPageToken);
    }
    return ids;
  },
};

function bareId(name: string): string {
  return name.replace(/^models\//, "");
}

/** The SDK puts the address and the status before the server's message, and the details after it. */
function refusalOf(error: GoogleGenerativeAIFetchError, retryAfter: string | undefined): Refusal {
  const { status = 500, statusText, errorDetails: details } = error;
  const message = error.message.replace(/^.*?: \[\d{3} .*?\] /, "").replace(` ${JSON.stringify(details)}`, "");
  return Refusal.of(status, { error: { message: message || statusText, details } }, retryAfter);
}

type FetchReport = {
  request: { headers: unknown };
  response?: { statusCode: number; headers: Buffer[] };
  error?: Error;
};

const FETCH_CHANNELS = ["undici:request:headers", "undici:request:error"];

/**
 * The SDK takes no `fetch` and no options for it. So it would carry the key along a redirect, and it hides both
 * `retry-after` and why a connection failed. Node reports these for every request, and a header tells which is ours.
 * `signal` fires at a redirect or a failed connection, with that as its reason.
 */
function watchRequest() {
  const id = randomUUID();
  const failure = new AbortController();
  let headers: string[] = [];
  const listener = (report: unknown) => {
    const { request, response, error } = report as FetchReport;
    if (!String(request.headers).includes(id)) return;
    if (!response) return failure.abort(error);
    headers = response.headers.map(String);
    if (response.statusCode >= 300 && response.statusCode < 400) failure.abort(Refusal.of(response.statusCode, ""));
  };
  for (const channel of FETCH_CHANNELS) subscribe(channel, listener);
  return {
    headers: { "x-request-id": id },
    signal: failure.signal,
    retryAfter: () => headers.find((_, at) => headers[at - 1]?.toLowerCase() === "retry-after"),
    stop: () => FETCH_CHANNELS.map((channel) => unsubscribe(channel, listener)),
  };
}
