import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import type { Capture } from "../../src/record/capture.ts";
import { createRecorder } from "../../src/record/recorder.ts";
import { openStore } from "../../src/runs/store.ts";
import { decodeReply, dialectOfPath } from "../../src/wire/decode.ts";
import { tempFolder } from "../support/folders.ts";
import { callingTool, chatReply, turnsOf } from "./support.ts";

function capture(path: string, request: object, response: string): Capture {
  return {
    timestamp: new Date().toISOString(),
    latencyMs: 1,
    request: { method: "POST", path, secrets: [], body: { bytes: Buffer.from(JSON.stringify(request)) } },
    response: { status: 200, body: { bytes: Buffer.from(response) } },
  };
}

async function recordAll(captures: Capture[]) {
  const dir = tempFolder();
  const warnings: string[] = [];
  const recorder = createRecorder({ name: "test", dir, readsTask: true }, (text) => warnings.push(text));
  for (const each of captures) recorder.add(each);
  recorder.close({ status: "done" });
  const run = await openStore(dir).open("last");
  return { turns: await turnsOf(dir), warnings, run, stored: readFileSync(run.path, "utf8") };
}

const responding = (id: string, request: object) =>
  capture("/v1/responses", request, JSON.stringify({ id, output: [{ role: "assistant", content: `said ${id}` }] }));

test("a history that the server holds is restored, with only the newest instructions", async () => {
  const { turns, warnings } = await recordAll([
    responding("a", { instructions: "old", input: "one" }),
    responding("x", { conversation: "conv_1", input: [{ role: "system", content: "rules" }] }),
    responding("b", { instructions: "new", input: "two", previous_response_id: "a" }),
    responding("y", { conversation: { id: "conv_1" }, input: "next" }),
    responding("c", { input: "three", previous_response_id: "b" }),
    responding("z", { input: "lone", previous_response_id: "unheard" }),
  ]);

  expect(turns.slice(2, 5).map(({ previous, input }) => [previous, input.messages.map(({ text }) => text)])).toEqual([
    [1, ["new", "one", "said a", "two"]],
    [2, ["rules", "said x", "next"]],
    [3, ["one", "said a", "two", "said b", "three"]],
  ]);
  expect(warnings).toEqual([expect.stringContaining("Turn 6 continues a response that is not in this recording")]);
});

test("an effect belongs to the turn that is continued, though a side call was the first to see it", async () => {
  const still = { changed: false, summary: "UNCHANGED", changes: [] };
  const opened = {
    changed: true,
    summary: "CHANGED: the menu opened",
    changes: [{ element: "menu", attribute: "open" }],
  };
  const seen = (system: string, number: number, effect?: typeof opened): Capture => {
    const messages = [
      { role: "system", content: system },
      { role: "user", content: "page" },
    ];
    const call = capture("/v1/chat/completions", { messages }, chatReply("ok"));
    return { ...call, scene: { world: { kind: "snapshot" }, look: { number, effect } } };
  };

  const { turns } = await recordAll([
    seen("You browse", 1),
    seen("You name things", 2, opened),
    seen("You browse", 3, still),
    seen("You browse", 4, still),
    // Look 5 never came back, so nothing can be said of turn 4.
    seen("You browse", 6, still),
  ]);

  expect(turns.map(({ outcome }) => outcome?.effect)).toEqual([opened, undefined, still, undefined, undefined]);
});

test("a held history is restored however many conversations came between", async () => {
  const ids = Array.from({ length: 140 }, (_, at) => `r${at}`);
  const { turns, warnings } = await recordAll([
    ...ids.map((id) => responding(id, { input: `task ${id}` })),
    responding("next", { input: "go on", previous_response_id: "r0" }),
  ]);

  expect(turns[140].input.messages.map(({ text }) => text)).toEqual(["task r0", "said r0", "go on"]);
  expect([turns[140].previous, warnings]).toEqual([1, []]);
});

test("an item that is sent by its id stands in the input as it was in the reply", async () => {
  const call = { id: "fc_1", type: "function_call", call_id: "c", name: "look", arguments: "{}" };
  const result = { type: "function_call_output", call_id: "c", output: "seen" };
  const { turns, warnings } = await recordAll([
    capture("/v1/responses", { input: "go" }, JSON.stringify({ id: "a", output: [call] })),
    responding("b", { input: ["go", { type: "item_reference", id: "fc_1" }, result] }),
    responding("c", { input: ["go", { type: "item_reference", id: "unheard" }] }),
  ]);

  expect(turns[1].input.messages).toMatchObject([{ text: "go" }, { toolCalls: [{ name: "look" }] }, { text: "seen" }]);
  expect(warnings).toEqual([expect.stringContaining("Turn 3 continues a response that is not in this recording")]);
});

const KEY = "sk-proj-Ab3dEf6hIj9lMn2pQr5tUv8x";
const pieces = `Use ${KEY} now`.match(/.{1,6}/g) ?? [];
const chat = (delta: object, logprobs?: object) => ({ choices: [{ index: 0, delta, logprobs }] });
const call = (index: number, piece: string) => chat({ tool_calls: [{ index, function: { arguments: piece } }] });
const opening = { anthropic: { type: "content_block_start", index: 0, content_block: { type: "thinking" } } };

test.each([
  ["/chat/completions", pieces.map((content) => chat({ content }, { content: [{ token: content, bytes: [115] }] }))],
  ["/chat/completions", pieces.map((reasoning) => chat({ reasoning }))],
  ["/chat/completions", pieces.flatMap((piece) => [call(0, piece), call(1, " ")])],
  ["/responses", pieces.map((delta) => ({ type: "response.output_text.delta", output_index: 0, delta }))],
  [
    "/messages",
    [opening.anthropic, ...pieces.map((thinking) => ({ type: "content_block_delta", index: 0, delta: { thinking } }))],
  ],
  ["/models/g:streamGenerateContent", pieces.map((text) => ({ candidates: [{ content: { parts: [{ text }] } }] }))],
  [
    "/interactions",
    [
      { index: 0, step: { type: "model_output" } },
      ...pieces.map((text) => ({ index: 0, delta: { type: "text", text } })),
    ],
  ],
])("a key in the pieces of a stream from %s is not stored, and the stream can still be read", async (path, events) => {
  const stream = `${events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("")}data: [DONE]\n\n`;
  const { turns, stored } = await recordAll([capture(`/v1${path}`, {}, stream)]);

  for (const piece of [...pieces.slice(1, -1), "[115]"]) expect(stored).not.toContain(piece);
  const { reply, http } = turns[0];
  expect(JSON.stringify(reply)).toContain("Use [redacted] now");
  expect(decodeReply(http?.response, { dialect: dialectOfPath(`/v1${path}`) }).reply).toEqual(reply);
  expect(http?.response).toMatch(/\n\ndata: \[DONE\]\n\n$/);
});

test("a key in the log-probabilities of a whole reply is not stored", async () => {
  const logprobs = { content: pieces.map((token) => ({ token, top_logprobs: [{ token }] })) };
  const body = JSON.stringify({ choices: [{ message: { content: pieces.join("") }, logprobs }] });
  const { stored } = await recordAll([capture("/v1/chat/completions", {}, body)]);
  for (const piece of pieces.slice(1, -1)) expect(stored).not.toContain(piece);
});

test.each([
  ["search", "limit"],
  ["final_result", "done"],
])("a run that ends on a call to %s is %s, and its task is the user's first words", async (name, status) => {
  const messages = [{ role: "user", content: "<system-reminder>Be good.</system-reminder>\nFind the price" }];
  const replies = [callingTool("search", {}), callingTool(name, {})];
  const { run } = await recordAll(replies.map((reply) => capture("/v1/chat/completions", { messages }, reply)));
  expect([run.header.task, run.end?.status]).toEqual(["Find the price", status]);
});

test.each([
  [{ messages: [{ role: "tool", content: `\x1b[32m${KEY}\x1b[0m` }] }, KEY],
  [{ messages: [], metadata: { source: KEY } }, KEY],
  [{ messages: [], metadata: { source: "DB_PASSWORD=hunter-two" } }, "hunter-two"],
  [{ messages: [{ role: "tool", content: JSON.stringify({ password: "correct horse" }) }] }, "correct horse"],
  [{ messages: [{ role: "user", content: "HOST=db\nDB_PASSWORD=swordfish\nPORT=1" }] }, "swordfish"],
])("the secret in %j is neither in the turn nor in its raw body, which is still JSON", async (request, secret) => {
  const { stored, turns } = await recordAll([capture("/v1/chat/completions", request, chatReply("ok"))]);
  expect(stored).not.toContain(secret);
  expect(JSON.stringify(JSON.parse(turns[0].body))).toContain("[redacted]");
});

test("a request in zstd is read", async () => {
  const text = Buffer.from('{"input":"hi"}');
  // One frame of one raw block.
  const bytes = Buffer.concat([
    Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, text.length, (text.length << 3) | 1, 0, 0]),
    text,
  ]);
  const call = responding("a", {});
  const { turns } = await recordAll([{ ...call, request: { ...call.request, body: { bytes, encoding: "zstd" } } }]);
  expect(turns[0].input.messages).toEqual([{ role: "user", text: "hi" }]);
});

test.each([
  [{ messages: [{ role: "user", content: "quota" }], max_tokens: 1 }, undefined],
  [{ messages: ["Generate a title for this conversation:\n", "Find the price"] }, "Find the price"],
])("after the side call %j, the task is %s", async (request, task) => {
  const { run } = await recordAll([capture("/v1/chat/completions", request, chatReply("ok"))]);
  expect(run.header.task).toBe(task);
});
