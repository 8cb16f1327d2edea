/** The recording proxy: a server on loopback that stands in for every provider's base URL. */
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { codeOf, messageOf, UserError } from "../trace/errors.ts";
import { isModelCall } from "./capture.ts";
import { strayReason } from "./detours.ts";
import { isLoopback, type Refusal, refusalOf, refuse } from "./gate.ts";
import { type Admitted, type CallOptions, handleModelCall } from "./model-call.ts";
import { relay } from "./relay.ts";
import { findRoute, type Route, upstreamTarget, variablesFor } from "./routes.ts";
import { declineUpgrade, refuseTunnel, tunnel } from "./tunnel.ts";
import { endToEnd, headersOf } from "./upstream.ts";

export type ProxyOptions = CallOptions & { routes: Route[]; port?: number };

export type RunningProxy = {
  url: string;
  /** The variables that point a client at it. */
  variables: Record<string, string>;
  /** How often each kind of request that may hold a model's work was passed on and not stored: `POST /v1/embeddings`. */
  unstored: ReadonlyMap<string, number>;
  /** Hangs up on whoever is still connected, and resolves when every call has been handed over. */
  close(): Promise<void>;
};

const USE_HTTP: Refusal = { status: 426, message: "Turnscope records these calls over HTTP." };

export async function startProxy(options: ProxyOptions): Promise<RunningProxy> {
  const { routes, port = 0, warn } = options;
  refuseLoop(routes, port);
  const calls = new Set<Promise<unknown>>();
  const sockets = new Set<Duplex>();
  const unstored = new Map<string, number>();

  function countUnstored(kind: string, path: string): void {
    const name = `${kind} ${path.split("?")[0]}`;
    unstored.set(name, (unstored.get(name) ?? 0) + 1);
  }

  async function serve(incoming: IncomingMessage, client: ServerResponse): Promise<void> {
    const admitted = admit(incoming, options);
    if ("status" in admitted) return refuse(client, admitted);
    if (isModelCall(incoming.method, admitted.path)) return handleModelCall(admitted, client, options);
    if (mayAskModel(incoming.method, admitted.path)) countUnstored("POST", admitted.path);
    await relay(incoming, admitted.outgoing, client);
  }

  // How long a call may take, and a connection may idle, is for the client and the provider to say.
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (incoming, client) => {
    const call = serve(incoming, client).catch((error: unknown) => {
      warn(`A request could not be passed on: ${messageOf(error)}`);
      client.destroy();
    });
    calls.add(call);
    call.then(() => calls.delete(call));
  });
  server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  server.on("upgrade", (incoming, client, early) => {
    client.on("error", () => client.destroy()).unshift(early);
    if (incoming.headers.upgrade?.toLowerCase() !== "websocket") return declineUpgrade(server, incoming, client);
    // Codex, which names itself in this header, takes a 426 to mean that it should make the same calls over HTTP.
    const admitted = /^codex/i.test(String(incoming.headers.originator)) ? USE_HTTP : admit(incoming, options);
    if ("status" in admitted) return refuseTunnel(client, admitted);
    countUnstored("WebSocket", admitted.path);
    tunnel(client, admitted.outgoing);
  });

  const url = await listen(server, port);
  return {
    url,
    variables: variablesFor(url, routes),
    unstored,
    async close() {
      server.close();
      for (const socket of sockets) socket.destroy();
      await Promise.all(calls);
    },
  };
}

function mayAskModel(method: string | undefined, path: string): boolean {
  return method === "POST" && !/count_?tokens|input_tokens|\/traces\//i.test(path);
}

function admit(incoming: IncomingMessage, { routes, playback, warn }: ProxyOptions): Admitted | Refusal {
  const refusal = refusalOf(incoming);
  if (refusal) return refusal;
  const { method, url = "" } = incoming;
  const found = findRoute(routes, url);
  if (!found) {
    const prefixes = routes.map(({ prefix }) => prefix).join(", ");
    return { status: 404, message: `Turnscope's proxy serves only paths under ${prefixes}.` };
  }

  const path = found.rest;
  const route = { ...found.route, upstream: found.route.upstreamFor?.(incoming.headers) ?? found.route.upstream };
  if (playback?.mayGoLive === false && (!isModelCall(method, path) || incoming.headers.upgrade)) {
    const message = `Playback did not forward ${method} ${path.split("?")[0]}: a recording holds only model calls.`;
    if (mayAskModel(method, path) || incoming.headers.upgrade) warn(message);
    return { status: 400, message };
  }
  const stray = playback?.mayGoLive === false ? undefined : strayReason(route, incoming);
  if (stray) {
    const message = `A request was not sent to ${route.upstream.host}: ${stray}`;
    warn(message);
    return { status: 400, message };
  }
  const headers = endToEnd(headersOf(incoming));
  const outgoing = { upstream: route.upstream, method, target: upstreamTarget(route, path), headers };
  return { incoming, outgoing, provider: route.provider, path };
}

async function listen(server: Server, port: number): Promise<string> {
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    const reason = codeOf(error) === "EADDRINUSE" ? "it is in use" : messageOf(error);
    throw new UserError(`Cannot listen on port ${port}: ${reason}.`, "Give another --port, or none for a free one.");
  }
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A shell that still has the variables of an earlier proxy on this port would have us forward to ourselves. */
function refuseLoop(routes: Route[], port: number): void {
  const looping = routes.find(({ upstream }) => isLoopback(upstream.host) && upstream.port === String(port));
  if (!looping) return;
  throw new UserError(
    `${looping.variable ?? "The agent's server"} points at port ${port}, where the proxy itself would listen.`,
    "Start the proxy where that variable is unset or names the real server, or give another --port.",
  );
}
