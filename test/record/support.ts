import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type RequestOptions, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, vi } from "vitest";
import { openStore } from "../../src/runs/store.ts";
import { workspace } from "../support/cli.ts";

export type Received = { method?: string; url: string; headers: IncomingHttpHeaders; body: Buffer };

type Handler = (response: ServerResponse, received: Received, count: number) => unknown;

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 60_000, interval: 20 });

export const chatBody = (...texts: string[]) =>
  JSON.stringify({
    model: "m",
    messages: texts.map((content, at) => ({ role: at % 2 === 0 ? "user" : "assistant", content })),
  });

export const chatReply = (content: string) =>
  JSON.stringify({ choices: [{ message: { role: "assistant", content }, finish_reason: "stop" }] });

export const chatEvent = (content: string, finish?: string) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content }, finish_reason: finish }] })}\n\n`;

export const callingTool = (name: string, args: object) =>
  JSON.stringify({
    choices: [
      {
        message: {
          role: "assistant",
          tool_calls: [{ id: "call_1", type: "function", function: { name, arguments: JSON.stringify(args) } }],
        },
        finish_reason: "tool_calls",
      },
    ],
  });

const numbering: Handler = (response, _, count) => response.end(chatReply(`reply ${count}`));

/** A loopback server whose every byte the test decides. `env` makes it the upstream of all providers. */
export async function upstream(handle: Handler = numbering) {
  const received: Received[] = [];
  const server = createServer(async (incoming, response) => {
    const { method, url = "", headers } = incoming;
    const entry = { method, url, headers, body: await buffer(incoming) };
    response.setHeader("content-type", "application/json");
    await handle(response, entry, received.push(entry));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, env: basesAt(url), received, server, close };
}

export function basesAt(url: string) {
  return { GOOGLE_GEMINI_BASE_URL: url, GROQ_BASE_URL: url, OPENAI_BASE_URL: `${url}/v1`, ANTHROPIC_BASE_URL: url };
}

/** The built `turnscope proxy`, running until `stop` or the end of the test. */
export async function runningProxy(env: Record<string, string>, args: string[] = [], space = workspace()) {
  const { child, output, finished } = space.start(["proxy", "--json", ...args], { env });
  onTestFinished(() => void child.kill());
  const { url, variables, run, path } = await eventually(() => JSON.parse(output.stdout));
  expect(url, output.stderr).toBeDefined();
  async function stop() {
    child.kill("SIGINT");
    return finished;
  }
  const chat = `${variables.OPENAI_BASE_URL}/chat/completions`;
  return { url, variables, run, path, chat, space, output, stop, turns: () => turnsOf(space.dir, run) };
}

export async function turnsOf(dir: string, ref = "last") {
  const store = openStore(dir);
  const run = await store.open(ref);
  const turns = Array.from({ length: run.turnCount }, (_, at) => ({
    ...run.turn(at + 1),
    body: run.requestBody(at + 1),
  }));
  store.close();
  return turns;
}

export const storedTurns = (path: string) => readFileSync(path, "utf8").match(/^\{"type":"turn"/gm)?.length ?? 0;

/** Plain HTTP, which unlike `fetch` neither adds headers nor decompresses. */
export async function open(url: string, body?: string | Buffer, options: RequestOptions = {}) {
  const outgoing = request(url, { method: body === undefined ? "GET" : "POST", agent: false, ...options }).end(body);
  const [response] = await once(outgoing, "response");
  return response as import("node:http").IncomingMessage;
}

export async function send(url: string, body?: string | Buffer, options?: RequestOptions) {
  const response = await open(url, body, options);
  const bytes = await buffer(response);
  return { status: response.statusCode, headers: response.headers, bytes, text: bytes.toString() };
}
