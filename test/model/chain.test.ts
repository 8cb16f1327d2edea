import { describe, expect, test, vi } from "vitest";
import { createChain } from "../../src/model/chain.ts";
import { describeStatus, explainFailure } from "../../src/model/failure.ts";
import { checkModel } from "../../src/model/listing.ts";
import { type Model, resolveModels } from "../../src/model/models.ts";
import type { Input } from "../../src/trace/message.ts";
import { calls, type Script, startProvider } from "../support/providers.ts";
import { chatError } from "../support/providers-chat.ts";

const input: Input = { messages: [{ role: "user", text: "Hi" }] };
const busy = chatError(503, "Overloaded", {}, { "retry-after": "0" });

describe.each([
  ["gemini", "gemini", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"],
  ["groq", "groq", "GROQ_API_KEY", "GROQ_BASE_URL"],
  ["openai", "openai:local", "OPENAI_API_KEY", "OPENAI_BASE_URL"],
] as const)("%s", (provider, spec, keyVariable, urlVariable) => {
  async function setUp(script?: Script, env = {}, timeoutMs?: number) {
    const server = await startProvider(provider, script);
    const models = resolveModels(spec, { ...server.env, ...env });
    return { server, model: models[0] as Model, ask: createChain(models, { timeoutMs }).ask };
  }

  test("a call gives the reply, the usage and the model that answered", async () => {
    const { ask, model } = await setUp([calls("click", { ref: "e1" })]);
    expect(await ask(input)).toMatchObject({
      provider,
      model: model.id,
      modelVersion: expect.stringContaining(model.id),
      reply: { toolCalls: [{ name: "click", args: { ref: "e1" } }], finish: "stop" },
      usage: { input: 100, output: 10 },
      attempts: [{ provider }],
    });
  });

  test("passing errors are retried, and each attempt is one request", async () => {
    const { ask, server } = await setUp([busy, "drop", { text: "OK" }]);
    expect((await ask(input)).attempts.map(({ error }) => error?.kind)).toEqual(["server", "network", undefined]);
    expect(server.requests).toHaveLength(3);
  });

  test("an outage ends after three attempts", async () => {
    const call = await (await setUp([busy])).ask(input);
    expect([call.attempts.length, explainFailure(call)?.type]).toEqual([3, "outage"]);
  });

  test("a bad key is a set-up fault that names its variable, and is not sent twice", async () => {
    const { ask, server, model } = await setUp(undefined, { [keyVariable]: "wrong-key-0123" });
    const failure = { type: "setup", cure: expect.stringContaining(keyVariable) };
    expect([explainFailure(await ask(input)), explainFailure(await ask(input))]).toMatchObject([failure, failure]);
    expect(server.requests).toHaveLength(1);
    expect(await checkModel(model)).toMatchObject({ ok: false, cure: failure.cure });
  });

  test("an address that never answered is a set-up fault, and one that stops answering is an outage", async () => {
    const { ask, server, model } = await setUp();
    await ask(input);
    server.close();
    const [later, fresh] = await Promise.all([ask(input), createChain([model]).ask(input)]);
    expect(explainFailure(later)?.type).toBe("outage");
    expect(explainFailure(fresh)).toMatchObject({ type: "setup", cure: expect.stringContaining(urlVariable) });
  });

  test("a web page in place of the API is a set-up fault", async () => {
    const call = await (await setUp([{ status: 200, body: "<html>Sign in</html>" }])).ask(input);
    expect(explainFailure(call)).toMatchObject({ type: "setup", message: expect.stringContaining("Sign in") });
  });

  test("a redirect is not followed, so the key stays where it was sent", async () => {
    const elsewhere = await startProvider(provider);
    const { ask } = await setUp(({ path }) => ({ status: 307, body: "", headers: { location: elsewhere.url + path } }));
    expect((await ask(input)).error).toMatchObject({ kind: "unreachable", status: 307 });
    expect(elsewhere.requests).toEqual([]);
  });

  test("the wait that a header asks for is kept", async () => {
    const { ask } = await setUp([chatError(429, "Slow down", {}, { "Retry-After": "0.03" }), { text: "OK" }]);
    expect((await ask(input)).attempts).toMatchObject([{ error: { message: "Slow down" }, waitMs: 30 }, {}]);
  });

  test("a body that never ends runs into the deadline", async () => {
    expect((await (await setUp(["stall"], {}, 50)).ask(input)).error?.kind).toBe("timeout");
  });

  test("cancelling ends a request in flight, and an aborted signal sends nothing", async () => {
    const { ask, server } = await setUp(["hang"]);
    const stop = new AbortController();
    const pending = ask(input, { abort: stop.signal });
    await vi.waitUntil(() => server.requests.length === 1, 60_000);
    stop.abort();
    const both = [await pending, await ask(input, { abort: stop.signal })];
    expect(both.map((call) => explainFailure(call)?.type)).toEqual(["cancelled", "cancelled"]);
    expect(server.requests).toHaveLength(1);
  });

  test("the listing finds the model", async () => {
    expect((await checkModel((await setUp()).model)).ok).toBe(true);
  });
});

test.each([
  ["gemini", "gemini:gemini-2.0-flash", "gemini-3.8-flash"],
  ["groq", "groq:llama-3.3-70b-versatile", "openai/gpt-oss-120b"],
] as const)("a retired model on %s is a set-up fault that names a current one", async (provider, spec, current) => {
  const models = resolveModels(spec, (await startProvider(provider)).env);
  const cure = expect.stringContaining(current);
  expect(explainFailure(await createChain(models).ask(input))).toMatchObject({ type: "setup", cure });
  expect(await checkModel(models[0] as Model)).toMatchObject({ ok: false, cure });
});

describe("a long rate limit", () => {
  const limited = chatError(429, "Slow down", { code: "rate_limit_exceeded" }, { "retry-after": "60" });

  test("is left to the next model, until it has passed", async () => {
    const groq = await startProvider("groq", [limited]);
    const { ask } = createChain(resolveModels("groq,offline", groq.env));
    expect([(await ask(input)).provider, (await ask(input)).provider]).toEqual(["offline", "offline"]);
    expect(groq.requests).toHaveLength(1);
  });

  test("is waited for by a lone model, and the wait can be cancelled", async () => {
    const { ask } = createChain(resolveModels("groq", (await startProvider("groq", [limited])).env));
    const stop = new AbortController();
    const call = await ask(input, { abort: stop.signal, onAttempt: () => setImmediate(() => stop.abort()) });
    expect(call).toMatchObject({ error: { kind: "cancelled" }, attempts: [{ waitMs: 60_000 }] });
  });
});

test("each attempt, wait and fallback is reported as it begins", async () => {
  const groq = await startProvider("groq", [
    chatError(503, "Busy", {}, { "retry-after": "0.2" }),
    chatError(400, "No"),
  ]);
  const said: string[] = [];
  const onStatus = (status) => said.push(`${groq.requests.length} ${describeStatus(status)}`);
  await createChain(resolveModels("groq,offline", groq.env)).ask(input, { onStatus });
  expect(said.map((line) => line.replaceAll("groq:openai/gpt-oss-120b", "M"))).toEqual([
    "0 Asking M.",
    "1 M failed (HTTP 503): Busy. Waiting 1 s for M.",
    "1 M failed (HTTP 503): Busy. Asking M again, attempt 2.",
    "2 M refused the request (HTTP 400): No. Falling back to offline (stand-in).",
  ]);
});

test("calls at once each get their own reply, and the global fetch is left as it was", async () => {
  const usual = globalThis.fetch;
  const gemini = await startProvider("gemini", ({ body }) => ({ text: body.contents[0].parts[0].text }));
  const { ask } = createChain(resolveModels("gemini", gemini.env));
  const texts = Array.from({ length: 20 }, (_, at) => `call ${at}`);
  const made = await Promise.all(texts.map((text) => ask({ messages: [{ role: "user", text }] })));
  expect(made.map(({ reply }) => reply?.text)).toEqual(texts);
  expect(globalThis.fetch).toBe(usual);
});
