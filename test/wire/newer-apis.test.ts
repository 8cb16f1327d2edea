/** What the newer APIs add to a plain exchange of messages. */
import { expect, test } from "vitest";
import { eventsOfFrames } from "../../src/wire/converse.ts";
import { decodeReply, decodeRequest } from "../../src/wire/decode.ts";

const replyTo = (...output: object[]) => decodeReply({ output }, { dialect: "responses" }).reply;

test("a computer call keeps each of its actions", () => {
  const [click, type] = [
    { type: "click", x: 1, y: 2 },
    { type: "type", text: "a" },
  ];
  const argsOf = (more: object) => replyTo({ type: "computer_call", call_id: "c", ...more })?.toolCalls[0].args;
  expect([{ action: click }, { actions: [click] }, { actions: [click, type] }].map(argsOf)).toEqual([
    click,
    click,
    { actions: [click, type] },
  ]);
});

test("tools are read from namespaces and from the input, and calls are named as they are", () => {
  const tools = [{ type: "namespace", name: "crm", tools: [{ type: "function", name: "find" }] }];
  const input = [{ type: "additional_tools", tools: [{ type: "custom", name: "exec" }] }];
  expect(decodeRequest({ tools, input }, "responses")?.input.tools).toEqual([{ name: "crm.find" }, { name: "exec" }]);
  expect(replyTo({ type: "function_call", namespace: "crm", name: "find" })?.toolCalls[0].name).toBe("crm.find");
});

test("a search for tools that the client runs is a call with a result", () => {
  const search = { call_id: "s", execution: "client" };
  const input = [
    { ...search, type: "tool_search_call", arguments: { query: "rates" } },
    { ...search, type: "tool_search_output", tools: [{ type: "function", name: "exchange" }] },
  ];
  expect(decodeRequest({ input }, "responses")?.input).toMatchObject({
    messages: [
      { toolCalls: [{ id: "s", name: "tool_search", args: { query: "rates" } }] },
      { role: "tool", callId: "s", text: "exchange" },
    ],
    tools: [{ name: "exchange" }],
  });
});

test.each([
  ["responses", { output: [{ type: "web_search_call", action: { query: "kettles" } }] }],
  ["responses", { output: [{ type: "mcp_call", name: "stock", output: "17 kettles" }] }],
  ["anthropic", { content: [{ type: "server_tool_use", name: "web_search", input: { query: "kettles" } }] }],
  ["interactions", { steps: [{ type: "google_search_call", arguments: { queries: ["kettles"] } }] }],
] as const)("in %s, a tool that the provider ran is kept, and is no call to answer", (dialect, body) => {
  expect(decodeReply(body, { dialect }).reply).toMatchObject({
    reasoning: expect.stringContaining("kettles"),
    toolCalls: [],
  });
});

test("after a compaction, the input is its summary and what followed", () => {
  const messages = [
    { role: "user", content: "long ago" },
    { role: "assistant", content: [{ type: "compaction", content: "We counted kettles." }] },
    { role: "user", content: "Go on" },
  ];
  expect(decodeRequest({ messages }, "anthropic")?.input.messages.map(({ text }) => text)).toEqual([
    expect.stringMatching(/summary.*We counted kettles/),
    "Go on",
  ]);
});

const CALL = { id: "c", name: "stock", args: { item: "kettle" } };

test.each([
  [
    "interactions",
    {
      system_instruction: "Count.",
      input: [
        { type: "function_call", id: "c", name: "stock", arguments: CALL.args },
        { type: "function_result", call_id: "c", result: "17" },
      ],
    },
  ],
  [
    "converse",
    {
      system: [{ text: "Count." }, { cachePoint: {} }],
      messages: [
        { role: "assistant", content: [{ toolUse: { toolUseId: "c", name: "stock", input: CALL.args } }] },
        { role: "user", content: [{ toolResult: { toolUseId: "c", content: [{ text: "17" }] } }] },
      ],
    },
  ],
] as const)("a request to %s pairs its call and its result", (dialect, body) => {
  expect(decodeRequest(body, dialect)?.input.messages).toMatchObject([
    { role: "system", text: "Count." },
    { role: "assistant", toolCalls: [CALL] },
    { role: "tool", callId: "c", text: "17" },
  ]);
});

test("Bedrock's frames are read up to a torn one", () => {
  function frame(text: string) {
    const headers = Buffer.from("\x0b:event-type\x07\x00\x11contentBlockDelta");
    const payload = Buffer.from(JSON.stringify({ contentBlockIndex: 0, delta: { text } }));
    const bytes = Buffer.concat([Buffer.alloc(12), headers, payload, Buffer.alloc(4)]);
    bytes.writeUInt32BE(bytes.length);
    bytes.writeUInt32BE(headers.length, 4);
    return bytes;
  }
  const events = eventsOfFrames(Buffer.concat([frame("Seven"), frame("teen"), frame("!").subarray(0, 40)]));
  expect(decodeReply(events, { dialect: "converse" }).reply?.text).toBe("Seventeen");
});
