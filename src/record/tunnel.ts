/** Passes a WebSocket through, unrecorded: realtime APIs live under the same base URL as the calls that we read. */
import { type IncomingMessage, STATUS_CODES } from "node:http";
import { type Duplex, pipeline } from "node:stream";
import { messageOf } from "../trace/errors.ts";
import { errorBody, type Refusal } from "./gate.ts";
import { endToEnd, type Header, headersOf, type Outgoing, requestUpstream } from "./upstream.ts";

export function tunnel(client: Duplex, outgoing: Outgoing, protocol: string): void {
  const headers: Header[] = [...outgoing.headers, ["Connection", "Upgrade"], ["Upgrade", protocol]];
  const request = requestUpstream({ ...outgoing, headers });
  request.on("upgrade", (response, upstream, early) => {
    client.write(headOf(response, headersOf(response)));
    client.write(early);
    pipeline(client, upstream, client, () => upstream.destroy());
  });
  request.on("response", (response) => {
    const kept = endToEnd(headersOf(response)).filter(([name]) => name.toLowerCase() !== "transfer-encoding");
    client.write(headOf(response, [...kept, ["Connection", "close"]]));
    pipeline(response, client, () => client.destroy());
  });
  request.on("error", (error) => refuseTunnel(client, { status: 502, message: messageOf(error) }));
  client.on("close", () => request.destroy());
  request.end();
}

export function refuseTunnel(client: Duplex, refusal: Refusal): void {
  const head = headOf({ statusCode: refusal.status, statusMessage: STATUS_CODES[refusal.status] }, [
    ["Connection", "close"],
  ]);
  client.end(head + errorBody(refusal));
}

function headOf(status: Pick<IncomingMessage, "statusCode" | "statusMessage">, headers: Header[]): string {
  const lines = headers.map(([name, value]) => `${name}: ${value}\r\n`);
  return `HTTP/1.1 ${status.statusCode} ${status.statusMessage}\r\n${lines.join("")}\r\n`;
}
