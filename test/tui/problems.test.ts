import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { KEYS } from "../support/terminal.ts";
import { tuiWorkspace } from "./open.ts";
import { BROKEN, progress, writeRun } from "./runs.ts";

const { enter, escape: esc } = KEYS;

/** A folder of two runs with one loop, at different turns, and a run that went well. */
function withResults() {
  const space = tuiWorkspace();
  const folder = join(space.cwd, "results");
  mkdirSync(folder);
  const steps = { early: BROKEN, late: [progress("figs"), ...BROKEN], fine: [progress("apples"), progress("bread")] };
  const [early, late, fine] = Object.entries(steps).map(([name, clicks]) => writeRun(folder, name, clicks).id);
  return { ...space, folder, early, late, fine };
}

it("opens a folder on its problems, and goes from one to its runs to the turn, and back", async () => {
  const { open, late } = withResults();
  const tui = await open(["view", "results"]);
  expect(tui.text()).toMatch(/3 runs, 73 turns.*▸ ✗ .*blind.* 2 .*All runs +3.*aria-expanded/s);
  expect(await tui.press(enter, "Outcome")).not.toContain("fine-");
  await tui.press(`/${late}${enter}`, "1 of 2 runs match");
  expect(await tui.press(enter, "Turn 5 of 36")).toContain("BLIND SPOT");
  await tui.press(esc, "1 of 2 runs match");
  await tui.press(esc, (screen) => screen.includes("early-"));
  await tui.press(esc, "Problem 1 of");
  await tui.press(`G${enter}`, "fine-");
});

it("takes the flags of a scan, names what it could not read, and scans again", async () => {
  const { cwd, folder, open, early, late, fine } = withResults();
  writeFileSync(join(cwd, "outcomes.csv"), `run,passed\n${early},false\n${late},true\n${fine},true\n`);
  writeFileSync(join(folder, "torn.json"), '{"messages": [');
  const tui = await open(["view", "results", "--outcomes", "outcomes.csv"], { columns: 160 });
  expect(tui.text()).toMatch(/1 of 3 failed.*torn\.json/s);
  writeRun(folder, "more", BROKEN);
  expect(await tui.press("S", "4 runs")).toContain("1 of 3 failed");
  await tui.press("w", /turnscope \w+ results/);
});

it("scans the list with one key, and returns to it", async () => {
  const { dir, open } = tuiWorkspace();
  const { id } = writeRun(dir, "fine", [progress("apples")]);
  const tui = await open([]);
  await tui.press("S", "No problem was found in 1 run.");
  await tui.press(esc, new RegExp(`${id} +done`));
});

it("prints the scan when there is no terminal", async () => {
  const { code, json } = await withResults().json(["view", "results"]);
  expect([code, json.groups[0].runs.length]).toEqual([0, 2]);
});

it("shows a run's cost, at the user's prices", async () => {
  const { cwd, dir, open } = tuiWorkspace();
  const { id } = writeRun(dir, "fine", [progress("apples"), progress("bread")]);
  writeFileSync(join(cwd, "prices.json"), '{"test-model": {"input": 10000, "output": 50000}}');
  const tui = await open(["view", id, "--prices", "prices.json"], { columns: 120, rows: 40 });
  // 210 tokens in and 16 out.
  expect(await tui.press("6", "2 turns, 226 tokens, $2.90")).toMatch(/system prompt +\d+ +\d+% ▇.*input by turn/s);
});
