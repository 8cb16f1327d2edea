import { expect, it } from "vitest";
import type { Draft } from "../../../src/trace/draft.ts";
import { chat, findingsOf, type Move, read } from "../scripts.ts";

const answered = (text: string, name = "fetch") => chat(["a", "b"].map((shop): Move => [name, { shop }, text]));

it.each([
  "[object Object]",
  "[object Object],[object Object]",
  "Result: [object Promise]",
  "<coroutine object get at 0x7f3a2c001d90>",
  "[result omitted]",
  "Tool output cleared.",
])("reports results that arrive as %s", (text) => expect(findingsOf(answered(text))).toEqual(["lost-result 1-2"]));

it("reports one text in place of results that were recorded, whatever it says", () => {
  const drafts = answered("…").flatMap((turn, at): Draft[] => [
    turn,
    { type: "outcome", results: [{ text: `Price ${at}` }] },
  ]);
  expect(findingsOf(drafts)).toEqual(["lost-result 1-2"]);
});

it.each([
  ["a file that mentions it", answered('if (String(value) === "[object Object]") throw new Error("not serialised");')],
  ["a bare answer", answered("[]")],
  ["a deletion that says so", answered("[removed]", "delete_shop")],
  ["one result that was too long", chat([["fetch", {}, "[output truncated]"], read("a")])],
  [
    "old results that are cleared",
    chat(["a", "b", "c"].map(read), {
      edit: (all) =>
        all.map((each, at) => (each.role === "tool" && at < all.length - 1 ? { ...each, text: "[cleared]" } : each)),
    }),
  ],
])("is quiet for %s", (_, turns) => {
  expect(findingsOf(turns)).toEqual([]);
});

it("is quiet for placeholders in a history that was saved afterwards", () => {
  expect(findingsOf(answered("[result omitted]"), { fidelity: "reconstructed" })).toEqual([]);
});
