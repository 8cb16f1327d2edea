/** Passes one request on and its response back, byte for byte and as they come. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { finished, type Readable } from "node:stream";
import { codeOf, messageOf } from "../trace/errors.ts";
import type { CallError } from "../trace/events.ts";
import { type Ending, HUNG_UP } from "./capture.ts";
import { refuse } from "./gate.ts";
import { endToEnd, headersOf, type Outgoing, requestUpstream } from "./upstream.ts";

export type RelayOptions = {
  /** Keep a copy of the response's bytes. */
  keep?: boolean;
  /** The client hears nothing until this settles. */
  hold?: Promise<unknown>;
};

/** Resolves when the exchange is over, however it ended. */
export function relay(
  body: Readable,
  outgoing: Outgoing,
  client: ServerResponse,
  { keep, hold }: RelayOptions = {},
): Promise<Ending> {
  return new Promise((resolve) => {
    const request = requestUpstream(outgoing);
    const chunks: Buffer[] = [];
    let answer: IncomingMessage | undefined;

    function finish(failure?: CallError): void {
      const response = answer && {
        status: answer.statusCode ?? 0,
        contentType: answer.headers["content-type"],
        body: { bytes: Buffer.concat(chunks), encoding: answer.headers["content-encoding"] },
      };
      resolve({ response, failure });
      if (request.writableEnded) return;
      // The rest of the upload has nowhere to go, but its sender may not listen until it has been read.
      body.unpipe(request).resume();
      request.destroy();
    }

    function fail(error: unknown): void {
      const what = answer ? "broke off its reply" : "did not answer";
      const message = `${outgoing.upstream.origin} ${what}: ${messageOf(error) || codeOf(error)}.`;
      finish({ kind: "network", message });
      if (client.headersSent) breakOff(client);
      else finished(body, () => client.headersSent || refuse(client, { status: 502, message }));
    }

    function passBack(response: IncomingMessage): void {
      if (response.destroyed) return;
      client.sendDate = false;
      const headers = endToEnd(headersOf(response)).filter(([name]) => name.toLowerCase() !== "transfer-encoding");
      client.writeHead(response.statusCode ?? 502, response.statusMessage, headers.flat());
      if (response.headers["content-length"] === undefined) client.flushHeaders();
      response.pipe(client);
      if (keep) response.on("data", (chunk: Buffer) => chunks.push(chunk));
    }

    request.on("error", (error) => answer ?? fail(error));
    request.on("response", async (response) => {
      answer = response;
      response.on("error", fail).on("end", finish);
      if (hold) await hold;
      try {
        passBack(response);
      } catch (error) {
        // Node reads some status lines and headers that it will not write.
        fail(error);
        request.destroy();
      }
    });
    client.on("close", () => {
      if (client.writableEnded) return;
      finish(HUNG_UP);
      request.destroy();
    });
    body.pipe(request);
  });
}

/** Ends the connection after what was sent so far, and without the mark that would say the body is whole. */
export function breakOff(client: ServerResponse): void {
  client.socket?.destroySoon();
}
