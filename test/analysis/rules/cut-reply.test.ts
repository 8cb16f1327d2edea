import { expect, it } from "vitest";
import type { TurnDraft } from "../../../src/trace/draft.ts";
import { chat, findingsOf, type Move, read, withEach } from "../scripts.ts";

const cutAt = (turns: TurnDraft[], number: number, maxOutputTokens = 500) =>
  withEach(
    turns,
    ({ reply, input }, at) =>
      at + 1 === number && { reply: { ...reply, finish: "length" }, input: { ...input, params: { maxOutputTokens } } },
  );
const write = (result: string): Move => ["write_file", { text: "# Review\nThe cart has three fa" }, result];

it.each([
  ["a call that was run", cutAt(chat([write("written")]), 1), "1-1"],
  ["a call that failed for what was cut from it", cutAt(chat([write("Error: path is required")]), 1), "1-1"],
  ["a call whose answer speaks of length", cutAt(chat([write("Wrote resume.md, length 31")]), 1), "1-1"],
  ["a final answer", cutAt(chat([read("a")]), 2), "2-2"],
])("reports %s", (_, turns, span) => {
  expect(findingsOf(turns)).toEqual([`cut-reply ${span}`]);
});

it.each([
  ["a probe", cutAt(chat([]), 1, 1)],
  ["a harness that asks for the rest", cutAt(chat([["say", "The cart has three fa", "Please continue."]]), 1)],
  ["a call that was turned away as cut", cutAt(chat([write("Not run: the reply hit max_tokens.")]), 1)],
  ["one that asks in Chinese", cutAt(chat([["say", "三个步骤是：首先打开", "继续"]]), 1)],
  ["a retry with more room", [cutAt(chat([]), 1)[0], ...chat([])]],
])("is quiet for %s", (_, turns) => {
  expect(findingsOf(turns)).toEqual([]);
});
