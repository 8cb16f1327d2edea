import { expect, it } from "vitest";
import type { Draft } from "../../../src/trace/draft.ts";
import { chat, findingsOf, type Move, read } from "../scripts.ts";

const answered = (text: string, name = "fetch") => chat(["a", "b"].map((shop): Move => [name, { shop }, text]));

const everyTool = (text: string, ...names: string[]) => chat(names.map((name): Move => [name, {}, text]));

it.each(["[Ergebnis ausgelassen]", "{{result}}", "undefined"])(
  "reports %s when it is all that any tool gives",
  (text) => {
    expect(findingsOf(everyTool(text, "get_price", "read_file", "search"))).toEqual(["lost-result 1-3"]);
  },
);

it.each([
  "[object Object]",
  "[object Object],[object Object]",
  "Result: [object Promise]",
  "<coroutine object get at 0x7f3a2c001d90>",
  "<shop.Prices object at 0x7f3a2c001d90>",
  "com.shop.Prices@1b6d3586",
  '{"items":"[object Object]","source":"the catalogue of the northern shops"}',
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
  ["what the model's own code prints", chat([["python", { code: "print(walk())" }, "<generator object w at 0x7f3a>"]])],
  ["a search that says what it left out", answered("No results (hidden files were skipped)")],
  ["a tool that clears things", answered("Cached responses cleared.", "reset")],
  ["searches that find nothing", everyTool("[无结果]", "search_web", "search_docs", "search_mail")],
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
