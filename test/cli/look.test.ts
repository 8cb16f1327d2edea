import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../support/cli.ts";
import { fixture } from "../support/folders.ts";

const { cwd, run, json } = workspace();
const LOOK = ["look", fixture("pages/shipping-faq.html")];
const CLICK = [...LOOK, "--click", "Delivery options"];

test("it shows the view before and after a click, and what changed", async () => {
  expect((await json(CLICK)).json).toMatchObject({
    before: expect.stringContaining('button "Delivery options" expanded=false'),
    after: expect.stringContaining('button "Delivery options" expanded=true'),
    summary: 'CHANGED: button "Delivery options" aria-expanded false → true',
    changed: true,
    blind: false,
  });
});

test("it finds the blind spot of the user's own pruner", async () => {
  writeFileSync(join(cwd, "mine.mjs"), "export default ({ title }, { budget }) => [title, budget].join(' in ');");
  const { stdout } = await run([...CLICK, "--pruner", "./mine.mjs", "--budget", "500"]);
  expect(stdout).toMatch(/^Shipping questions - Parcelly in 500\n[\s\S]*Blind spot/);
});

test.each([
  [["--click", "No such thing"], 'Nothing on the page is called "No such thing"'],
  [["--pruner", "./absent.js"], "There is no pruner ./absent.js"],
])("%j is bad input", async (flags, cause) => {
  expect(await run([...LOOK, ...flags])).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});
