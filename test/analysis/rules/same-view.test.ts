import { expect, it } from "vitest";
import { chat, findingsOf, type Move, read } from "../scripts.ts";

const PAGE = '- button "M" [ref=e5]\n- button "Buy" [ref=e7]';
const click: Move = ["browser_click", { ref: "e5" }, "Clicked."];
const look = (page = PAGE): Move => ["browser_snapshot", {}, page];

it("belongs to the action, and not to the look that follows it", () => {
  expect(findingsOf(chat([look(), click, look()]))).toEqual(["same-view 2-2"]);
});

it("is not hidden by a mark of the focus, nor by new numbers for the elements", () => {
  expect(findingsOf(chat([look(), click, look(PAGE.replace("[ref=e5]", "[active] [ref=e15]"))]))).toEqual([
    "same-view 2-2",
  ]);
});

it.each<[string, Move[]]>([
  ["a page that changed", [look(), click, look(PAGE.replace('"M"', '"M" [pressed]'))]],
  ["an action that failed", [look(), ["browser_click", { ref: "e5" }, "Error: timed out"], look()]],
  ["two looks with nothing done", [look(), look()]],
  ["a file that is read again", [read("a"), click, read("a")]],
  ["different actions that each get an ok", ["a", "b", "c"].map((ref) => ["click", { ref }, "ok"])],
])("is quiet for %s", (_, moves) => {
  expect(findingsOf(chat(moves))).toEqual([]);
});
