import { describe, expect, test } from "vitest";
import { DECODERS, decodeReply, decodeRequest, dialectOfPath, modelOfPath } from "../../src/wire/decode.ts";
import { decodeError, retryDelayMs } from "../../src/wire/errors.ts";

const sse = (events: unknown[], end = "\n\n") => events.map((event) => `data: ${JSON.stringify(event)}${end}`).join("");

describe("one conversation reads the same in every dialect", () => {
  const schema = { type: "object", properties: { city: { type: "string" } } };
  const args = { city: "Oslo" };
  const bodies = {
    chat: {
      messages: [
        { role: "developer", content: "Be brief." },
        {
          role: "user",
          content: [
            { type: "text", text: "Weather?" },
            { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } },
          ],
        },
        {
          role: "assistant",
          content: "Looking.",
          tool_calls: [{ id: "a", type: "function", function: { name: "weather", arguments: '{"city":"Oslo"}' } }],
        },
        { role: "tool", tool_call_id: "a", content: "Rain" },
      ],
      tools: [{ type: "function", function: { name: "weather", parameters: schema } }],
      tool_choice: "required",
      max_completion_tokens: 50,
    },
    anthropic: {
      system: [{ type: "text", text: "Be brief." }],
      messages: [
        {
          role: "user",
          content: [
            { type: "text", text: "Weather?" },
            { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } },
          ],
        },
        {
          role: "assistant",
          content: [
            { type: "text", text: "Looking." },
            { type: "tool_use", id: "a", name: "weather", input: args },
          ],
        },
        {
          role: "user",
          content: [{ type: "tool_result", tool_use_id: "a", content: [{ type: "text", text: "Rain" }] }],
        },
      ],
      tools: [{ name: "weather", input_schema: schema }],
      tool_choice: { type: "any" },
      max_tokens: 50,
    },
    responses: {
      instructions: "Be brief.",
      input: [
        {
          role: "user",
          content: [
            { type: "input_text", text: "Weather?" },
            { type: "input_image", image_url: "data:image/png;base64,AAAA" },
          ],
        },
        { type: "reasoning", summary: [], encrypted_content: "opaque" },
        { type: "message", role: "assistant", content: [{ type: "output_text", text: "Looking." }] },
        { type: "function_call", id: "item", call_id: "a", name: "weather", arguments: '{"city":"Oslo"}' },
        { type: "function_call_output", call_id: "a", output: "Rain" },
      ],
      tools: [{ type: "function", name: "weather", parameters: schema }],
      tool_choice: "required",
      max_output_tokens: 50,
    },
    gemini: {
      systemInstruction: { parts: [{ text: "Be brief." }] },
      contents: [
        { role: "user", parts: [{ text: "Weather?" }, { inlineData: { mimeType: "image/png", data: "AAAA" } }] },
        { role: "model", parts: [{ text: "Looking." }, { functionCall: { id: "a", name: "weather", args } }] },
        { role: "user", parts: [{ functionResponse: { id: "a", response: { output: "Rain" } } }] },
      ],
      tools: [{ functionDeclarations: [{ name: "weather", parametersJsonSchema: schema }] }],
      toolConfig: { functionCallingConfig: { mode: "ANY" } },
      generationConfig: { maxOutputTokens: 50 },
      safetySettings: [],
    },
    "gemini, as Python writes it": {
      contents: [
        {
          parts: [{ text: "Weather?", function_call: null }, { inline_data: { mime_type: "image/png", data: "AAAA" } }],
        },
        { role: "model", parts: [{ text: "Looking." }, { function_call: { id: "a", name: "weather", args } }] },
        { role: "user", parts: [{ function_response: { id: "a", response: { result: "Rain" } } }] },
      ],
      config: {
        system_instruction: "Be brief.",
        tools: [
          {
            function_declarations: [
              { name: "weather", parameters: { type: "OBJECT", properties: { city: { type: "STRING" } } } },
            ],
          },
        ],
        tool_config: { function_calling_config: { mode: "any" } },
        max_output_tokens: 50,
      },
    },
  };

  test.each(Object.entries(bodies))("%s", (_, body) => {
    expect(decodeRequest(JSON.stringify(body))?.input).toStrictEqual({
      messages: [
        { role: "system", text: "Be brief." },
        { role: "user", text: "Weather?", images: [{ mime: "image/png", data: "AAAA" }] },
        { role: "assistant", text: "Looking.", toolCalls: [{ id: "a", name: "weather", args }] },
        { role: "tool", text: "Rain", callId: "a" },
      ],
      tools: [{ name: "weather", parameters: schema }],
      params: { toolChoice: "required", maxOutputTokens: 50 },
    });
  });
});

test("an unusual role is kept beside the message", () => {
  const result = { functionResponse: { name: "read", response: { rows: 2 } } };
  expect(DECODERS.gemini.message({ role: "function", parts: [result] })).toEqual([
    { role: "tool", text: '{"rows":2}', toolName: "read", sentAs: "function" },
  ]);
  expect(DECODERS.chat.message({ role: "user", tool_call_id: "a", content: "2" })).toEqual([
    { role: "tool", text: "2", callId: "a", sentAs: "user" },
  ]);
});

test("arguments keep their own spelling, and broken ones stay text", () => {
  const [gemini] = DECODERS.gemini.message({
    role: "model",
    parts: [{ function_call: { name: "f", args: { a_b: null } } }],
  });
  const [chat] = DECODERS.chat.message({
    role: "assistant",
    tool_calls: [{ function: { name: "f", arguments: '{"a' } }],
  });
  expect([gemini?.toolCalls?.[0]?.args, chat?.toolCalls?.[0]?.args]).toEqual([{ a_b: null }, '{"a']);
});

test("usage holds what was written to the cache, and a stated price", () => {
  const anthropic = { cache_creation_input_tokens: 30, cache_creation: { ephemeral_1h_input_tokens: 20 } };
  expect(DECODERS.anthropic.usage(anthropic)).toEqual({ input: 30, cacheWrite: 30, cacheWriteHour: 20 });
  const openRouter = {
    prompt_tokens: 9,
    prompt_tokens_details: { cached_tokens: 4, cache_write_tokens: 3 },
    cost: 0.5,
  };
  expect(DECODERS.chat.usage(openRouter)).toEqual({ input: 9, cached: 4, cacheWrite: 3, dollars: 0.5 });
  expect(DECODERS.chat.usage({ prompt_tokens: 9, prompt_cache_hit_tokens: 4 })).toEqual({ input: 9, cached: 4 });
});

test("events are read although no blank line parts them", () => {
  const events = ["On ", "it"].map((content) => ({ choices: [{ delta: { content } }] }));
  expect(decodeReply(`${sse(events, "\n")}data: [DONE]`).reply?.text).toBe("On it");
});

test("usage counts cached input and reasoning output within the totals", () => {
  const anthropic = { input_tokens: 5, cache_read_input_tokens: 90, cache_creation_input_tokens: 5, output_tokens: 7 };
  expect(DECODERS.anthropic.usage(anthropic)).toEqual({ input: 100, output: 7, cached: 90, cacheWrite: 5 });
  const gemini = { promptTokenCount: 100, candidatesTokenCount: 7, thoughtsTokenCount: 3 };
  expect(DECODERS.gemini.usage(gemini)).toEqual({ input: 100, output: 10, reasoning: 3 });
  expect(DECODERS.chat.usage({})).toBeUndefined();
});

describe("a stream is merged into one reply", () => {
  const delta = (content: object, finish_reason?: string) => ({ choices: [{ delta: content, finish_reason }] });
  const parts = (some: object[], finishReason?: string) => ({
    candidates: [{ content: { parts: some }, finishReason }],
  });
  const geminiChunks = [
    parts([{ text: "Hm.", thought: true }, { text: "On " }]),
    parts([{ text: "it" }, { functionCall: { id: "a", name: "f", args: { n: 1 } } }]),
    { ...parts([{ functionCall: { id: "b", name: "g" } }], "STOP"), usageMetadata: { promptTokenCount: 9 } },
  ];
  const block = (index: number, content_block: object) => ({ type: "content_block_start", index, content_block });
  const more = (index: number, piece: object) => ({ type: "content_block_delta", index, delta: piece });
  const streams = {
    chat: `: comment\n\n${sse([
      delta({ reasoning: "Hm." }),
      delta({ content: "On " }),
      delta({ content: "it", tool_calls: [{ index: 0, id: "a", function: { name: "f", arguments: '{"n"' } }] }),
      delta({ tool_calls: [{ index: 1, id: "b", function: { name: "g" } }] }),
      delta({ tool_calls: [{ index: 0, function: { arguments: ":1}" } }] }),
      { ...delta({}, "tool_calls"), x_groq: { usage: { prompt_tokens: 9 } } },
    ])}data: [DONE]\n\n`,
    "chat, with every index 0": sse([
      delta({ reasoning_content: "Hm.", content: "On it" }),
      delta({ tool_calls: [{ index: 0, id: "a", function: { name: "f", arguments: '{"n":1}' } }] }),
      delta({ tool_calls: [{ index: 0, id: "b", function: { name: "g", arguments: "{" } }] }),
      delta({ tool_calls: [{ index: 0, function: { arguments: "}" } }] }, "stop"),
      { choices: [], usage: { prompt_tokens: 9 } },
    ]),
    gemini: sse(geminiChunks, "\r\n\r\n"),
    "gemini, as an array": JSON.stringify(geminiChunks, null, 2),
    "gemini, as an array cut short": `${JSON.stringify(geminiChunks, null, 2).slice(0, -1)},\n{ "candidates": [{"con`,
    anthropic: sse([
      { type: "message_start", message: { content: [], usage: { input_tokens: 9 } } },
      block(0, { type: "thinking", thinking: "" }),
      more(0, { thinking: "Hm." }),
      block(1, { type: "text", text: "On " }),
      more(1, { text: "it" }),
      block(2, { type: "tool_use", id: "a", name: "f", input: {} }),
      more(2, { partial_json: '{"n"' }),
      more(2, { partial_json: ":1}" }),
      block(3, { type: "tool_use", id: "b", name: "g", input: {} }),
      { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { input_tokens: null } },
    ]),
    responses: sse([
      { type: "response.output_item.done", output_index: 0, item: { type: "reasoning", summary: [{ text: "Hm." }] } },
      { type: "response.output_text.delta", output_index: 1, delta: "On " },
      { type: "response.output_text.delta", output_index: 1, delta: "it" },
      { type: "response.output_item.added", output_index: 2, item: { type: "function_call", call_id: "a", name: "f" } },
      { type: "response.function_call_arguments.delta", output_index: 2, delta: '{"n":1}' },
      { type: "response.output_item.done", output_index: 3, item: { type: "function_call", call_id: "b", name: "g" } },
      { type: "response.completed", response: { status: "completed", output: [], usage: { input_tokens: 9 } } },
    ]),
  };

  test.each(Object.entries(streams))("%s", (_, text) => {
    const toolCalls = [
      { id: "a", name: "f", args: { n: 1 } },
      { id: "b", name: "g", args: {} },
    ];
    expect(decodeReply(text)).toMatchObject({
      reply: { text: "On it", reasoning: "Hm.", toolCalls, finish: "stop" },
      usage: { input: 9 },
    });
  });

  test("an error event is an error, and what came before it is kept", () => {
    const error = { code: "tool_use_failed", message: "bad call", failed_generation: "{", status_code: 400 };
    expect(decodeReply(`${sse([delta({ content: "On" })])}event: error\n${sse([{ error }])}`)).toEqual({
      reply: { text: "On", toolCalls: [] },
      error: { kind: "malformed", message: "bad call", status: 400, failedGeneration: "{" },
    });
  });
});

test.each([
  [400, { error: { message: "no", details: [{ reason: "API_KEY_INVALID" }] } }, "auth"],
  [429, [{ error: { message: "q", details: [{ violations: [{ quotaId: "RequestsPerDay" }] }] } }], "quota"],
  [429, { error: { message: "Quota exceeded for metric x, limit: 0" } }, "quota"],
  [429, { error: { code: "rate_limit_exceeded", message: "on tokens per day (TPD): Limit 200000" } }, "quota"],
  [429, { error: { code: "rate_limit_exceeded", message: "on tokens per minute (TPM)" } }, "rate-limit"],
  [413, { error: { code: "rate_limit_exceeded", message: "Request too large" } }, "too-large"],
  [500, { error: { type: "server_error", message: "Failed to parse input at pos 12: <tool_call>" } }, "malformed"],
  [500, { error: { type: "server_error", message: "Failed to parse tool call arguments as JSON: …" } }, "request"],
  [400, { error: { code: "model_decommissioned", message: "gone" } }, "model"],
  [404, { error: "model 'x' not found" }, "model"],
  [498, { error: { message: "no capacity" } }, "server"],
  [502, "<html>Bad gateway</html>", "server"],
  [400, { error: { message: "bad field" } }, "request"],
])("%i %j is an error of the kind %s", (status, body, kind) => {
  expect(decodeError(body, status)).toMatchObject({ kind, status });
});

test("a wait is read from the header or the body", () => {
  expect(retryDelayMs("", "1.5")).toBe(1500);
  expect(retryDelayMs({ error: { details: [{ retryDelay: "36s" }] } })).toBe(36_000);
  expect(retryDelayMs("{}", "soon")).toBeUndefined();
  expect(retryDelayMs("{}", null)).toBeUndefined();
});

test("a path tells the dialect, and only a model call has one", () => {
  const gemini = "/v1beta/models/gemini-3.8-flash:streamGenerateContent?alt=sse";
  const calls = [gemini, "/v1beta/openai/chat/completions", "/v1/responses", "/v1/messages?beta=true"];
  expect(calls.map(dialectOfPath)).toEqual(["gemini", "chat", "responses", "anthropic"]);
  expect(["/v1/models", "/v1/messages/count_tokens", "/v1/models/x:countTokens"].filter(dialectOfPath)).toEqual([]);
  expect(modelOfPath(gemini)).toBe("gemini-3.8-flash");
});

test("Ollama's own stream has whole calls, and its counts at the end", () => {
  const asking = (city: string) => ({
    message: { content: "", tool_calls: [{ function: { name: "weather", arguments: { city } } }] },
  });
  const end = { message: { content: "Wait." }, done_reason: "length", prompt_eval_count: 9, eval_count: 2 };
  const { reply, usage } = decodeReply(
    [asking("Oslo"), asking("Rome"), end].map((line) => JSON.stringify(line)).join("\n"),
  );
  expect(reply).toMatchObject({
    text: "Wait.",
    finish: "length",
    toolCalls: [{ args: { city: "Oslo" } }, { args: { city: "Rome" } }],
  });
  expect(usage).toEqual({ input: 9, output: 2 });
});

test("a tool in a namespace of its own name is the same tool as without it", () => {
  const [message] = DECODERS.responses.message({ type: "function_call", name: "refund", namespace: "refund" });
  expect(message.toolCalls?.[0].name).toBe("refund");
});
