import { describe, expect, it } from "vitest";
import type { Message } from "../../../src/trace/message.ts";
import { analyse, chat, findingsOf, read } from "../scripts.ts";

describe("an adapter fault", () => {
  const moves = [read("a"), read("b"), read("c")];
  const each = (change: (message: Message) => Message | []) => ({ edit: (all: Message[]) => all.flatMap(change) });
  const firstResult = (change: Partial<Message>) =>
    each((message) => (message.callId === "call_1" ? { ...message, ...change } : message));

  it.each([
    ["was never answered", each((message) => (message.callId === "call_1" ? [] : message))],
    ["has no call before it", each((message) => (message.toolCalls?.[0]?.id === "call_1" ? [] : message))],
    ["under the name write_file", firstResult({ toolName: "write_file" })],
    ["under the role function", firstResult({ sentAs: "function" })],
    ["under the role user", firstResult({ role: "user" })],
  ])("is reported once where it says: %s", (words, options) => {
    const { findings } = analyse(chat(moves, options));
    expect(findings).toMatchObject([
      { kind: "adapter-fault", firstTurn: 2, lastTurn: 2, summary: expect.stringContaining(words) },
    ]);
  });

  it("is a window that cuts between a call and its result", () => {
    const [fault] = analyse(chat(moves, { edit: (all) => [...all.slice(0, 2), ...all.slice(2).slice(-3)] })).findings;
    expect(fault).toMatchObject({ kind: "adapter-fault", firstTurn: 3 });
  });

  it("is not a default that was filled in, nor an id of the adapter's own", () => {
    const filled = each((message) => ({
      ...message,
      toolCalls: message.toolCalls?.map((call) => ({ ...call, args: { limit: 9, ...(call.args as object) } })),
    }));
    const unnamed = each((message) => ({
      ...message,
      callId: undefined,
      toolCalls: message.toolCalls?.map((call) => ({ ...call, id: undefined })),
    }));
    expect(findingsOf(chat(moves, filled))).toEqual([]);
    expect(findingsOf(chat(moves, unnamed))).toEqual([]);
  });

  it.each([
    ["another call, when no id ties the two", "z", []],
    ["a value that was cut", "", ["adapter-fault"]],
  ])("tells a misquote from %s", (_, path, kinds) => {
    const copied = each((message) => ({
      ...message,
      callId: undefined,
      toolCalls: message.toolCalls?.map(({ name }) => ({ name, args: { path } })),
    }));
    expect(analyse(chat(moves, copied)).findings.map(({ kind }) => kind)).toEqual(kinds);
  });

  it("is not looked for in a history that was pieced together", () => {
    expect(findingsOf(chat(moves, firstResult({ toolName: "x" })), { fidelity: "reconstructed" })).toEqual([]);
  });
});
