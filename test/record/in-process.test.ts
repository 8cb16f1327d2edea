import { readFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { gzipSync } from "node:zlib";
import { GoogleGenerativeAI } from "@google/generative-ai";
import Groq from "groq-sdk";
import { expect, onTestFinished, test, vi } from "vitest";
import { startRecording } from "../../src/record/in-process.ts";
import { openStore } from "../../src/runs/store.ts";
import { tempFolder } from "../support/folders.ts";
import { startProvider } from "../support/providers.ts";
import { callingTool, chatBody, chatEvent, chatReply, storedTurns, turnsOf, upstream } from "./support.ts";

function recordingAt(url: string) {
  const dir = tempFolder();
  const recording = startRecording({ dir, task: "Try things" });
  onTestFinished(() => recording.close());
  const ask = (body: string, init?: RequestInit) =>
    recording.fetch(`${url}/v1/chat/completions`, { method: "POST", body, ...init });
  return { dir, recording, ask };
}

test("an SDK's call is on disk, without its key, by the time the SDK returns", async () => {
  const server = await startProvider("groq", [{ text: "Hello" }]);
  const { dir, recording } = recordingAt(server.url);
  const groq = new Groq({ baseURL: server.url, apiKey: server.key, fetch: recording.fetch });

  await groq.chat.completions.create({
    model: "openai/gpt-oss-120b",
    messages: [{ role: "user", content: server.key }],
  });

  expect(storedTurns(recording.path)).toBe(1);
  expect(readFileSync(recording.path, "utf8")).not.toContain(server.key);
  expect(await turnsOf(dir, recording.id)).toMatchObject([{ provider: "groq", reply: { text: "Hello" } }]);
});

test("as the global fetch, it records an SDK that takes none", async () => {
  const server = await startProvider("gemini", [{ text: "Hello" }]);
  const { dir, recording } = recordingAt(server.url);
  vi.stubGlobal("fetch", recording.fetch);
  onTestFinished(() => void vi.unstubAllGlobals());
  const model = new GoogleGenerativeAI(server.key).getGenerativeModel(
    { model: "gemini-3.8-flash" },
    { baseUrl: server.url },
  );

  await (await model.generateContentStream("Hi")).response;

  expect(await turnsOf(dir)).toMatchObject([
    { provider: "gemini", model: "gemini-3.8-flash", reply: { text: "Hello" } },
  ]);
});

test("a Request, a streamed body and a compressed reply all work, and other APIs make no turn", async () => {
  const server = await upstream((response) =>
    response.setHeader("content-encoding", "gzip").end(gzipSync(chatReply("ok"))),
  );
  const { dir, recording, ask } = recordingAt(server.url);
  const url = `${server.url}/v1/chat/completions`;

  const response = await recording.fetch(new Request(url, { method: "POST", body: chatBody("a") }));
  expect([response.url, response.status, await response.text()]).toEqual([url, 200, chatReply("ok")]);
  await (await ask("", { body: new Blob([chatBody("b")]).stream(), duplex: "half" })).text();
  await recording.fetch(`${server.url}/channels/1/messages`, { method: "POST", body: '{"content":"hi"}' });
  await recording.fetch(new URL("/v1/models", url));
  recording.close();

  expect(server.received.map(({ body }) => String(body))).toEqual([
    chatBody("a"),
    chatBody("b"),
    '{"content":"hi"}',
    "",
  ]);
  expect(await turnsOf(dir)).toMatchObject(["a", "b"].map((text) => ({ body: chatBody(text), reply: { text: "ok" } })));
});

test("a stream is not held back, and calls that are cancelled, aborted, failed or left open are recorded", async () => {
  const server = await upstream((response: ServerResponse) => response.write(chatEvent("half")));
  const { dir, recording, ask } = recordingAt(server.url);
  async function started(init?: RequestInit) {
    const reader = (await ask(chatBody("a"), init)).body?.getReader();
    expect(new TextDecoder().decode((await reader?.read())?.value)).toBe(chatEvent("half"));
    return reader;
  }
  const closed = await upstream();
  closed.close();

  await (await started())?.cancel();
  const stop = new AbortController();
  const aborted = await started({ signal: stop.signal });
  stop.abort();
  await expect(aborted?.read()).rejects.toMatchObject({ name: "AbortError" });
  await expect(recording.fetch(`${closed.url}/chat/completions`, { method: "POST", body: "{}" })).rejects.toThrow(
    TypeError,
  );
  await started();
  recording.close();

  expect((await turnsOf(dir)).map(({ reply, error }) => [reply?.text, error?.kind])).toEqual([
    ["half", "cancelled"],
    ["half", "cancelled"],
    [undefined, "network"],
    ["half", "cancelled"],
  ]);
});

test("attached state lets check name what the prompt left out", async () => {
  const server = await upstream((response) => response.end(callingTool("add_to_cart", { item: "tea" })));
  const { dir, recording, ask } = recordingAt(server.url);
  const state = { cart: { tea: 0 } };

  for (; state.cart.tea < 4; state.cart.tea++) {
    recording.attachWorld({ json: state });
    await (await ask(chatBody("Your cart is empty."))).text();
  }
  recording.close();

  const blindSpot = (await openStore(dir).open("last")).findings().find(({ kind }) => kind === "blind-spot");
  expect(blindSpot?.lost).toMatchObject([{ element: "cart", attribute: "tea", before: "0", after: "1" }]);
});
