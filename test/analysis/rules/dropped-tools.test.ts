import { expect, it } from "vitest";
import { say } from "../../support/traces.ts";
import { chat, findingsOf, offering, withEach } from "../scripts.ts";

const TOOL = { name: "read", description: "Reads a file. ".repeat(500) };

function counting(count: number, answer: string) {
  const turns = offering(chat([["say", "I would read the file.", answer]]), TOOL);
  const brief = say("system", "word ".repeat(400));
  return withEach(turns, ({ input }) => ({
    input: { ...input, messages: [brief, ...input.messages] },
    usage: { input: count },
  }));
}

it("notes a count that has no room for the tools, when a call was wanted", () => {
  expect(findingsOf(counting(450, "You did not use any tool."))).toEqual(["dropped-tools 1-1"]);
});

it.each([
  ["a count that has room for them", counting(2200, "You did not use any tool.")],
  ["a talk in which no call was wanted", counting(450, "Thanks.")],
])("is quiet for %s", (_, turns) => {
  expect(findingsOf(turns)).toEqual([]);
});
