/** Repairs of our own agent's requests, on runs that it made in a real browser. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeTrials } from "../../src/replay/wording.ts";
import { workspace } from "../support/cli.ts";
import { servePage } from "../support/site.ts";

const BLIND = ["--model", "offline", "--pruner", "naive", "--no-signal", "--no-guard", "--max-turns", "4"];
const CURED = "5/5 as recorded, 0/5 repaired, 5/5 placebo";

async function loopOn(html: string) {
  const space = workspace();
  await space.run(["run", 'Click "Options"', "--url", await servePage(html), ...BLIND]);
  const repair = async (models: string, ...flags: string[]) =>
    (await space.json(["replay", "last", "--model", models, "--repair", ...flags])).json;
  return { ...space, repair };
}

test("the stored page, pruned again, stops a loop that the naive pruner caused", async () => {
  const { repair, cwd } = await loopOn(
    `<button aria-expanded="false" onclick="this.ariaExpanded = this.ariaExpanded === 'false'">Options</button>`,
  );
  const result = await repair("offline,offline:visual");
  expect([result.verdict, ...result.models.map(describeTrials)]).toEqual(["context", CURED, CURED]);

  const { requests } = await repair("groq", "--dry-run");
  expect(requests[1].body.messages[1].content).toMatch(/before: [^\n]*expanded=true\n.*<page>.*expanded=false/s);

  writeFileSync(join(cwd, "mine.mjs"), `export default () => '[e1] button "Options"';`);
  expect((await repair("offline", "--pruner", "mine.mjs")).repair).toContain('"mine.mjs"');
});

test("a change away from the target is stated in a line too", async () => {
  const { repair } = await loopOn(`<button onclick="const pen = c.getContext('2d');
    pen.fillStyle = pen.fillStyle === '#ff0000' ? 'blue' : 'red'; pen.fillRect(0, 0, 300, 150)">Options</button><canvas id="c"></canvas>`);
  const result = await repair("offline");
  expect([result.repair, describeTrials(result.models[0])]).toEqual([expect.stringContaining("in a line"), CURED]);
});

test("no repair stops a loop on a button that does nothing", async () => {
  const result = await (await loopOn("<button>Options</button>")).repair("offline");
  expect(describeTrials(result.models[0])).toBe("5/5 as recorded, 5/5 repaired, 5/5 placebo");
});
