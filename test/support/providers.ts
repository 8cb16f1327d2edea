/**
 * Strict local stand-ins for Gemini, Groq and OpenAI. They refuse what the real services refuse, and share no code
 * with `src/wire`, so that a mistake there cannot hide itself.
 */
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { afterAll } from "vitest";
import { groq, openai } from "./providers-chat.ts";
import { gemini } from "./providers-gemini.ts";

// biome-ignore lint/suspicious/noExplicitAny: tests reach into request bodies freely.
export type Json = any;

export type Request = { path: string; headers: IncomingHttpHeaders; body: Json; model: string; refused?: Raw };

/** What the model says, in no provider's format. */
export type Said = { text?: string; calls?: { name: string; args?: unknown }[] };
/** An exact response. A body that is not a string is sent as JSON. */
export type Raw = { status: number; body: unknown; headers?: Record<string, string> };
/** `hang` never answers, `stall` stops halfway through the body, `drop` closes the connection. */
export type Step = Said | Raw | "hang" | "stall" | "drop";

/** Steps in order, of which the last repeats, or a function of the request and how many were answered before it. */
export type Script = Step[] | ((request: Request, count: number) => Step | Promise<Step>);

export type Provider = {
  env(url: string, key: string): Record<string, string>;
  /** Undefined for a path that is not a model call. */
  modelOf(path: string, body: Json): string | undefined;
  listing(path: string): Json;
  refuseKey(request: Request, key: string): Raw | undefined;
  refuse(request: Request): Raw | undefined;
  answer(said: Said, request: Request): Raw;
};

const PROVIDERS = { gemini, groq, openai };

const closers: (() => void)[] = [];
afterAll(() => {
  for (const close of closers) close();
});

export function calls(name: string, args: unknown = {}): Said {
  return { calls: [{ name, args }] };
}

/** Listens on loopback until the test file ends. A request that is refused does not use up a step. */
export async function startProvider(name: keyof typeof PROVIDERS, script: Script = [{ text: "OK" }]) {
  const provider = PROVIDERS[name];
  const key = `local-${name}-key-0123456789`;
  const requests: Request[] = [];
  let count = 0;

  async function stepFor(incoming: IncomingMessage): Promise<Step> {
    const { url: path = "", headers } = incoming;
    const body = JSON.parse((await readText(incoming)) || "{}");
    const request: Request = { path, headers, body, model: provider.modelOf(path, body) ?? "" };
    request.refused = provider.refuseKey(request, key);
    if (incoming.method === "GET" && provider.listing(path)) {
      return request.refused ?? { status: 200, body: provider.listing(path) };
    }
    if (!request.model) return { status: 404, body: { error: { message: `Unknown request URL: ${path}` } } };
    request.refused ??= provider.refuse(request);
    requests.push(request);
    if (request.refused) return request.refused;
    const step = Array.isArray(script) ? script[Math.min(count++, script.length - 1)] : await script(request, count++);
    return typeof step === "string" || "status" in step ? step : provider.answer(step, request);
  }

  const server = createServer(async (incoming, response) => {
    const step = await stepFor(incoming).catch((error) => ({ status: 400, body: { error: { message: `${error}` } } }));
    respond(response, step as Exclude<Step, Said>);
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  closers.push(close);
  return { url, key, env: provider.env(url, key), requests, close };
}

function respond(response: ServerResponse, step: Exclude<Step, Said>): void {
  if (step === "drop") response.destroy();
  else if (step === "stall") response.writeHead(200, { "content-type": "application/json" }).write('{"id":');
  else if (step !== "hang") {
    response.writeHead(step.status, { "content-type": "application/json", ...step.headers });
    response.end(typeof step.body === "string" ? step.body : JSON.stringify(step.body));
  }
}
