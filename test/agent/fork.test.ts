import { expect, test } from "vitest";
import { workspace } from "../support/cli.ts";
import { calls, startProvider } from "../support/providers.ts";
import { servePage } from "../support/site.ts";
import { growingTurns, writeRun } from "../support/traces.ts";

const TASK = 'Type "Oslo" into "City". Click "Gift wrap"';
const FORM = `<label>City <input></label>
  <button aria-pressed="false" onclick="this.ariaPressed = this.ariaPressed !== 'true'">Gift wrap</button>`;

async function brokenRun(html: () => string) {
  const turnscope = workspace();
  const blind = ["--pruner", "naive", "--no-signal", "--no-guard", "--max-turns", "5"];
  const { json } = await turnscope.json(["run", TASK, "--url", await servePage(html), "--model", "offline", ...blind]);
  return { ...turnscope, source: json.run };
}

test("a fork redoes the actions with no model call, though a clock and the refs differ, and goes on live", async () => {
  let visits = 0;
  const { source, json } = await brokenRun(
    () => `${"<div></div>".repeat(visits++ * 3)}<p>Time 10:0${visits}:00</p>${FORM}`,
  );
  const groq = await startProvider("groq", [calls("done", { answer: "Wrapped." })]);
  const forked = await json(["fork", source, "--from", "3", "--model", "groq", "--pruner", "state"], { env: groq.env });
  expect(forked).toMatchObject({
    code: 0,
    json: { status: "done", turns: 3 },
    stderr: expect.stringContaining("2 recorded actions"),
  });

  expect(groq.requests).toHaveLength(1);
  const sent = groq.requests[0].body.messages.at(-1).content;
  expect(sent).toMatch(/value="Oslo"[\s\S]*"Gift wrap" pressed=true\n<\/page>/);
  expect(sent).not.toContain("CHANGED");
  expect((await json(["ls"])).json.runs[0].parent).toEqual({ run: source, turn: 3 });
});

test("compare finds where a fork leaves its source", async () => {
  const { source, json } = await brokenRun(() => FORM);
  const { json: forked } = await json(["fork", source, "--from", "4", "--model", "offline:hasty"]);
  expect((await json(["compare", source, forked.run])).json.divergesAt).toBe(4);
});

test("a fork stops, before it acts, when the page is not the recorded one", async () => {
  let price = 14;
  const { source, json } = await brokenRun(() => `<p>Total ${price}</p>${FORM}`);
  price = 99;
  expect(await json(["fork", source, "--from", "3", "--model", "offline"])).toMatchObject({
    code: 1,
    json: { status: "failed", turns: 0, reason: expect.stringMatching(/turn 1.*Total 14.*Total 99/) },
  });
});

test("only a run of our own agent can be forked, and a trace never chooses code to load", async () => {
  const { dir, run } = workspace();
  const fork = (id: string) => run(["fork", id, "--from", "1", "--model", "offline"]);
  expect(await fork(writeRun(dir, growingTurns(1)).id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("replay"),
  });
  const header = {
    source: "agent",
    task: "Go.",
    url: await servePage(FORM),
    options: { pruner: "./planted.mjs" },
  } as const;
  expect(await fork(writeRun(dir, growingTurns(1), header).id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--pruner"),
  });
});

test("someone else's trace cannot choose a file to open", async () => {
  const header = { source: "agent", task: "Go.", url: "file:///home/someone/notes.html" } as const;
  const { path } = writeRun(workspace().dir, growingTurns(1), header);
  expect(await workspace().run(["fork", path, "--from", "1", "--model", "offline"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("name it with --url"),
  });
});
