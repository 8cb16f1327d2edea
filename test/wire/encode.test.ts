import { expect, test } from "vitest";
import type { Input, Message } from "../../src/trace/message.ts";
import { toChat } from "../../src/wire/to-chat.ts";
import { toGemini } from "../../src/wire/to-gemini.ts";
import type { Json } from "../support/providers.ts";

const GROQ = {
  model: "openai/gpt-oss-120b",
  images: 0,
  capField: "max_completion_tokens",
  validatesCalls: true,
} as const;
const task: Message = { role: "user", text: "Go." };
const asks = (...ids: (string | undefined)[]): Message => ({
  role: "assistant",
  text: "",
  toolCalls: ids.map((id, at) => ({ id, name: `tool${at}`, args: {} })),
});

function chat(input: Input) {
  const { body, ...rest } = toChat(input, GROQ);
  return { ...rest, body: body as Json };
}

test("neighbouring sections go out as one user message", () => {
  const messages: Message[] = [
    { role: "system", text: "Rules" },
    { role: "user", section: "task", text: "Task" },
    { role: "user", section: "page", text: "Page" },
  ];
  expect(chat({ messages }).body.messages.slice(1)).toEqual([{ role: "user", content: "Task\n\nPage" }]);
  expect(toGemini({ messages })).toMatchObject({
    body: { contents: [{ role: "user", parts: [{ text: "Task\n\nPage" }] }] },
    notes: [],
  });
});

test("results without ids are paired by name, and reused ids by position", () => {
  const { body, notes } = chat({
    messages: [
      task,
      asks(undefined, undefined),
      { role: "tool", text: "second", toolName: "tool1" },
      { role: "tool", text: "first", toolName: "tool0" },
      ...["third", "fourth"].flatMap((text): Message[] => [asks("a"), { role: "tool", text, callId: "a" }]),
    ],
  });
  const results = body.messages.filter(({ role }: Json) => role === "tool");
  expect(results.map(({ tool_call_id, content }: Json) => `${tool_call_id} ${content}`)).toEqual([
    "call_1 first",
    "call_2 second",
    "a third",
    "call_4 fourth",
  ]);
  expect(notes).toEqual([expect.stringContaining("Invented call ids")]);
});

test("a result under the wrong id is not quietly put right", () => {
  const { body, notes } = chat({ messages: [task, asks("a"), { role: "tool", text: "42", callId: "z" }] });
  expect(body.messages.slice(2)).toEqual([
    { role: "tool", tool_call_id: "a", content: "[no result]" },
    { role: "user", content: "42" },
  ]);
  expect(notes).toHaveLength(2);
});

test("a renamed tool's calls come back under the recorded name, without the nulls that were allowed", () => {
  const parameters = { type: "object", properties: { a: { type: "string" }, b: { enum: ["x"] } }, required: ["a"] };
  const { body, restore } = chat({ messages: [task], tools: [{ name: "fs.read", parameters }, { name: "fs_read" }] });
  expect(body.tools[0].function).toEqual({
    name: "fs_read_2",
    parameters: { ...parameters, properties: { a: { type: "string" }, b: { enum: ["x", null] } } },
  });
  expect(restore({ text: "", toolCalls: [{ name: "fs_read_2", args: { a: null, b: null } }] }).toolCalls).toEqual([
    { name: "fs.read", args: { a: null } },
  ]);
});

test("settings that shape a reply cross over, and the rest are listed as dropped", () => {
  const other = {
    stop: "Observation:",
    reasoning_effort: "low",
    response_format: { type: "json_object" },
    seed: 1,
    n: 2,
  };
  const { body, notes } = toGemini({ messages: [task], params: { temperature: 0, other } });
  expect(body.generationConfig).toEqual({
    stopSequences: ["Observation:"],
    responseMimeType: "application/json",
    thinkingConfig: { thinkingLevel: "low" },
  });
  expect(notes).toEqual(["Dropped the settings: seed, n.", expect.stringContaining("temperature")]);
});
