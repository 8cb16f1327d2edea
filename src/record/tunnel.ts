/** Passes a WebSocket through, unrecorded: realtime APIs live under the same base URL as the calls that we read. */
import { type IncomingMessage, type Server, STATUS_CODES } from "node:http";
import { type Duplex, pipeline } from "node:stream";
import { messageOf } from "../trace/errors.ts";
import { errorBody, type Refusal } from "./gate.ts";
import { endToEnd, type Header, headersOf, type Outgoing, requestUpstream } from "./upstream.ts";

const CLOSE: Header = ["Connection", "close"];

export function tunnel(client: Duplex, outgoing: Outgoing): void {
  const headers: Header[] = [...outgoing.headers, ["Connection", "Upgrade"], ["Upgrade", "websocket"]];
  const request = requestUpstream({ ...outgoing, headers });
  request.on("upgrade", (response, upstream, early) => {
    client.write(headOf(statusLine(response), headersOf(response)));
    client.write(early);
    pipeline(client, upstream, client, () => upstream.destroy());
  });
  request.on("response", (response) => {
    const kept = endToEnd(headersOf(response)).filter(([name]) => name.toLowerCase() !== "transfer-encoding");
    client.write(headOf(statusLine(response), [...kept, CLOSE]));
    pipeline(response, client, () => client.destroy());
  });
  request.on("error", (error) => refuseTunnel(client, { status: 502, message: messageOf(error) }));
  client.on("close", () => request.destroy());
  request.end();
}

export function refuseTunnel(client: Duplex, refusal: Refusal): void {
  client.end(headOf(`HTTP/1.1 ${refusal.status} ${STATUS_CODES[refusal.status]}`, [CLOSE]) + errorBody(refusal));
}

/** Java's client offers HTTP/2 with every plain request. This serves the request anew, without the offer. */
export function declineUpgrade(server: Server, incoming: IncomingMessage, client: Duplex): void {
  const headers = headersOf(incoming).filter(([name]) => !/^(?:upgrade|connection|http2-settings)$/i.test(name));
  client.unshift(headOf(`${incoming.method} ${incoming.url} HTTP/1.1`, [...headers, CLOSE]), "latin1");
  server.emit("connection", client);
}

function statusLine({ statusCode, statusMessage }: IncomingMessage): string {
  return `HTTP/1.1 ${statusCode} ${statusMessage}`;
}

function headOf(firstLine: string, headers: Header[]): string {
  return `${[firstLine, ...headers.map((header) => header.join(": "))].join("\r\n")}\r\n\r\n`;
}
