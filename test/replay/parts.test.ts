import fc from "fast-check";
import { expect, test } from "vitest";
import { partsOf, without } from "../../src/replay/why/parts.ts";
import { findTask } from "../../src/replay/why/task.ts";
import { toChat } from "../../src/wire/to-chat.ts";
import { say } from "../support/traces.ts";
import { history, TASK } from "./planted.ts";

const textsOf = (messages, task?: string) => partsOf({ messages }, { task, tools: [] }).map(({ text }) => text);
const numbered = (count: number) => Array.from({ length: count }, (_, at) => `line ${at}`);

test("whatever is taken out, calls keep their results, and the task and the tool that was called stay", () => {
  const input = history({ files: 3 });
  const parts = partsOf(input, { tools: ["send"] });
  fc.assert(
    fc.property(fc.subarray(parts), (removed) => {
      const left = without(input, removed);
      const target = { model: "m", images: 0, capField: "max_tokens", validatesCalls: false } as const;
      expect(toChat(left, target).notes).toEqual([]);
      expect(left.messages).toContainEqual(say("user", TASK));
      expect(left.tools?.map(({ name }) => name)).toContain("send");
      const gone = removed.filter(({ kind }) => kind === "text").map(({ text }) => text);
      expect(gone.filter((text) => JSON.stringify(left).includes(text))).toEqual([]);
    }),
  );
});

test("every letter of a text is in some part, at the place that the part names", () => {
  const words = fc.array(fc.constantFrom("a", "bé", "字", "😀", ". ", " ", "\n", "\r\n", "},", "x".repeat(150)), {
    maxLength: 60,
    size: "max",
  });
  fc.assert(
    fc.property(words, (pieces) => {
      const input = { messages: [say("system", pieces.join(""))] };
      const parts = partsOf(input, { tools: [] });
      for (const { text, places } of parts) {
        for (const { start, end } of places) expect(input.messages[0].text.slice(start, end)).toBe(text);
      }
      expect(without(input, parts).messages[0]?.text ?? "").not.toMatch(/[\p{L}😀]/u);
    }),
  );
});

test("a line goes with its indentation and its line end, and tags that frame it stay", () => {
  const input = { messages: [say("system", "<page>\r\n  one\r\n  two\r\n</page>")] };
  const [one, ...others] = partsOf(input, { tools: [] });
  expect([others.length, without(input, [one]).messages[0].text]).toEqual([1, "<page>\r\n  two\r\n</page>"]);
});

const material = numbered(10).join("\n");

test.each([
  ["a short message", "Sum it.\nUse euros.", ["Sum it.", "Use euros."]],
  ["the first line of a long one, and a last question", `Read.\n${material}\nThe sum?`, ["Read.", "The sum?"]],
  ["a labelled line, even in a short one", "Be kind.\nTask: sum it\n4 and 5", ["Task: sum it"]],
  ["a label that may mean something else", `Read.\n**Goal:** sum it\n${material}`, ["Read.", "**Goal:** sum it"]],
  [
    "a paragraph under a heading",
    `${material}\n## Task\r\n\r\nSum it.\r\nIn euros.\r\n\r\n4`,
    ["## Task", "Sum it.", "In euros."],
  ],
  ["what a tag holds", `${material}\n<user_request>\nSum it.\nIn euros.\n</user_request>\n4`, ["Sum it.", "In euros."]],
])("the task in a one-string prompt: %s", (_, text, task) => {
  expect([...findTask([say("user", text)]).lines]).toEqual(task);
});

test("the last line of a one-string prompt may be its task, so it is held back", () => {
  const parts = partsOf({ messages: [say("user", `Read.\n${material}\nSum it.\n`)] }, { tools: [] });
  expect(parts.filter(({ isInBrief }) => isInBrief)).toMatchObject([{ text: "Sum it." }]);
});

test("the task is the one that the run names, and the latest thing that the person said", () => {
  const chat = [
    say("user", "Project notes"),
    say("user", "Fix the build"),
    say("assistant", "Done."),
    say("user", "Now the tests"),
  ];
  expect(textsOf(chat, "Fix the build")).toEqual(["Project notes", "Done."]);
});

test("what follows a written action is its result, and can be taken out", () => {
  const action = say("assistant", "```bash\nls\n```");
  expect(textsOf([say("user", "Fix it"), action, say("user", "a.txt")])).toEqual(["ls", "a.txt"]);
});
