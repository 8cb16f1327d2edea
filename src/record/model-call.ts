/** What the proxy does with a model call: forward it or answer it from a recording, and hand over what happened. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { readableEncodings } from "./body.ts";
import {
  type Capture,
  type CapturedRequest,
  type Ending,
  type Scene,
  separateCredentials,
  startCapture,
} from "./capture.ts";
import { refuse } from "./gate.ts";
import type { Playback } from "./playback.ts";
import { breakOff, relay } from "./relay.ts";
import type { Header, Outgoing } from "./upstream.ts";

export type CallOptions = {
  onCall(capture: Capture): void;
  warn(text: string): void;
  playback?: Playback;
  /** A call waits for this before it is read, so that a client cannot outrun the disk. */
  room?(): Promise<void>;
  /** Called as each request arrives. The reply waits for it, since the agent will act on the reply. Never rejects. */
  look?(): Promise<Scene | undefined>;
};

/** A request that has passed the gate. `path` is what the client asked for, without the proxy's own prefix. */
export type Admitted = { incoming: IncomingMessage; outgoing: Outgoing; provider: string; path: string };

export async function handleModelCall(call: Admitted, client: ServerResponse, options: CallOptions): Promise<void> {
  const { incoming } = call;
  const { playback, onCall, warn } = options;
  await options.room?.();
  if (incoming.socket.destroyed) return;
  const complete = startCapture();
  const scene = options.look?.();
  const chunks: Buffer[] = [];
  const uploaded = endOfUpload(incoming);
  incoming.on("data", (chunk: Buffer) => chunks.push(chunk));
  const outgoing = { ...call.outgoing, headers: call.outgoing.headers.map(acceptingOnlyReadable) };
  const forward = (body: Readable) => relay(body, outgoing, client, { keep: true, hold: scene });

  async function playBack(recording: Playback): Promise<Ending | undefined> {
    await Promise.all([uploaded, scene]);
    if (!incoming.complete) return undefined;
    const answer = recording.answer(requestOf(call, chunks));
    if (answer.kind === "live") return forward(Readable.from(chunks));
    if (answer.kind === "recorded") return respond(client, answer.ending);
    warn(answer.message);
    // A status that no SDK retries.
    refuse(client, { status: 400, message: answer.message });
    return undefined;
  }

  const ending = await (playback ? playBack(playback) : forward(incoming));
  if (!ending) return;
  // A provider can refuse a request, and a connection can fail, before all of it has come.
  await uploaded;
  onCall({ ...complete(requestOf(call, chunks), ending), scene: await scene });
}

/** Once it has been answered, a request no longer hears of its own connection closing. */
function endOfUpload(incoming: IncomingMessage): Promise<void> {
  const { socket } = incoming;
  return new Promise((resolve) => {
    function onEnd(): void {
      socket.off("close", onEnd);
      resolve();
    }
    incoming.once("end", onEnd);
    socket.once("close", onEnd);
  });
}

function acceptingOnlyReadable([name, value]: Header): Header {
  return [name, name.toLowerCase() === "accept-encoding" ? readableEncodings(value) : value];
}

function requestOf({ incoming, outgoing, provider, path }: Admitted, chunks: Buffer[]): CapturedRequest {
  return {
    method: "POST",
    provider,
    body: { bytes: Buffer.concat(chunks), encoding: incoming.headers["content-encoding"] },
    path: separateCredentials(path, []).path,
    secrets: separateCredentials(outgoing.target, outgoing.headers).secrets,
  };
}

/** Acts out how a recorded call ended, a broken connection too. */
function respond(client: ServerResponse, ending: Ending): Ending {
  const { response, failure } = ending;
  if (!response) {
    refuse(client, { status: 502, message: failure?.message ?? "The recorded call got no response." });
    return ending;
  }
  client.writeHead(response.status, response.contentType ? { "content-type": response.contentType } : {});
  if (failure) client.write(response.body.bytes, () => breakOff(client));
  else client.end(response.body.bytes);
  return ending;
}
