import { expect, onTestFinished, test, vi } from "vitest";
import { resolveModels } from "../../src/model/models.ts";
import { planReplay } from "../../src/replay/plan.ts";
import { runReplay } from "../../src/replay/run.ts";
import { markdownReport } from "../../src/web/markdown.ts";
import { htmlReport } from "../../src/web/report.ts";
import { calls, startProvider } from "../support/providers.ts";
import { asFile, blindRun, growingRun, heading, PNG, sharedBrowser, tempStore } from "./support.ts";

const newPage = sharedBrowser();

async function openOffline(html) {
  const opened = await newPage({ offline: true });
  await opened.page.goto(asFile(html));
  return opened;
}

async function blindReport({ screenshots = true, ...options } = {}) {
  const store = tempStore();
  const run = blindRun(store.dir, options);
  run.end();
  return { dir: store.dir, html: htmlReport(await store.open(run.id), { screenshots }) };
}

test("a report opens with no network, on the blind spot, and names no local path", async () => {
  const { html, dir } = await blindReport();
  const { page, errors, requests } = await openOffline(html);

  await page.getByText("Identical to the model, but the page changed.").waitFor();
  expect(await page.getByRole("region", { name: "Findings" }).innerText()).toMatch(/blind spot.*aria-expanded/s);
  expect(await page.getByRole("row").nth(1).innerText()).toMatch(/Delivery options"\s+aria-expanded\s+false\s+true/);
  expect(await page.getByRole("region", { name: "Input diff" }).innerText()).toContain("page: same");
  // The outline is drawn once the picture has loaded and told its size.
  await page.locator("figure", { hasText: "After" }).locator("rect").waitFor();

  expect(requests.filter((url) => !url.startsWith("data:"))).toEqual([page.url()]);
  expect(errors).toEqual([]);
  expect(html).not.toContain(dir);
});

test("without screenshots, no picture is in the file", async () => {
  const picture = PNG.toString("base64");
  expect((await blindReport()).html).toContain(picture);
  const { html } = await blindReport({ screenshots: false });
  expect(html).not.toContain(picture);

  const { page } = await openOffline(html);
  await heading(page, "Turn 1");
  expect(await page.locator("img").count()).toBe(0);
});

test("a key that got into a trace is left out of both reports", async () => {
  const key = "plain-looking-value-0123456789";
  const store = tempStore();
  const run = await store.open(blindRun(store.dir, { name: key }).id);
  expect(markdownReport(run)).toContain(key);

  vi.stubEnv("GROQ_API_KEY", key);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(htmlReport(run, { screenshots: true }) + markdownReport(run)).not.toContain(key);
});

test("the result of a replay is in both reports", async () => {
  const store = tempStore();
  const run = await store.open(blindRun(store.dir).id);
  const groq = await startProvider("groq", [calls("click", { ref: "e7" })]);
  onTestFinished(() => groq.close());
  await runReplay(planReplay(run, run.findings(), { models: resolveModels("groq", groq.env), dir: store.dir }));
  expect(markdownReport(run)).toMatch(/## Latest replay: \w+.*repeats 5\/5 as recorded/s);

  const { page } = await openOffline(htmlReport(run, { screenshots: true }));
  const replays = page.getByRole("region", { name: "Replays" });
  await page.getByRole("link", { name: "1 replay" }).click();
  expect(await replays.getByRole("row").nth(1).innerText()).toMatch(/groq.*as recorded\s+5\/5\s+57–100%/s);
});

test("a trace full of scripts runs nothing, and shows them as text", async () => {
  const name = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1><!--<script>$&\u2028";
  const { html } = await blindReport({ name });
  // With the content security policy off, this shows that the escaping holds by itself.
  for (const bypassCSP of [false, true]) {
    const { page, errors } = await newPage({ bypassCSP });
    await page.setContent(html);
    await heading(page, "Turn 1");
    for (const [key, landmark] of [
      ["1", "Before"],
      ["2", "page"],
      ["3", "assistant"],
    ]) {
      await page.keyboard.press(key);
      await heading(page, landmark);
      expect(await page.getByRole("region", { name: "Turn" }).innerText()).toContain("<script>window.ran=1</script>");
      expect(await page.locator("#root script, img[src=x]").count()).toBe(0);
    }
    expect(await page.evaluate("window.ran")).toBeUndefined();
    expect(errors).toEqual([]);
  }
});

test.each([false, true])(
  "a growing history gives a report that grows in step (one prompt: %s)",
  async (asOnePrompt) => {
    const store = tempStore();
    const sizeAt = async (turns) =>
      htmlReport(await store.open(growingRun(store.dir, turns, { asOnePrompt })), { screenshots: true }).length;
    const [base, half, whole] = [await sizeAt(1), await sizeAt(100), await sizeAt(200)];
    // Turns squared would give 4.
    expect((whole - base) / (half - base)).toBeLessThan(2.3);
  },
);

test("the keyboard reaches every turn of a long run, and its whole input", async () => {
  const store = tempStore();
  const { page } = await openOffline(htmlReport(await store.open(growingRun(store.dir, 205)), { screenshots: true }));
  await heading(page, "Turn 1");

  await page.keyboard.press("Tab");
  for (const key of ["ArrowDown", "k", "j", "ArrowDown"]) await page.keyboard.press(key);
  await heading(page, "Turn 3");
  await page.locator("a:focus", { hasText: "file-3.txt" }).waitFor();

  // The address follows the keys a moment later.
  await page.waitForFunction(() => location.hash.endsWith("/3"));
  await page.evaluate(() => location.replace(location.hash.replace("/3", "/200")));
  await page.locator("a:focus", { hasText: "file-200.txt" }).press("ArrowDown");
  await page.locator("a:focus", { hasText: "file-201.txt" }).waitFor();

  await page.keyboard.press("G");
  await page.locator("[aria-current=true]", { hasText: "file-205.txt" }).waitFor();
  await page.keyboard.press("2");
  await page.getByText("Contents of file-204.txt").waitFor();
  for (const name of ["398 earlier messages", "290 earlier messages"]) {
    await page.getByRole("button", { name }).press("Enter");
  }
  const input = await page.getByRole("region", { name: "Turn" }).innerText();
  expect(input).toMatch(/1 tool.*This is step 205\..*Read every file\./s);
  expect(input.match(/(?<=Contents of file-)\d+/g).map(Number)).toEqual(Array.from({ length: 204 }, (_, at) => at + 1));
});

test("a key in a text that later turns copy leaves those turns readable", async () => {
  const store = tempStore();
  const run = await store.open(growingRun(store.dir, 8, { asOnePrompt: true }));
  vi.stubEnv("GROQ_API_KEY", "word2 word2 word2 word2");
  onTestFinished(() => void vi.unstubAllEnvs());
  const html = htmlReport(run, { screenshots: true });
  expect(html).not.toContain(process.env.GROQ_API_KEY);

  const { page } = await openOffline(html);
  await heading(page, "Turn 1");
  for (const key of ["G", "2"]) await page.keyboard.press(key);
  const shown = await page.locator("pre", { hasText: "Contents of file-7.txt" }).textContent();
  expect(shown).toBe(run.turn(8).input.messages[0].text.replaceAll(process.env.GROQ_API_KEY, "[redacted]"));
});

test("a report puts no turn's input together", async () => {
  const store = tempStore();
  const run = await store.open(growingRun(store.dir, 20));
  const turn = vi.spyOn(run, "turn");
  htmlReport(run, { screenshots: true });
  expect(turn).not.toHaveBeenCalled();
});
