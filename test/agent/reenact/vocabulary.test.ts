import { expect, it } from "vitest";
import { mapAddresses } from "../../../src/agent/reenact/addresses.ts";
import { intentsOf } from "../../../src/agent/reenact/vocabulary.ts";

const handle = (handle: string) => ({ by: "handle", handle });
const point = (x: number, y: number, perMille = false) => ({ by: "point", x, y, perMille });

it.each<[string, unknown, object[]]>([
  ["click_element_by_index", { index: 7 }, [{ to: "click", at: handle("7"), clicks: 1 }]],
  ["input", { index: 7, text: "Oslo", clear: false }, [{ to: "type", text: "Oslo", clear: false }]],
  ["select_dropdown", { index: 7, text: "Red" }, [{ to: "select", option: "Red" }]],
  ["send_keys", { keys: "Control+a" }, [{ to: "press", key: "Control+a" }]],
  ["scroll", { down: false, pages: 2 }, [{ to: "scroll", down: -2, inPages: true }]],
  ["navigate", { url: "/a", new_tab: true }, [{ to: "navigate", inNewTab: true }]],
  ["switch", { tab_id: "EACC" }, [{ to: "tab", tab: "EACC", close: false }]],
  ["go_back", {}, [{ to: "back" }]],
  ["mcp__playwright__browser_click", { target: "f1e5", doubleClick: true }, [{ at: handle("f1e5"), clicks: 2 }]],
  ["browser_select_option", { ref: "e5", values: ["Red"] }, [{ to: "select", option: "Red" }]],
  ["browser_tabs", { action: "select", index: 1 }, [{ to: "tab", tab: 1 }]],
  ["browser_drag", { startTarget: "e1", endTarget: "e2" }, [{ at: handle("e1"), onto: handle("e2") }]],
  [
    "browser_fill_form",
    {
      fields: [
        { target: "e1", type: "textbox", value: "Ann" },
        { target: "e2", type: "checkbox", value: "false" },
      ],
    },
    [
      { to: "type", text: "Ann" },
      { to: "check", checked: false },
    ],
  ],
  ["computer", { action: "left_click", coordinate: [3, 4] }, [{ to: "click", at: point(3, 4) }]],
  ["computer", { action: "key", text: "Return" }, [{ to: "press", key: "Return" }]],
  [
    "computer",
    {
      actions: [
        { type: "click", x: 3, y: 4, button: "right" },
        { type: "type", text: "a" },
      ],
    },
    [{ button: "right" }, { to: "type" }],
  ],
  ["click_at", { x: 500, y: 20 }, [{ at: point(500, 20, true) }]],
  [
    "fill",
    { selector: "#name", value: "Ann" },
    [{ to: "type", at: { by: "selector", selector: "#name" }, text: "Ann" }],
  ],
  ["browser_evaluate", { function: "() => 1" }, [{ to: "script" }]],
  ["browser_run_code_unsafe", { code: "1" }, [{ to: "refuse" }]],
  ["browser_file_upload", { paths: ["/etc/passwd"] }, [{ to: "refuse" }]],
  ["swipe_card", { selector: "#card" }, [{ to: "refuse" }]],
  ["find_elements", { selector: "a" }, []],
  ["browser_snapshot", {}, []],
  ["computer", { action: "screenshot" }, []],
  ["write_file", { file_name: "todo.md" }, []],
])("reads %s %j", (name, args, intents) => {
  expect(intentsOf({ text: "", toolCalls: [{ name, args }] }).flat()).toMatchObject(intents);
});

it.each([
  [
    { action: { elementId: "0-12", method: "fill", arguments: ["Ann"] }, twoStep: false },
    { to: "type", at: handle("0-12"), text: "Ann" },
  ],
  [
    { elementId: "0-12", method: "click", arguments: [] },
    { to: "click", at: handle("0-12") },
  ],
  [
    { memory: "", action: [{ click: { index: 7 } }] },
    { to: "click", at: handle("7") },
  ],
  [
    { thought: "", action: "click", selector: "#go" },
    { to: "click", at: { selector: "#go" } },
  ],
])("reads an action that is written as %j", (reply, intent) => {
  expect(intentsOf({ text: JSON.stringify(reply), toolCalls: [] }).flat()).toMatchObject([intent]);
});

it.each([
  ["http://127.0.0.1:9", "https://shop.test/app/cart?x=1#top", "http://127.0.0.1:9/app/cart?x=1#top"],
  ["http://127.0.0.1:9/copy/", "https://shop.test/app/cart", "http://127.0.0.1:9/copy/cart"],
  ["http://127.0.0.1:9/copy/", "https://shop.test/app/#/a", "http://127.0.0.1:9/copy/#/a"],
  ["http://127.0.0.1:9/copy/", "https://shop.test//other.test/", "http://127.0.0.1:9//other.test/"],
  ["http://127.0.0.1:9", "https://other.test/", "https://other.test/"],
])("with --url %s, maps %s to %s", (given, logged, mapped) => {
  expect(mapAddresses("https://shop.test/app/", given, []).map(logged)).toBe(mapped);
});

it("allows the app's own host and port, and those that are named", () => {
  const { isAllowed } = mapAddresses(undefined, "http://localhost/", ["login.test"]);
  const urls = ["http://localhost/a", "https://login.test/", "http://localhost:81/", "file:///a", "javascript:1"];
  expect(urls.map(isAllowed)).toEqual([true, true, false, false, false]);
});
