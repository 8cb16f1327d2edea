import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../support/cli.ts";
import { calls, startProvider } from "../support/providers.ts";
import { basesAt, turnsOf, upstream } from "./support.ts";

const CLIENTS = join(import.meta.dirname, "clients.mjs");
const KEY = "a-key-of-no-known-shape";
const ANSWER = "It rains in Oslo.";

async function strict(name: "gemini" | "groq" | "openai") {
  const { url, env, close } = await startProvider(name, [calls("weather", { city: "Oslo" }), { text: ANSWER }]);
  return { env: { ...basesAt(url), ...env }, close };
}

/** Answers the first call with `whole`, and the second with a stream of `events`. */
async function scripted(keyName: string, whole: object, events: { type: string }[]) {
  const stream = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  const { env, close } = await upstream((response, _, count) =>
    count === 1
      ? response.end(JSON.stringify(whole))
      : response.setHeader("content-type", "text/event-stream").end(stream),
  );
  return { env: { ...env, [keyName]: KEY }, close };
}

function responses() {
  const base = { object: "response", model: "m", status: "completed", usage: { input_tokens: 9, output_tokens: 4 } };
  const call = { type: "function_call", call_id: "call_1", name: "weather", arguments: '{"city":"Oslo"}' };
  const message = { type: "message", role: "assistant", content: [{ type: "output_text", text: ANSWER }] };
  const events = [
    { type: "response.created", response: { ...base, id: "resp_2", status: "in_progress", output: [] } },
    { type: "response.output_text.delta", output_index: 0, delta: ANSWER },
    { type: "response.completed", response: { ...base, id: "resp_2", output: [message] } },
  ];
  return scripted("OPENAI_API_KEY", { ...base, id: "resp_1", output: [call] }, events);
}

function anthropic() {
  const base = {
    id: "msg_1",
    type: "message",
    role: "assistant",
    model: "m",
    usage: { input_tokens: 9, output_tokens: 4 },
  };
  const call = { type: "tool_use", id: "toolu_1", name: "weather", input: { city: "Oslo" } };
  const events = [
    { type: "message_start", message: { ...base, content: [] } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: ANSWER } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 4 } },
    { type: "message_stop" },
  ];
  return scripted("ANTHROPIC_API_KEY", { ...base, content: [call], stop_reason: "tool_use" }, events);
}

test.each([
  ["groq", "groq", "openai/gpt-oss-120b", () => strict("groq")],
  ["openai", "openai", "gpt-5-mini", () => strict("openai")],
  ["genai", "gemini", "gemini-3.8-flash", () => strict("gemini")],
  ["generativeAi", "gemini", "gemini-3.8-flash", () => strict("gemini")],
  ["responses", "openai", "gpt-5-mini", responses],
  ["anthropic", "anthropic", "m", anthropic],
])("the %s client is recorded, streamed and not, and played back", async (client, provider, model, serve) => {
  const server = await serve();
  const space = workspace({ env: { ...server.env, MODEL: model } });
  const command = ["--", process.execPath, CLIENTS, client];

  const live = await space.run(["record", ...command]);

  expect(live, live.stderr).toMatchObject({ code: 0, stdout: `${ANSWER}\n` });
  const [first, second, ...rest] = await turnsOf(space.dir);
  const call = { name: "weather", args: { city: "Oslo" } };
  expect(rest).toEqual([]);
  expect(first).toMatchObject({
    provider,
    model,
    input: { tools: [{ name: "weather" }] },
    reply: { toolCalls: [call] },
  });
  expect(second).toMatchObject({ previous: 1, reply: { text: ANSWER, finish: "stop" } });
  expect([first.error, second.error]).toEqual([undefined, undefined]);
  expect(second.input.messages).toMatchObject([
    ...first.input.messages,
    { role: "assistant", toolCalls: [call] },
    { role: "tool", text: expect.stringContaining("rain") },
  ]);

  server.close();
  const played = await space.run(["record", "--playback", "last", ...command]);
  expect(played, played.stderr).toMatchObject({ code: 0, stdout: `${ANSWER}\n` });
});
