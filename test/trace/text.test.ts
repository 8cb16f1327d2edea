import { expect, test } from "vitest";
import { age, compact, counted, excerpt, printable } from "../../src/trace/text.ts";

test("whatever a terminal would obey is spelled out", () => {
  expect(printable("a\x1b]0;title\x07b\x9b2J\rc\u202e\r\n\t한글")).toBe(
    "a\\x1b]0;title\\x07b\\x9b2J\\x0dc\\u202e\n\t한글",
  );
});

test("an excerpt is one line, and never cuts a character in half", () => {
  expect(excerpt(" two\n lines ", 20)).toBe("two lines");
  expect(excerpt("🙂🙂🙂🙂", 3)).toBe("🙂🙂…");
});

test("numbers and ages read at a glance", () => {
  expect([950, 4230, 61_400, 999_900].map(compact)).toEqual(["950", "4.2k", "61k", "1.0M"]);
  expect([counted(1, "turn"), counted(1204, "turn")]).toEqual(["1 turn", "1,204 turns"]);
  const now = Date.parse("2026-01-10T12:00:00Z");
  expect(["2026-01-10T11:55:00Z", "2026-01-07T12:00:00Z", undefined].map((at) => age(at, now))).toEqual([
    "5m",
    "3d",
    "",
  ]);
});
