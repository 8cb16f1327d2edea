import { expect, it } from "vitest";
import { mapAddresses } from "../../../src/agent/reenact/addresses.ts";
import { intentsOf } from "../../../src/agent/reenact/vocabulary.ts";

const handle = (handle: string) => ({ by: "handle", handle });
const point = (x: number, y: number, perMille = false) => ({ by: "point", x, y, perMille });

it.each<[string, unknown, object[]]>([
  ["click_element_by_index", { index: 7 }, [{ to: "click", at: handle("7"), clicks: 1 }]],
  ["input", { index: 7, text: "Oslo", clear: false }, [{ to: "type", text: "Oslo", clear: false }]],
  ["select_dropdown", { index: 7, text: "Red" }, [{ to: "select", options: ["Red"] }]],
  ["send_keys", { keys: "Control+a" }, [{ to: "press", key: "Control+a" }]],
  ["scroll", { down: false, pages: 2 }, [{ to: "scroll", down: -2, inPages: true }]],
  ["navigate", { url: "/a", new_tab: true }, [{ to: "navigate", inNewTab: true }]],
  ["switch", { tab_id: "EACC" }, [{ to: "tab", tab: "EACC", close: false }]],
  ["go_back", {}, [{ to: "back" }]],
  ["mcp__playwright__browser_click", { target: "f1e5", doubleClick: true }, [{ at: handle("f1e5"), clicks: 2 }]],
  ["browser_select_option", { ref: "e5", values: ["Red", "Tan"] }, [{ to: "select", options: ["Red", "Tan"] }]],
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
  ["computer", { action: "key", text: "Down", repeat: 3 }, [{ to: "press", times: 3 }]],
  ["computer", { action: "left_click" }, [{ at: { by: "cursor" } }]],
  ["computer", { action: "left_click_drag", coordinate: [3, 4] }, [{ at: { by: "cursor" }, onto: point(3, 4) }]],
  ["computer", { action: "left_click", coordinate: [3, 4], text: "ctrl+shift" }, [{ holding: ["ctrl", "shift"] }]],
  ["computer", { action: "left_mouse_down" }, [{ to: "refuse" }]],
  ["computer", { type: "click", x: 3, y: 4, button: "wheel" }, [{ button: "middle" }]],
  ["computer", { type: "click", x: 3, y: 4, button: "back" }, [{ to: "back" }]],
  ["left_click", { target: { type: "coordinate", x: 3, y: 4 } }, [{ at: point(3, 4) }]],
  ["left_click_drag", { from: { x: 1, y: 2 }, target: { x: 3, y: 4 } }, [{ at: point(1, 2), onto: point(3, 4) }]],
  ["navigate", { url: "back" }, [{ to: "back" }]],
  ["javascript_exec", { text: "go()" }, [{ to: "script", code: "go()" }]],
  ["scroll_at", { x: 1, y: 2, direction: "up", magnitude: 500 }, [{ down: -0.5, inPages: true }]],
  ["scroll", { down: true, index: 0 }, [{ at: undefined }]],
  ["browser_mouse_wheel", { deltaX: 0, deltaY: 90 }, [{ to: "scroll", down: 90, inPages: false }]],
  ["browser_mouse_drag_xy", { startX: 1, startY: 2, endX: 3, endY: 4 }, [{ at: point(1, 2), onto: point(3, 4) }]],
  ["browser_click", { target: "e1", modifiers: ["Shift"] }, [{ holding: ["Shift"] }]],
  ["click", { selector: "a", text: "Save" }, [{ holding: [] }]],
  ["click", "#save", [{ at: { by: "selector", selector: "#save" } }]],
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
  [{ action: { elementId: "0-1", method: "click", arguments: ["right"] } }, { button: "right" }],
  [{ action: { elementId: "0-1", method: "type", arguments: ["a"] } }, { to: "type", clear: false }],
  [{ action: { elementId: "0-1", method: "scrollTo", arguments: ["50%"] } }, { to: "scroll to", share: 0.5 }],
  [
    { action: { elementId: "0-1", method: "dragAndDrop", arguments: ["0-2"] } },
    { at: handle("0-1"), onto: handle("0-2") },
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

it("counts in thousandths under Google's tool, and in pixels under a tool of the agent's own", () => {
  const reply = { text: "", toolCalls: [{ name: "click", args: { x: 500, y: 20 } }] };
  expect(intentsOf(reply, "gemini-3", [{ name: "computerUse" }]).flat()).toMatchObject([{ at: point(500, 20, true) }]);
  expect(intentsOf(reply, "gemini-3", [{ name: "click" }]).flat()).toMatchObject([{ at: point(500, 20) }]);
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
