/** What a file holds either becomes part of a run, or is counted in a warning. */
import { expect, test } from "vitest";
import { UserError } from "../../src/trace/errors.ts";
import { FRAMEWORK_SHAPES } from "./frameworks/samples.ts";
import { ALL_SHAPES, asks, assistant, claudeLine, claudeSays, result, toolUse, user } from "./samples.ts";
import { read } from "./support.ts";

const ROLE_WORD = /"(?:role|from|source|type|kind|action|observation)":"[\w.-]+(?=")/g;

async function countsOf(text: string) {
  const { runs, warnings } = await read(text);
  const turns = runs.flatMap((run) => run.turns);
  return { counts: [turns.length, turns.flatMap(({ reply }) => reply?.toolCalls ?? []).length], warnings };
}

test.each([...ALL_SHAPES, ...FRAMEWORK_SHAPES])(
  "%s (%s) loses nothing unnoticed to a damaged word",
  async (_, __, records) => {
    const text = records.map((record) => JSON.stringify(record)).join("\n");
    const whole = await countsOf(text);
    const unnoticed: string[] = [];
    for (const { 0: word, index } of text.matchAll(ROLE_WORD)) {
      const end = index + word.length;
      const damaged = `${text.slice(0, end - 1)}q${text.slice(end)}`;
      const { counts, warnings } = await countsOf(damaged).catch((error) =>
        error instanceof UserError ? whole : Promise.reject(error),
      );
      const hasLost = counts.some((count, at) => count < whole.counts[at]);
      if (hasLost && warnings.length === whole.warnings.length) unnoticed.push(text.slice(index, end + 30));
    }
    expect(unnoticed).toEqual([]);
  },
);

test("a role with stray characters is read as the one that it spells", async () => {
  const { turns, warnings } = await read([user("Go"), { role: "assistant ", content: "Yes." }]);
  expect(turns).toHaveLength(1);
  expect(warnings).toEqual(['Read the role "assistant " as assistant, at line 2.']);
});

test("a message of an unknown role is counted, with its place", async () => {
  const messages = [user("Go"), asks("a"), result("a"), { role: "asistant", content: "Yes." }, assistant("Done.")];
  const { warnings } = await read([{ messages }]);
  expect(warnings).toEqual(["Could not read 1 message of no known role, at message 4 of the record at line 1."]);
});

test("a new kind of line is mentioned only if it holds a reply, a call or a result", async () => {
  const { warnings } = await read([
    claudeLine("1", null, claudeSays("m1", toolUse("a"))),
    { type: "weather", sky: "blue" },
    { type: "delegated", message: claudeSays("m2", toolUse("b")) },
  ]);
  expect(warnings).toEqual(["Could not read 1 model reply, 1 tool call, at line 3."]);
});

test("a call log's tool calls under an unknown name are counted", async () => {
  const record = { prompt: "Go", response: "Reading.", steps: [{ tool: "read", args: {} }] };
  expect((await read([record, record])).warnings).toEqual(["Could not read 2 tool calls, at line 1, line 2."]);
});

test("a list that would mostly be misread is refused", async () => {
  const strangers = ["planner", "coder", "critic"].map((role) => ({ role, content: "Your turn." }));
  await expect(read([user("Go"), assistant("Yes."), ...strangers])).rejects.toThrow(/would misread most of it/);
});

test.each([
  ["Claude Code", { type: "result", session_id: "s", num_turns: 7, result: "Done." }],
  ["Gemini CLI", { response: "Done.", stats: { models: {}, tools: {} } }],
])("the bare answer of %s is named, with the flag that gives more", async (tool, record) => {
  await expect(read([record])).rejects.toThrow(new RegExp(`only the answer of ${tool}.*stream-json`));
});
