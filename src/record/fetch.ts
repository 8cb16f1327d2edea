/** A `fetch` that records the model calls made through it, for agents that run in our own process. */
import { messageOf } from "../trace/errors.ts";
import type { CallError } from "../trace/events.ts";
import {
  type Capture,
  type Ending,
  HUNG_UP,
  isModelCall,
  type Scene,
  separateCredentials,
  startCapture,
} from "./capture.ts";

export type FetchOptions = {
  /** The `fetch` that does the work. */
  send: typeof fetch;
  onCall(capture: Capture): void;
  /** Asked as each model call starts. */
  takeScene(): Scene | undefined;
};

export type RecordingFetch = {
  fetch: typeof fetch;
  /** Hands over the calls that are still going, as far as they have come. */
  flush(): void;
};

type Finish = (failure?: CallError) => void;

export function createRecordingFetch({ send, onCall, takeScene }: FetchOptions): RecordingFetch {
  const unfinished = new Set<Finish>();

  async function recordCall(input: RequestInfo | URL, init: RequestInit | undefined): Promise<Response> {
    const request = new Request(input, init);
    const bytes = Buffer.from(await request.clone().arrayBuffer());
    // A stream can be read only once, and now belongs to `request`. Otherwise the caller's own arguments go on.
    const sendIt = () => (typeof init?.body === "string" ? send(input, init) : send(request));
    const url = new URL(request.url);
    if (isLookalike(url, bytes)) return sendIt();

    const complete = startCapture();
    const scene = takeScene();
    const chunks: Uint8Array[] = [];
    let response: Response | undefined;
    const finish: Finish = (failure) => {
      if (!unfinished.delete(finish)) return;
      const sent = {
        method: request.method,
        provider: providerOf(url),
        body: { bytes, encoding: request.headers.get("content-encoding") ?? undefined },
        ...separateCredentials(url.pathname + url.search, request.headers),
      };
      onCall({ ...complete(sent, endingOf(response, chunks, failure)), scene });
    };
    const fail = (error: unknown) => finish(request.signal.aborted ? HUNG_UP : networkFailure(error));
    unfinished.add(finish);

    try {
      response = await sendIt();
    } catch (error) {
      fail(error);
      throw error;
    }
    return copying(response, { onChunk: (chunk) => chunks.push(chunk), finish, fail });
  }

  return {
    fetch(input, init) {
      const { url, method } = typeof input === "object" && "url" in input ? input : { url: input, method: "GET" };
      const isRecorded = isModelCall((init?.method ?? method).toUpperCase(), String(url));
      return isRecorded ? recordCall(input, init) : send(input, init);
    },
    flush() {
      for (const finish of unfinished) finish(HUNG_UP);
    },
  };
}

/** As the global `fetch`, this sees every API that a program uses, and chat services have a `/messages` too. */
function isLookalike({ pathname }: URL, body: Buffer): boolean {
  return (
    /\/(?:messages|responses)\/?$/.test(pathname) && !body.includes('"model"') && !pathname.endsWith("/v1/responses")
  );
}

/** Groq speaks OpenAI's dialect, under a path of its own that only Azure shares. */
function providerOf({ host, pathname }: URL): string | undefined {
  return pathname.startsWith("/openai/v1/") && !host.includes("azure") ? "groq" : undefined;
}

function endingOf(response: Response | undefined, chunks: Uint8Array[], failure: CallError | undefined): Ending {
  if (!response) return { failure };
  const contentType = response.headers.get("content-type") ?? undefined;
  // `fetch` has already undone the content encoding, though the header still names it.
  return { response: { status: response.status, contentType, body: { bytes: Buffer.concat(chunks) } }, failure };
}

function networkFailure(error: unknown): CallError {
  return { kind: "network", message: messageOf((error instanceof Error && error.cause) || error) };
}

type Listeners = { onChunk(chunk: Uint8Array): void; finish: Finish; fail(error: unknown): void };

/** The same response, with each chunk passed on at once. It ends only after `finish`, so the turn is on disk by then. */
function copying(response: Response, { onChunk, finish, fail }: Listeners): Response {
  const reader = response.body?.getReader();
  if (!reader) {
    finish();
    return response;
  }
  const source: UnderlyingDefaultSource<Uint8Array> = {
    async pull(controller) {
      const { done, value } = await reader.read().catch((error: unknown) => {
        fail(error);
        throw error;
      });
      if (done) {
        finish();
        return controller.close();
      }
      onChunk(value);
      controller.enqueue(value);
    },
    cancel(reason) {
      finish(HUNG_UP);
      return reader.cancel(reason);
    },
  };
  // No high-water mark: a call is recorded even if nobody reads its body.
  const copy = new Response(new ReadableStream(source, { highWaterMark: Number.POSITIVE_INFINITY }), response);
  return Object.defineProperties(copy, { url: { value: response.url }, redirected: { value: response.redirected } });
}
