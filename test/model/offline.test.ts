import { describe, expect, test } from "vitest";
import { offlineReply } from "../../src/model/offline.ts";
import { type Context, layOut } from "../../src/prompt/layout.ts";

const VIEW = `[e1] textbox "What needs to be done?"
[e2] checkbox near="milk"
[e3] text "milk"
[e4] checkbox near="oat milk"
[e5] text "oat milk"
[e6] link "Active"
[e7] button "Delivery options"
[e8] combobox "Size"`;

function decide(task: string, more: Partial<Context> = {}, variant?: string) {
  const [call] = offlineReply(layOut("", [], { task, notes: [], steps: [], view: VIEW, ...more }), variant).toolCalls;
  const { plan: _, ...args } = call.args as Record<string, unknown>;
  return { name: call.name, ...args };
}

test.each([
  ['Type "Dr. No" into "What needs to be done?". Press Enter', { name: "type", ref: "e1", text: "Dr. No" }],
  ["click the “active” link, then go back", { name: "click", ref: "e6" }],
  ['1. Check "oat milk"\n2. Click "Active"', { name: "click", ref: "e4" }],
  ['Click the checkbox next to "milk"', { name: "click", ref: "e2" }],
  ["Select 'Large' from 'Size'", { name: "select", ref: "e8", option: "Large" }],
  ["Press Enter.", { name: "press", key: "Enter" }],
  ["Scroll to the bottom", { name: "scroll", direction: "bottom" }],
  ["Go to http://127.0.0.1:8080/a.html. Wait 2 seconds", { name: "navigate", url: "http://127.0.0.1:8080/a.html" }],
  ['Drag "milk" onto "Active"', { name: "drag", ref: "e3", to: "e6" }],
  ['Click "Not here"', { name: "find", text: "Not here" }],
  ["Buy me something nice", { name: "done", success: false, answer: expect.stringContaining("stand-in") }],
])("reads the step: %s", (task, call) => {
  expect(decide(task)).toEqual(call);
});

describe("after a click", () => {
  const task = 'Click "Delivery options". Click "Active"';
  const steps = [
    {
      turn: 1,
      call: { name: "click", args: { ref: "e7" } },
      before: '[e7] button "Delivery options"',
      result: "Clicked.",
    },
  ];
  const opened = VIEW.replace('options"', 'options" expanded=true');
  const [again, onward] = ["e7", "e6"];

  test.each([
    ["tries again when nothing shows that it worked", {}, undefined, again],
    ["moves on when the target's line differs", { view: opened }, undefined, onward],
    ["moves on when told of a change", { change: "CHANGED: it opened" }, undefined, onward],
    ["tries again when told of none", { change: "UNCHANGED" }, undefined, again],
    ["visual ignores the change line", { change: "CHANGED: it opened" }, "visual", again],
    ["hasty never tries again", { change: "UNCHANGED" }, "hasty", onward],
    ["stubborn always does", { view: opened, change: "CHANGED: it opened" }, "stubborn", again],
  ])("%s", (_, more, variant, ref) => {
    expect(decide(task, { steps, ...more }, variant)).toEqual({ name: "click", ref });
  });
});
