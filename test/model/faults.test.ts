/** Publicly reported tool-calling faults, each through the real SDK against a server that enforces the rule. */
import { describe, expect, test } from "vitest";
import { createChain } from "../../src/model/chain.ts";
import { resolveModels } from "../../src/model/models.ts";
import { tokensOf } from "../../src/model/shrink.ts";
import type { Input, Message } from "../../src/trace/message.ts";
import { decodeRequest, replyAsMessage } from "../../src/wire/decode.ts";
import { calls, type Json, type Script, startProvider } from "../support/providers.ts";
import { chatError } from "../support/providers-chat.ts";
import { geminiError, geminiQuota, SIGNATURE } from "../support/providers-gemini.ts";

const CLICK = {
  name: "click",
  parameters: {
    type: "object",
    properties: { ref: { type: "number" }, note: { type: "string" } },
    required: ["ref"],
    additionalProperties: false,
  },
};
const task: Message = { role: "user", text: "Click it." };
const clicked: Message = { role: "assistant", text: "", toolCalls: [{ id: "a", name: "click", args: { ref: 1 } }] };
const result = (text: string): Message => ({ role: "tool", callId: "a", text });
const inputOf = (...messages: Message[]): Input => ({ messages: [task, ...messages], tools: [CLICK] });
const recorded = (body: object) => decodeRequest(body)?.input as Input;

async function setUp(spec: string, scripts: { gemini?: Script; groq?: Script } = {}) {
  const [gemini, groq] = [await startProvider("gemini", scripts.gemini), await startProvider("groq", scripts.groq)];
  const models = resolveModels(spec, { ...gemini.env, ...groq.env });
  return { gemini: gemini.requests, groq: groq.requests, models, ask: createChain(models).ask };
}

describe("Gemini", () => {
  test("results recorded under the role function are sent as user", async () => {
    const { ask, gemini } = await setUp("gemini");
    const contents = [
      { role: "user", parts: [{ text: "Click it." }] },
      { role: "model", parts: [{ functionCall: { name: "click", args: {} }, thoughtSignature: SIGNATURE }] },
      { role: "function", parts: [{ functionResponse: { name: "click", response: { output: "ok" } } }] },
    ];
    expect((await ask(recorded({ contents }))).reply?.text).toBe("OK");
    expect(gemini[0]?.body.contents.map(({ role }: Json) => role)).toEqual(["user", "model", "user"]);
    expect(gemini[0]?.headers["x-goog-api-client"]).toMatch(/^genai-js/);
  });

  test("from Gemini to Groq and back, real signatures stay and Groq's call gets the placeholder", async () => {
    const { ask, gemini, groq } = await setUp("gemini,groq", {
      gemini: [calls("click", { ref: 1 }), geminiError(400, "FAILED_PRECONDITION", "Not now."), { text: "Done" }],
      groq: [calls("click", { ref: 2 })],
    });
    const history: Message[] = [];
    const made = [];
    for (let turn = 1; turn <= 3; turn++) {
      const call = await ask(inputOf(...history));
      made.push(call);
      if (call.reply) history.push(replyAsMessage(call.reply), { role: "tool", text: "ok" });
    }
    expect(made.map(({ provider }) => provider)).toEqual(["gemini", "groq", "gemini"]);
    const replies = gemini[2]?.body.contents.filter(({ role }: Json) => role === "model");
    expect(replies.map(({ parts }: Json) => parts[0].thoughtSignature)).toEqual([
      SIGNATURE,
      "skip_thought_signature_validator",
    ]);
    expect(made[2]?.attempts[0]?.notes?.join()).toContain("skip_thought_signature_validator");
    expect(JSON.stringify(groq[0]?.body)).not.toContain(SIGNATURE);
  });

  test("a signature from another key is replaced after one refusal", async () => {
    const { ask } = await setUp("gemini");
    const foreign = { ...clicked, toolCalls: [{ id: "a", name: "click", args: {}, signature: "b3RoZXI=" }] };
    const call = await ask(inputOf(foreign, result("ok")));
    expect(call.attempts.map(({ error }) => error?.message)).toEqual(["Corrupted thought signature.", undefined]);
  });

  test("parallel calls are answered in one content, a skipped one with an error", async () => {
    const both = [1, 2].map((ref) => ({ name: "click", args: { ref } }));
    const { ask, gemini } = await setUp("gemini", { gemini: [{ calls: both }, { text: "Done" }] });
    const { reply = { text: "", toolCalls: [] } } = await ask(inputOf());
    const [first, second] = reply.toolCalls;
    await ask(inputOf(replyAsMessage(reply), { role: "tool", callId: first?.id, text: "navigated" }));
    expect(gemini[1]?.refused).toBeUndefined();
    expect(gemini[1]?.body.contents.at(-1).parts).toEqual([
      { functionResponse: { id: first?.id, name: "click", response: { output: "navigated" } } },
      { functionResponse: { id: second?.id, name: "click", response: { error: "[no result]" } } },
    ]);
  });

  const withCall = { parts: [{ functionCall: { name: "click", args: { ref: 9 } } }] };
  test.each([
    ["malformed", { candidates: [{ content: {}, finishReason: "MALFORMED_FUNCTION_CALL" }] }],
    ["malformed", { candidates: [{ content: withCall, finishReason: "MALFORMED_FUNCTION_CALL" }] }],
    ["empty", { candidates: [{ content: { role: "model" }, finishReason: "STOP" }] }],
    ["empty", {}],
    ["unfinished", { candidates: [{ content: withCall, finishReason: "SOMETHING_NEW" }] }],
  ])("a 200 that is %s is tried once more, then passed on: %j", async (kind, body) => {
    const { ask, gemini } = await setUp("gemini,groq", { gemini: [{ status: 200, body }] });
    const call = await ask(inputOf());
    expect(call.attempts.map(({ error }) => error?.kind)).toEqual([kind, kind, undefined]);
    expect(call).toMatchObject({ provider: "groq", reply: { toolCalls: [] } });
    expect(gemini[1]?.body).toEqual(gemini[0]?.body);
  });

  test("a blocked prompt is reported with its reason, and not sent again", async () => {
    const { ask } = await setUp("gemini", {
      gemini: [{ status: 200, body: { promptFeedback: { blockReason: "OTHER" } } }],
    });
    expect(await ask(inputOf())).toMatchObject({
      error: { kind: "blocked", message: expect.stringContaining("OTHER") },
      attempts: [{}],
    });
  });

  const spent = geminiQuota("Day", "36s");
  test.each([
    ["gemini", "gemini", spent],
    // Google's chat-completions endpoint wraps its errors in a list.
    ["openai", "openai:gemini-3.8-flash", { ...spent, body: [spent.body] }],
  ] as const)("a spent daily quota moves on at once, for this run only: %s", async (provider, spec, step) => {
    const [server, groq] = [await startProvider(provider, [step, { text: "Back" }]), await startProvider("groq")];
    const models = resolveModels(`${spec},groq`, { ...server.env, ...groq.env });
    const { ask } = createChain(models);
    const [first, second] = [await ask(inputOf()), await ask(inputOf())];
    expect(first.attempts).toMatchObject([{ error: { kind: "quota", message: "quota" } }, { provider: "groq" }]);
    expect(first.attempts[0]?.waitMs).toBeUndefined();
    expect([second.provider, server.requests.length]).toEqual(["groq", 1]);
    expect((await createChain(models).ask(inputOf())).provider).toBe(provider);
  });

  test("a per-minute limit is waited out", async () => {
    const { ask } = await setUp("gemini,groq", { gemini: [geminiQuota("Minute", "0.02s"), { text: "OK" }] });
    expect(await ask(inputOf())).toMatchObject({ provider: "gemini", attempts: [{ waitMs: 20 }, {}] });
  });

  test("tool output that holds $ref goes as a string", async () => {
    const { ask, gemini } = await setUp("gemini");
    expect((await ask(inputOf(clicked, result('{"$ref":"#/x"}')))).error).toBeUndefined();
    expect(gemini[0]?.body.contents[2].parts[0].functionResponse.response).toEqual({ output: '{"$ref":"#/x"}' });
  });

  test("a history that opens with a call, and a schema with additionalProperties, are accepted", async () => {
    const { ask, gemini } = await setUp("gemini");
    expect((await ask({ messages: [clicked, result("ok")], tools: [CLICK] })).error).toBeUndefined();
    expect(gemini[0]?.body.tools[0].functionDeclarations).toEqual([
      { name: "click", parametersJsonSchema: CLICK.parameters },
    ]);
  });

  test("a refused key of the newer kind is not repeated in the error", async () => {
    const key = "AQ.Ab8RN6-0123456789abcdefghijklmnop";
    const groq = await startProvider("groq");
    const call = await createChain(resolveModels("groq", { ...groq.env, GROQ_API_KEY: key })).ask(inputOf());
    expect(call.error?.kind).toBe("auth");
    expect(JSON.stringify(call)).not.toContain(key);
  });
});

describe("Groq", () => {
  const generation = '{"name":"click","arguments":{"note":null}}';
  const invalid = chatError(400, "expected string, but got null", {
    code: "tool_use_failed",
    failed_generation: generation,
  });

  test("an invalid generation is fed back, and null in an optional field reads as absent", async () => {
    const { ask, groq } = await setUp("groq", { groq: [invalid, calls("click", { ref: 1, note: null })] });
    const call = await ask(inputOf());
    expect(call.attempts[0]?.error).toMatchObject({ kind: "malformed", failedGeneration: generation });
    expect(groq[1]?.body.messages.at(-1).content).toContain("expected string, but got null");
    expect(groq[0]?.body.tools[0].function.parameters.properties.note.type).toEqual(["string", "null"]);
    expect(groq[0]?.headers["user-agent"]).toMatch(/^Groq/);
    expect(call.reply?.toolCalls[0]?.args).toEqual({ ref: 1 });
  });

  test("invalid generations end after three, and none becomes a reply", async () => {
    const call = await (await setUp("groq", { groq: [invalid] })).ask(inputOf());
    expect([call.attempts.length, call.reply, call.error?.kind]).toEqual([3, undefined, "malformed"]);
  });

  const limited: Script = ({ body }) => {
    const requested = tokensOf(recorded(body)) + (body.max_completion_tokens ?? 0);
    const message = `Request too large on tokens per minute (TPM): Limit 8000, Requested ${requested}`;
    return requested > 8000 ? chatError(413, message, { type: "tokens", code: "rate_limit_exceeded" }) : { text: "OK" };
  };

  test("an output cap above the token limit is lowered, with room left to reason", async () => {
    const { ask, groq } = await setUp("groq", { groq: limited });
    const call = await ask({ ...inputOf(), params: { maxOutputTokens: 32_768 } });
    expect(call.attempts.map(({ error, waitMs }) => [error?.kind, waitMs])).toEqual([
      ["too-large", undefined],
      [undefined, undefined],
    ]);
    expect(groq[1]?.body).toEqual({ ...groq[0]?.body, max_completion_tokens: 2048 });
  });

  test.each([4, 400])("of %i pages that do not fit, the old ones are cut and the newest is whole", async (count) => {
    const { ask, groq } = await setUp("groq", { groq: limited });
    const pages = Array.from({ length: count }, (_, at) => `page ${at} `.repeat(1500));
    const call = await ask(inputOf(...pages.flatMap((page) => [clicked, result(page)])));
    expect(call.reply?.text).toBe("OK");
    expect(call.attempts[1]?.notes?.[0]).toMatch(/cut about [\d,]+ tokens/);
    expect([groq[1]?.body.messages[0].content, groq[1]?.body.messages.at(-1).content]).toEqual([
      task.text,
      pages.at(-1),
    ]);
  });

  test("a request that is still too large is not sent a third time", async () => {
    const { ask, groq } = await setUp("groq", { groq: [chatError(413, "Request too large")] });
    expect((await ask(inputOf())).error?.kind).toBe("too-large");
    expect(groq).toHaveLength(2);
  });

  test("a cap that reasoning spent is lifted", async () => {
    const spent = { status: 200, body: { choices: [{ message: { reasoning: "Hm" }, finish_reason: "length" }] } };
    const { ask, groq } = await setUp("groq", { groq: [spent, { text: "OK" }] });
    expect((await ask({ ...inputOf(), params: { maxOutputTokens: 20 } })).reply?.text).toBe("OK");
    expect(groq.map(({ body }) => body.max_completion_tokens)).toEqual([20, undefined]);
  });

  const screenshots = ["AAAA", "BBBB", "CCCC", "DDDD"].map(
    (data): Message => ({ role: "user", text: "Now:", images: [{ data }] }),
  );

  test("a text-only model gets a placeholder for a screenshot, and the loss is noted", async () => {
    const { ask, groq } = await setUp("groq");
    const call = await ask(inputOf(...screenshots));
    expect(groq[0]?.body.messages[1].content).toBe("Now:\n[image omitted]");
    expect(call.attempts).toMatchObject([
      { notes: expect.arrayContaining([expect.stringContaining("reads only text")]) },
    ]);
  });

  test("a model that reads images gets the last three", async () => {
    const { ask, groq } = await setUp("groq:qwen/qwen3.8-27b");
    expect((await ask(inputOf(...screenshots))).error).toBeUndefined();
    expect(JSON.stringify(groq[0]?.body).match(/(?<=base64,)\w+/g)).toEqual(["BBBB", "CCCC", "DDDD"]);
  });

  test("another provider's message fields stay out of the request", async () => {
    const { ask, groq } = await setUp("groq");
    const messages = [
      { role: "user", name: "ann", content: "Hi" },
      { role: "assistant", content: "Hello", reasoning_content: "A greeting." },
      { role: "user", content: "Click it." },
    ];
    expect((await ask(recorded({ messages, logprobs: true }))).error).toBeUndefined();
    expect(groq[0]?.body.messages).toEqual(messages.map(({ role, content }) => ({ role, content })));
  });
});
