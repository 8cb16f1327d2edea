/**
 * Strict local stand-ins for Gemini, Groq and OpenAI. They refuse what the real services refuse, and share no code
 * with `src/wire`, so that a mistake there cannot hide itself.
 */
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { afterAll } from "vitest";
import { groq, openai } from "./providers-chat.ts";
import { gemini } from "./providers-gemini.ts";
import type { Request, Said, Script, Step } from "./providers-types.ts";

export type * from "./providers-types.ts";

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
