import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openTrace, runAgent } from "../../src/index.ts";
import { workspace } from "../support/cli.ts";
import { servePage } from "../support/site.ts";
import { click, scripted, type } from "./scripted.ts";

const FIELDS = ["Name", "Street", "City", "Zip", "Phone"];
const FORM = `<form onsubmit="out.textContent = [...new FormData(this).values()].join('/'); return false">
  ${FIELDS.map((name) => `<p><label>${name} <input name="${name}"></label>`).join("")}<button>Send</button></form><p id="out">`;
const PANEL = `<button onclick="n.textContent++">Add</button><p id="n">0</p>
  <button aria-expanded="false" onclick="this.ariaExpanded = this.ariaExpanded !== 'true'">Options</button>`;

async function play(html: string, replies, options = {}) {
  const { dir, ...turnscope } = workspace();
  const model = await scripted(replies);
  const result = await runAgent({ task: "Do it.", url: await servePage(html), model: "groq", dir, ...options });
  const trace = await openTrace(result.run, { dir });
  const [outcome, { findings }] = [trace.turn(1).outcome, trace.check()];
  trace.close();
  return { ...turnscope, ...model, result, outcome, findings };
}

test("a five-field form takes one reply, and the trace has the world after each call", async () => {
  const { result, outcome, findings, sent } = await play(FORM, [
    [...FIELDS.map((name, at) => type(`textbox "${name}"`, `v${at}`)), click('button "Send"')],
  ]);
  expect([result.status, result.turns, findings]).toEqual(["done", 2, []]);
  expect(sent(2)).toContain('"v0/v1/v2/v3/v4"');
  expect(sent(2).match(/^ {3}effect: CHANGED/gm)).toHaveLength(6);
  expect(outcome.results.map(({ effect }) => effect.changes[0].after)).toEqual([
    "v0",
    "v1",
    "v2",
    "v3",
    "v4",
    "v0/v1/v2/v3/v4",
  ]);
  expect(new Set(outcome.results.map(({ world }) => world.blob)).size).toBe(6);
  expect(outcome.effect.summary).toMatch(/^CHANGED: textbox "Name" value "" → "v0"; then .*v0\/v1/);
});

const IN_PLACE = `<ul id="list"><li><b>Milk</b> <button>Delete</button><li><b>Eggs</b> <button>Remove</button><li><b>Tea</b> <button>Drop</button></ul>
  <script>list.onclick = () => { const b = list.querySelectorAll("b"); b[0].textContent = "Eggs"; b[1].textContent = "Tea"; list.lastChild.remove() }</script>`;

test.each([
  ["fails", PANEL, [{ name: "click", args: { ref: "e999" } }, click('button "Add"')], "the call before failed"],
  [
    "types into a field that refuses it",
    `<input aria-label="Guests" value="2" onkeydown="return false">${PANEL}`,
    [type('textbox "Guests"', "6"), click('button "Add"')],
    "the field did not take the text",
  ],
  [
    "opens a page",
    `<a href="/next?">On</a>${PANEL}`,
    [click('link "On"'), { name: "press", args: { key: "Enter" } }],
    "another page",
  ],
  [
    "removes the next target",
    `<button onclick="b.remove()">A</button><button id="b">B</button>`,
    [click('button "A"'), click('button "B"')],
    '"B" is gone',
  ],
  [
    "renames it",
    `<button onclick="b.textContent = 'Pay 90'">A</button><button id="b">Pay 9</button>`,
    [click('button "A"'), click('button "Pay 9"')],
    'is now button "Pay 90"',
  ],
  ["moves another row under it", IN_PLACE, [click('button "Delete"'), click('button "Remove"')], 'now in the row "Tea'],
  [
    "opens a confirm",
    `<button onclick="confirm('Sure?')">A</button>${PANEL}`,
    [click('button "A"'), click('button "Add"')],
    "a dialog opened",
  ],
  [
    "is followed by done",
    PANEL,
    [click('button "Add"'), { name: "done", args: { answer: "Early." } }],
    "done must come alone",
  ],
])("the rest of a reply is not run once a call %s", async (_, html, reply, why) => {
  const { result, outcome, sent } = await play(html, [reply]);
  expect(outcome.results.map(({ skipped }) => skipped)).toEqual([undefined, true]);
  expect(sent(2)).toContain(why);
  expect(result.answer).toBe("Done.");
});

test("a blind spot is found for one action, though the view shows the others", async () => {
  const reply = [click('button "Add"'), click('button "Options"'), click('button "Add"')];
  const { findings } = await play(PANEL, [reply], { pruner: "naive", signal: false });
  expect(findings).toMatchObject([{ kind: "blind-spot", firstTurn: 1, lost: [{ attribute: "aria-expanded" }] }]);
});

test.each([
  ["undoes", PANEL, [click('button "Options"'), click('button "Add"'), click('button "Options"')]],
  [
    "takes off the page",
    `<div id="box">${PANEL}</div><button onclick="box.remove()">Close</button>`,
    [click('button "Options"'), click('button "Close"')],
  ],
])("what a later action %s is no blind spot", async (_, html, reply) => {
  expect((await play(html, [reply], { pruner: "naive", signal: false })).findings).toEqual([]);
});

test("the guard cuts a reply of dead clicks short, and the model still gets its chances", async () => {
  const reply = Array.from({ length: 10 }, () => click('button "Dead"'));
  const { result, outcome, findings } = await play("<button>Dead</button>", Array(12).fill(reply));
  expect(outcome.results.filter(({ skipped }) => !skipped)).toHaveLength(3);
  expect([result.status, result.turns]).toEqual(["stuck", 8]);
  expect(findings.map(({ kind }) => kind)).toContain("loop");
});

test("a fork runs the calls that its source ran, and checks the page between them", async () => {
  let step = 1;
  const page = () => `<button onclick="n.textContent = +n.textContent + ${step}">Add</button><p id="n">0</p>`;
  const { result, json } = await play(page as never, [[click('button "Add"'), click('button "Add"')]]);
  async function fork(source: string) {
    const { env, sent } = await scripted([]);
    return { ...(await json(["fork", source, "--from", "2", "--model", "groq"], { env })).json, sent };
  }
  expect((await fork(result.run)).sent(1)).toContain(`paragraph "2"`);

  step = 5;
  expect((await fork(result.run)).reason).toMatch(/after call 1 of turn 1.*"1".*"5"/);
});

test("a fork of a run from when only the first call was run does the same", async () => {
  const { result, json } = await play(PANEL, [[click('button "Add"'), { name: "done", args: { answer: "" } }]]);
  const [header, turn, outcome, ...rest] = readFileSync(result.path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  turn.reply.toolCalls[1] = turn.reply.toolCalls[0];
  outcome.results = [
    { text: "Clicked." },
    { text: "Only the first call of a reply is run, since it may change the page.", isError: true },
  ];
  const old = result.path.replace("llm_calls", "old");
  writeFileSync(old, [header, turn, outcome, ...rest].map((event) => `${JSON.stringify(event)}\n`).join(""));
  const { env, sent } = await scripted([]);
  expect((await json(["fork", old, "--from", "2", "--model", "groq"], { env })).json.status).toBe("done");
  expect(sent(1)).toContain(`paragraph "1"`);
});

test("a step says which row its target was in and what came of it, and the guard sees dead actions on one row", async () => {
  const inbox = `<ul><li><b>Ada</b> <button>Open</button> <button>Star</button></li><li><b>Bo</b> <button>Open</button></li></ul>`;
  const replies = [click('button "Open"'), click('button "Star"'), click('text "Ada"')].map((call) => [call]);
  const { sent } = await play(inbox, replies);
  expect(sent(2)).toMatch(/in the row: "Ada Open Star"\n.*\n {3}effect: UNCHANGED/);
  expect(sent(4)).toContain('3 actions running in the row "Ada Open Star" changed nothing');
});

test("look puts a screenshot in the next request alone, and is offered only to a model that reads images", async () => {
  const replies = [[{ name: "look", args: {} }], [click('button "Add"')]];
  const offersLook = ({ body }) => body.tools.some((tool) => tool.function.name === "look");
  const seeing = await play(PANEL, replies, { model: "groq:qwen/qwen3.8-27b" });
  expect(seeing.requests.map(({ body }) => JSON.stringify(body).includes("data:image/jpeg"))).toEqual([
    false,
    true,
    false,
  ]);
  expect(offersLook(seeing.requests[0])).toBe(true);
  expect(offersLook((await play(PANEL, [], { model: "groq:openai/gpt-oss-20b" })).requests[0])).toBe(false);
});
