import { expect, test } from "vitest";
import { BIN, workspace } from "../support/cli.ts";
import { openTerminal } from "../support/terminal.ts";

const kindsOf = ({ findings }) => findings.map(({ kind }) => kind);

test("the demo's broken run loops and is diagnosed, its cause is proved, and the fixed run finishes", async () => {
  const { code, json } = await workspace().json(["demo"]);
  expect(code).toBe(0);
  expect(json).toMatchObject({
    broken: { status: "limit", turns: 42 },
    fixed: { status: "done", findings: [] },
    replay: { verdict: "context" },
  });
  expect(kindsOf(json)).toEqual(["loop", "blind-spot"]);
  expect(json.findings[1]).toMatchObject({ pruner: "naive", summary: expect.stringContaining("aria-expanded") });
});

test("with no browser it says what to run, and tells the same story from the sample runs", async () => {
  const { code, stdout, stderr } = await workspace().run(["demo"], { env: { TURNSCOPE_BROWSER: "no-such-browser" } });
  expect(code).toBe(0);
  expect(stderr).toContain("Set it to the path of Chrome");
  expect(stdout).toMatch(/blind-spot[\s\S]*\(stand-in\): Repeats 5\/5 as recorded, 0\/5 repaired, 5\/5 placebo/);
});

test("on a terminal it opens on the blind spot", async () => {
  const terminal = openTerminal([process.execPath, BIN, "demo"], {
    cwd: workspace().cwd,
    env: { TURNSCOPE_BROWSER: "no-such-browser" },
  });
  expect(await terminal.waitFor("q quit").finally(terminal.close)).toContain("aria-expanded");
});
