import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ensureBrowser } from "../../src/browser/find.ts";
import { workspace } from "../support/cli.ts";
import { calls, startProvider } from "../support/providers.ts";
import { basesAt, turnsOf, upstream } from "./support.ts";

const example = (name: string) => join(import.meta.dirname, "../../examples", name);

test("the Python example is recorded with no change to its code", async () => {
  const server = await startProvider("openai", [calls("list_files"), { text: "notes.txt" }]);
  const space = workspace({ env: { ...basesAt(server.url), ...server.env } });
  writeFileSync(join(space.cwd, "notes.txt"), "hello");

  const { code, stdout, stderr } = await space.run(["record", "--", "python3", example("python_agent.py")]);

  expect([code, stdout], stderr).toEqual([0, "notes.txt\n"]);
  expect(stderr).toMatch(/Recorded python-agent-\w{4}: 2 turns/);
  expect((await turnsOf(space.dir))[1].input.messages.at(-1)).toMatchObject({ role: "tool", text: "notes.txt 5" });
});

async function recordBrowserAgent(button: number) {
  const server = await startProvider("openai", [calls("click", { index: button })]);
  const spare = await upstream();
  spare.close();
  const browser = { CHROMIUM: await ensureBrowser(), CDP_PORT: new URL(spare.url).port };
  const space = workspace({ env: { ...basesAt(server.url), ...server.env, ...browser } });
  const result = await space.run([
    "record",
    "--browser",
    spare.url,
    "--",
    process.execPath,
    example("playwright-agent.mjs"),
  ]);
  expect(result.code, result.stderr).toBe(0);
  return { space, stderr: result.stderr, check: await space.json(["check", "last"]) };
}

test("check names what the Playwright example's pruner hides", async () => {
  const { space, stderr, check } = await recordBrowserAgent(0);

  const blindSpot = check.json.findings.find(({ kind }) => kind === "blind-spot");
  expect(check.code).toBe(1);
  expect(blindSpot.summary).toMatch(/aria-expanded/);
  expect(blindSpot.summary).toMatch(/Delivery options/);
  expect(stderr).toContain("aria-expanded");
  const [first] = await turnsOf(space.dir);
  expect(first.world).toMatchObject({ kind: "snapshot", blob: expect.any(String), screenshot: expect.any(String) });
});

test("a click that does nothing is a loop, and no blind spot", async () => {
  const { space, check } = await recordBrowserAgent(1);

  expect(check.json.findings.map(({ kind }) => kind)).toEqual(["loop", "no-effect"]);
  expect((await turnsOf(space.dir))[0].outcome?.effect?.changed).toBe(false);
});
