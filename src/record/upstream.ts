/** The proxy's side of its connections to providers. */
import http, { type ClientRequest, type IncomingMessage } from "node:http";
import https from "node:https";
import { urlToHttpOptions } from "node:url";

export type Header = [name: string, value: string];

export type Outgoing = { upstream: URL; method?: string; target: string; headers: Header[] };

// Only an idle connection is closed by this: sooner than servers close theirs, so that none is reused as it dies.
const POOL = { keepAlive: true, timeout: 4000 };
const plain = new http.Agent(POOL);
const secure = new https.Agent(POOL);

/** They describe one connection, not the message. */
const HOP_BY_HOP = /^(?:host|connection|keep-alive|proxy-connection|proxy-authorization|te|trailer|upgrade|expect)$/i;

/** In their order and their case, as they were sent. */
export function headersOf({ rawHeaders }: IncomingMessage): Header[] {
  return rawHeaders.flatMap((name, at): Header[] => (at % 2 === 0 ? [[name, rawHeaders[at + 1] ?? ""]] : []));
}

export function endToEnd(headers: Header[]): Header[] {
  return headers.filter(([name]) => !HOP_BY_HOP.test(name));
}

/** The host comes from the configuration alone: nothing in a request can change it. */
export function requestUpstream({ upstream, method, target, headers }: Outgoing): ClientRequest {
  const { protocol, hostname, port, auth } = urlToHttpOptions(upstream);
  const all: Header[] = [["Host", upstream.host], ...headers];
  if (auth && !headers.some(([name]) => name.toLowerCase() === "authorization")) {
    all.push(["Authorization", `Basic ${Buffer.from(auth).toString("base64")}`]);
  }
  const options = { hostname, port, method, path: target, headers: all.flat() };
  return protocol === "https:"
    ? https.request({ ...options, agent: secure })
    : http.request({ ...options, agent: plain });
}
