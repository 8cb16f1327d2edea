import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createRun } from "../../src/trace/writer.ts";
import { tempFolder } from "../support/folders.ts";
import { cutOff, growingRun, heading, region, sharedBrowser, VIEWERS } from "./support.ts";

const newPage = sharedBrowser();

const SAMPLE = join(import.meta.dirname, "../../traces/sample-broken");

async function type(page, opener, text) {
  await page.keyboard.press(opener);
  await page.keyboard.type(text);
  await page.keyboard.press("Enter");
}

function logOf(records) {
  const path = join(tempFolder(), "calls.jsonl");
  writeFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  return path;
}

/** Reads one file after another, and from turn `from` on, the same one. */
function lateLoop(dir, from) {
  const writer = createRun("late", { source: "import", fidelity: "exact" }, { dir, bulk: true });
  const messages = [{ role: "user", text: "Read every file." }];
  for (let turn = 1; turn < from + 8; turn++) {
    const path = `file-${Math.min(turn, from)}.txt`;
    const toolCalls = [{ id: `call_${turn}`, name: "read", args: { path } }];
    writer.append({ type: "turn", input: { messages }, reply: { text: "", toolCalls } });
    messages.push({ role: "assistant", text: "", toolCalls }, { role: "tool", callId: `call_${turn}`, text: path });
  }
  writer.close();
  return writer.id;
}

describe.each(VIEWERS)("$viewer", ({ addressOf }) => {
  async function open(make, options = {}) {
    const opened = await newPage(options);
    await opened.page.goto(await addressOf(make));
    await region(opened.page, "Turn").waitFor();
    return opened;
  }

  test("search, a turn's number and a mark lead to a place that a link opens again", async () => {
    const { page, errors } = await open((dir) => growingRun(dir, 30));
    await type(page, "/", "OF FILE-2");
    await region(page, "Matches").getByText("1 of 11 matches").waitFor();
    await heading(page, "Turn 3");
    await page.locator("pre mark", { hasText: "of file-2" }).waitFor();
    await page.keyboard.press("n");
    await heading(page, "Turn 21");
    for (const key of "NN") await page.keyboard.press(key);
    await heading(page, "Turn 30");
    await page.keyboard.press("Escape");

    await type(page, ":", "7");
    for (const key of "m1jjj") await page.keyboard.press(key);
    await heading(page, "Input 7 → 10");
    await page.waitForURL(/\/10\?tab=changes&against=7$/);
    await page.reload();
    expect(await region(page, "Input diff").innerText()).toMatch(/Input 7 → 10.*history: 6 added.*file-7.*file-9/s);

    await page.keyboard.press("x");
    await region(page, "Input diff").getByText("system: same").waitFor();
    await page.getByLabel("Compare with turn").fill("31");
    await page.keyboard.press("Enter");
    await page.getByRole("alert").getByText("There is no turn 31").waitFor();
    expect(errors.filter((error) => !error.includes("400"))).toEqual([]);
  });

  test("a late finding opens in view, among a few rows of the many", async () => {
    const { page } = await open((dir) => lateLoop(dir, 950), { viewport: { width: 1200, height: 600 } });
    await heading(page, "Turn 950");
    for (const shown of [page.locator(".rows [aria-current=true]"), page.getByRole("heading", { name: "Turn 950" })]) {
      const { y, height } = await shown.boundingBox();
      expect([y > 60, y + height < 500]).toEqual([true, true]);
    }

    await page.locator(".rows").evaluate((list) => list.scrollTo(0, 399 * 32));
    await page.getByRole("link", { name: "file-405.txt" }).click();
    await heading(page, "Turn 405");
    expect(await page.locator(".rows li").count()).toBeLessThanOrEqual(400);
    await page.keyboard.press("i");
    await heading(page, "Turn 951");
  });

  test("an imported log's reply comes with the results of its calls", async () => {
    const { page } = await open((dir) => growingRun(dir, 3));
    await page.keyboard.press("3");
    await heading(page, "result");
    expect(await region(page, "Turn").innerText()).toMatch(/"path": "file-1.txt".*read.*Contents of file-1.txt/s);
  });

  test("equal previews are not called identical inputs", async () => {
    const call = (at) => ({ timestamp: `2026-01-01T00:00:0${at}Z`, model: "m", prompt_preview: "You are a shop..." });
    const { page } = await open(() => logOf([1, 2].map((at) => ({ ...call(at), response_preview: `Reply ${at}` }))));
    await page.getByLabel("Compare with turn").fill("2");
    await page.keyboard.press("Enter");
    await page.getByText("Identical as far as the log shows.").waitFor();
    expect(await page.locator("main").innerText()).not.toMatch(/byte for byte|Identical to the model/);
    expect(await page.locator(".rows").innerText()).not.toContain("identical");
  });

  test("a blind spot is two outlined pictures beside the one text, and no tab is cut off on a phone", async () => {
    const { page, errors } = await open(() => SAMPLE, { viewport: { width: 1500, height: 900 } });
    const figures = await region(page, "Blind spot").locator("figure").all();
    for (const figure of figures.slice(0, 2)) await figure.locator("rect").waitFor();
    const boxes = await Promise.all(figures.map((figure) => figure.boundingBox()));
    expect(boxes.map(({ y }) => y)).toEqual(Array(3).fill(boxes[0].y));
    expect(await figures[2].innerText()).toMatch(/the same at turns 3 and 4/);
    expect(await figures[2].locator(".named").innerText()).toMatch(/\] button "Delivery options"$/);

    await page.setViewportSize({ width: 390, height: 800 });
    const landmarks = ["aria-expanded", "Your plan", "Clicked", "After", "No replay yet", "The largest items"];
    for (const [at, landmark] of landmarks.entries()) {
      await page.keyboard.press(String(at + 1));
      await region(page, "Turn").getByText(landmark).filter({ visible: true }).first().waitFor();
      expect(await cutOff(page)).toEqual([]);
    }
    expect(errors).toEqual([]);
  });
});
