import fc from "fast-check";
import { expect, test } from "vitest";
import { fromEditable, toEditable } from "../../src/replay/editable.ts";
import type { Input } from "../../src/trace/message.ts";

const input: Input = {
  messages: [
    { role: "user", text: "Go." },
    { role: "assistant", text: "", toolCalls: [{ id: "a", name: "read", args: { path: "x" } }] },
    { role: "tool", text: "old", callId: "a" },
  ],
  tools: [{ name: "read" }],
};

test("text that is saved unchanged gives the same input, even where it looks like a heading", () => {
  const text = fc.array(fc.constantFrom("a", "\n", "\r\n", "===== user 1", "=", " ")).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(fc.array(text), (texts) => {
      const original = {
        ...input,
        messages: [...input.messages, ...texts.map((each) => ({ role: "user" as const, text: each }))],
      };
      expect(fromEditable(toEditable(original).replaceAll("\r\n", "\n"), original)).toEqual(original);
    }),
  );
});

test("messages can be changed, dropped and added, and keep what the text does not show", () => {
  const edited = toEditable(input)
    .replace("===== user 1\nGo.\n", "")
    .replace("old\n", "new\n===== user\nStop.\n")
    .replace('"x"', '"y"');
  expect(fromEditable(edited, input).messages).toEqual([
    { role: "assistant", text: "", toolCalls: [{ id: "a", name: "read", args: { path: "y" } }] },
    { role: "tool", text: "new", callId: "a" },
    { role: "user", text: "Stop." },
  ]);
});

test.each([
  ["", /no messages/],
  ["===== robot\nHi\n", /heading "robot"/],
  ["===== user\nHi\n===== tools\n[{", /not a JSON list/],
])("%j is refused", (text, cause) => {
  expect(() => fromEditable(text, input)).toThrow(cause);
});
