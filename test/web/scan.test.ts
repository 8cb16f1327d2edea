import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { workspace } from "../support/cli.ts";
import { cutOff, heading, region, sharedBrowser } from "./support.ts";

const newPage = sharedBrowser();

/** `before` has three runs that loop and one that does not, and in `after` none does. */
function twoFolders() {
  const cli = workspace();
  const copy = (sample, to) =>
    cpSync(join(import.meta.dirname, `../../traces/sample-${sample}`), join(cli.cwd, to), { recursive: true });
  for (const name of ["a", "b", "c"]) copy("broken", `before/${name}`);
  for (const name of ["before/d", "after/a", "after/b"]) copy("fixed", name);
  return cli;
}

test("a folder of runs is exported as one page of problems, which loads nothing", async () => {
  const { run, cwd } = twoFolders();
  expect((await run(["export", "before", "--out", "scan.html"])).stdout).toContain("a scan of 4 runs");
  const { page, errors, requests } = await newPage({ offline: true, viewport: { width: 390, height: 800 } });
  await page.goto(pathToFileURL(join(cwd, "scan.html")).href);

  const worst = region(page, "Problems").locator("details").first();
  expect(await worst.innerText()).toMatch(/blind spot.*3 runs.*turnscope \w+ before\/a.*Try next/s);
  await region(page, "Totals").getByRole("img", { name: "3 failed" }).waitFor();
  expect(await cutOff(page)).toEqual([]);
  expect([requests, errors]).toEqual([[page.url()], []]);
  expect(readFileSync(join(cwd, "scan.html"), "utf8")).not.toContain(cwd);
});

test("a comparison is in both reports, and a scan is no format for other tools", async () => {
  const { run } = twoFolders();
  const exported = (format) => run(["export", "after", "--against", "before", "--format", format]);
  const { page } = await newPage();
  await page.setContent((await exported("html")).stdout);
  expect(await region(page, "Comparison").getByRole("row").last().innerText()).toMatch(/aria-expanded.*75%\s+0%/s);
  expect((await exported("md")).stdout).toMatch(/\| .*aria-expanded.* \| 75% \| 0% \|/);
  expect(await exported("chat")).toMatchObject({ code: 2, stderr: expect.stringContaining("html or md") });
});

test("serve goes from a folder's problem to its turn, and on to the run's cost", async () => {
  const { start, cwd } = twoFolders();
  writeFileSync(join(cwd, "prices.json"), '{"offline": {"input": 1000, "output": 1000}}');
  const { child, output, finished } = start(["serve", "before", "--prices", "prices.json"]);
  onTestFinished(async () => void (child.kill("SIGINT") && (await finished)));
  await expect.poll(() => output.stdout, { timeout: 60_000 }).toContain("\n");
  const { page, errors } = await newPage();
  await page.goto(output.stdout.trim());

  await region(page, "Problems").getByRole("link", { name: "before/b" }).click();
  await heading(page, "Turn 3");
  await page.getByText("outcome: failed").waitFor();
  await region(page, "Blind spot").locator("rect").first().waitFor();
  await page.getByRole("button", { name: "Cost" }).click();
  expect(await region(page, "Cost").innerText()).toMatch(/12 turns.*\$\d\d.*system prompt/s);
  await page.goBack();
  await region(page, "Totals").waitFor();
  expect(errors).toEqual([]);
});
