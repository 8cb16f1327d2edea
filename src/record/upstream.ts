/** The proxy's side of its connections to providers. */
import http, { type ClientRequest, type IncomingMessage } from "node:http";
import https from "node:https";
import { urlToHttpOptions } from "node:url";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";
import { isLoopback } from "./gate.ts";

export type Header = [name: string, value: string];

export type Outgoing = { upstream: URL; method?: string; target: string; headers: Header[] };

// Only an idle connection is closed by this: sooner than servers close theirs, so that none is reused as it dies.
const POOL = { keepAlive: true, timeout: 4000 };
const agents = new Map<string, http.Agent>();

/** Through `HTTPS_PROXY` or `HTTP_PROXY`, as the client would have gone, but to a local server directly. */
function agentFor({ origin, protocol, host }: URL): http.Agent {
  const via = protocol === "http:" && isLoopback(host) ? "" : getProxyForUrl(origin);
  if (via && !/^https?:/.test(via)) throw new Error("the proxy that the environment names is not an HTTP proxy");
  if (protocol === "https:") return via ? new HttpsProxyAgent(via, POOL) : new https.Agent(POOL);
  return via ? new HttpProxyAgent(via, POOL) : new http.Agent(POOL);
}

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
  const agent = agents.get(upstream.origin) ?? agentFor(upstream);
  agents.set(upstream.origin, agent);
  // An HTTP proxy's agent edits the headers, which Node allows only when they are given by name.
  const sent = agent instanceof HttpProxyAgent ? Object.fromEntries(all) : all.flat();
  const options = { hostname, port, method, path: target, headers: sent, agent };
  return protocol === "https:" ? https.request(options) : http.request(options);
}
