/** Who may use the proxy, and how it says no. */
import type { IncomingMessage, ServerResponse } from "node:http";

export type Refusal = { status: number; message: string };

const CLIMBS = /^[^?]*[/\\](?:\.|%2e){2}(?:[/\\?]|$)/i;

export function isLoopback(host: string): boolean {
  return /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i.test(host);
}

/** Any page that the agent visits can send requests to loopback, and must not reach a model or a trace that way. */
export function refusalOf({ headers, url = "" }: IncomingMessage): Refusal | undefined {
  // Browsers add these, and no script can remove them. Node's own fetch sends only `sec-fetch-mode`.
  if (headers.origin !== undefined || headers["sec-fetch-site"] !== undefined) {
    return { status: 403, message: "Turnscope's proxy does not serve web pages." };
  }
  // A page can also point its own host name at 127.0.0.1.
  if (!isLoopback(headers.host ?? "") || !url.startsWith("/") || CLIMBS.test(url)) {
    return { status: 403, message: "Turnscope's proxy forwards only to its configured upstreams." };
  }
  return undefined;
}

/** In a shape from which every provider's SDK takes the message. */
export function errorBody({ status, message }: Refusal): string {
  return JSON.stringify({ type: "error", error: { type: "turnscope_error", code: status, message } });
}

export function refuse(response: ServerResponse, refusal: Refusal): void {
  response.writeHead(refusal.status, { "content-type": "application/json" }).end(errorBody(refusal));
}
