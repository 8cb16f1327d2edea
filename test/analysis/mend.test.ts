import { describe, expect, it } from "vitest";
import { mendRequest, restoreHistory } from "../../src/analysis/mend/history.ts";
import { repeatsLoop, sameDecision } from "../../src/analysis/steps/decision.ts";
import type { Message } from "../../src/trace/message.ts";
import { chat, type Move, stored, times } from "./scripts.ts";

const moves = ["a", "b", "c"].map((path): Move => ["read_file", { path }, `The whole text of ${path}`]);
const healthy = chat(moves)[3]?.input.messages;
const calling = (name: string, args: unknown) => ({ text: "", toolCalls: [{ name, args }] });

describe("a request", () => {
  it.each<[string, (message: Message, turn: number) => Message | []]>([
    [
      "lost its arguments",
      (message) => ({ ...message, toolCalls: message.toolCalls?.map((call) => ({ ...call, args: {} })) }),
    ],
    ["has results under the wrong name", (message) => (message.callId ? { ...message, toolName: "x" } : message)],
    ["has results under the wrong role", (message) => (message.callId ? { ...message, sentAs: "function" } : message)],
    ["lost a call", (message) => (message.toolCalls?.[0]?.id === "call_2" ? [] : message)],
    ["lost a result", (message, turn) => (turn === 4 && message.callId === "call_2" ? [] : message)],
  ])("that %s is mended to what it should have been", async (_, spoil) => {
    const { input, mends } = mendRequest(
      await stored(chat(moves, { edit: (all, turn) => all.flatMap((each) => spoil(each, turn)) })),
      4,
    );
    expect(
      input.messages.map(({ role, text, toolCalls, toolName, sentAs }) => ({
        role,
        text,
        toolCalls,
        toolName,
        sentAs,
      })),
    ).toEqual(healthy?.map(({ callId: _id, ...message }) => message));
    expect(mends).not.toEqual([]);
  });

  it("that is healthy is left alone", async () => {
    const run = await stored(chat(moves));
    for (const mend of [mendRequest, restoreHistory])
      expect(mend(run, 4)).toEqual({ input: { messages: healthy }, mends: [] });
  });

  it.each<[string, (all: Message[]) => Message[]]>([
    ["dropped", (all) => [...all.slice(0, 2), ...all.slice(2).slice(-2)]],
    ["cut short", (all) => all.map((each, at) => (each.callId && at < all.length - 1 ? { ...each, text: "…" } : each))],
  ])("gets back history that was %s", async (_, edit) => {
    expect(restoreHistory(await stored(chat(moves, { edit })), 4).input.messages).toEqual(healthy);
  });
});

describe("a fresh reply", () => {
  it("decides the same whatever its wording", () => {
    const recorded = {
      text: "",
      toolCalls: [{ name: "click", args: { ref: "e7", note: "Open it" }, target: "button" }],
    };
    expect(sameDecision(recorded, calling("click", { note: "Once more", ref: "e7", plan: null }))).toBe(true);
    expect(sameDecision(recorded, calling("click", { ref: "e8" }))).toBe(false);
  });

  it("repeats a cycle by taking any of its steps", async () => {
    const run = await stored(chat(times(3, () => moves.slice(0, 2))));
    const [repeats] = run.findings().map((loop) => repeatsLoop(run, loop));
    expect(["a", "b", "c"].map((path) => repeats?.(calling("read_file", { path })))).toEqual([true, true, false]);
  });
});
