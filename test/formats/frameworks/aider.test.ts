import { expect, test } from "vitest";
import { read, sent } from "../support.ts";

const CALLS = `TO LLM 2026-01-02T03:04:05
-------
SYSTEM Be brief.
-------
USER An example
-------
ASSISTANT Ok.
-------
USER Shop
USER\u0020
USER Mind the rules.
LLM RESPONSE 2026-01-02T03:04:07
ASSISTANT Milk.
ASSISTANT -------
TO LLM 2026-01-02T03:05:00
-------
USER More
LLM RESPONSE 2026-01-02T03:05:01

`;

test.each(["\n", "\r\n"])("the log of calls, with lines that end in %j", async (ending) => {
  const { header, turns, warnings } = await read(CALLS.replaceAll("\n", ending));
  expect(header).toMatchObject({ format: "aider", task: "Shop" });
  expect(sent(turns[0])).toEqual([
    "system: Be brief.",
    "user: An example",
    "assistant: Ok.",
    "user: Shop\n\nMind the rules.",
  ]);
  expect(turns.map(({ reply }) => reply?.text)).toEqual(["Milk.\n-------", undefined]);
  expect(turns[0].latencyMs).toBe(2000);
  expect(warnings).toEqual(["aider logged no reply, as it does when a call fails, at line 15."]);
});

// A `$` stands for the two spaces with which aider ends a message.
const CHAT = `
# aider chat started at 2026-01-02 03:04:05

> Main model: m-1 with diff edit format$

#### Shop$

#### A heading
> A quote

> Tokens: 2.5k sent, 1.2k cache hit, 80 received. Cost: €0.01 message, €0.02 session.$
> # 1 SEARCH/REPLACE block failed to match!

## It must match exactly$

Milk.

# aider chat started at 2026-01-03 03:04:05

#### Again$

Eggs.
`
  .replaceAll("$", "  ")
  .replaceAll("€", "$");

test("the chat history is a run for each start, in which only the model's words are replies", async () => {
  const { runs, header, turns } = await read(CHAT);
  expect(runs.map((run) => run.turns.map(({ reply }) => reply?.text))).toEqual([
    ["#### A heading\n> A quote", "Milk."],
    ["Eggs."],
  ]);
  expect(header).toMatchObject({ task: "Shop", model: "m-1", fidelity: "partial" });
  expect(turns[0].usage).toEqual({ input: 2500, cached: 1200, output: 80, dollars: 0.01 });
  expect(sent(turns[1]).at(-1)).toMatch(/^user: # 1 SEARCH.*must match exactly$/s);
});

test("where a formatter has trimmed the ends of paragraphs, a reply runs up to its receipt", async () => {
  const { runs } = await read(
    CHAT.replaceAll("  \n\n", "\n\n")
      .replace(/\n\n## It must.*/, "")
      .replace("A heading", "A heading\n\n#### Another")
      .replace("#### A h", "Well.\n\n#### A h"),
  );
  expect(runs.map((run) => run.turns.map(({ reply }) => reply?.text))).toEqual([
    ["Well.\n\n#### A heading\n\n#### Another\n> A quote", "Milk."],
    ["Eggs."],
  ]);
});
