import { createServer } from "node:net";
import { chromium } from "playwright";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { BrowserGone } from "../../src/browser/errors.ts";
import { ensureBrowser } from "../../src/browser/find.ts";
import { observeBrowser } from "../../src/browser/observer.ts";
import { openBrowser } from "../../src/browser/session.ts";
import { watchPage } from "../../src/browser/watch.ts";
import { fixture } from "../support/folders.ts";
import { driver } from "./drive.ts";
import { serveSite } from "./site.ts";

const site = await serveSite(
  {
    "/far": `<p style="height:3000px">Top</p><button>Far</button>`,
    "/ask": `<button onclick="this.after('Answer: ' + confirm('Sure?'))">Ask</button>`,
    "/whoami": (request, response) => response.end(`Cookie: ${request.headers.cookie}`),
  },
  fixture("pages"),
);
afterAll(site.close);

async function freePort() {
  const server = createServer();
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(undefined)));
  const { port } = server.address();
  await new Promise((closed) => server.close(closed));
  return port;
}

async function theirBrowser(port?: number) {
  const args = port ? [`--remote-debugging-port=${port}`] : [];
  const context = await chromium.launchPersistentContext("", { executablePath: await ensureBrowser(), args });
  onTestFinished(() => context.close());
  return { context, page: context.pages()[0] };
}

test("a user's own page gets the signal, even when it was loaded first", async () => {
  const { page } = await theirBrowser();
  await page.goto(`${site.url}/local-news.html`);
  const watcher = await watchPage(page);
  const click = async (name: string) => (await watcher.act(() => page.getByText(name).click())).summary;
  const slowly = await watcher.act(() => page.getByText("Follow this story").click({ delay: 1000 }));
  expect(slowly.summary).toBe("UNCHANGED");
  await page.goto(`${site.url}/far`);
  expect(await click("Far")).toBe("UNCHANGED");
  await page.goto(`${site.url}/store-stock.html`);
  expect(await click("Check availability")).toContain("14 pairs");
  await page.goto(`${site.url}/voucher.html`);
  expect(await click("Redeem voucher")).toContain("This code expired");
  await watcher.close();
});

test("an observer waits for the browser, tells effects from noise, and leaves dialogs to the agent", async () => {
  const port = await freePort();
  const observer = observeBrowser(`http://127.0.0.1:${port}`);
  onTestFinished(observer.close);
  expect(await observer.observe()).toBeUndefined();

  const { page } = await theirBrowser(port);
  async function effectOfClick(path: string, name: string, delay = 0) {
    await page.goto(site.url + path);
    await observer.observe();
    await page.getByText(name).click({ delay });
    return (await observer.observe())?.effect;
  }
  expect((await effectOfClick("/shipping-faq.html", "Delivery options"))?.changes[0]?.attribute).toBe("aria-expanded");
  expect((await effectOfClick("/departures.html", "Print timetable", 1100))?.summary).toBe("UNCHANGED");
  expect((await effectOfClick("/pricing.html", "Contact sales"))?.summary).toBe("UNCHANGED");
  expect(await page.evaluate(() => Symbol.for("turnscope.probe") in window)).toBe(false);
  await page.setContent(`<button aria-pressed="false" onclick="this.ariaPressed = true">Mute</button>`);
  await observer.observe();
  await page.getByText("Mute").click();
  expect((await observer.observe())?.effect?.summary).toContain("aria-pressed false → true");
  page.on("dialog", (dialog) => setTimeout(() => dialog.accept(), 300));
  expect((await effectOfClick("/ask", "Ask"))?.summary).toContain("Answer: true");
  await observer.close();
  expect(await page.title()).toBe("");
});

test("a lent browser keeps its logins and its own tabs, and a crash or its end is told apart", async () => {
  const port = await freePort();
  const { context, page } = await theirBrowser(port);
  await context.addCookies([{ name: "user", value: "ida", url: site.url }]);
  const options = { url: `${site.url}/whoami`, cdp: `http://127.0.0.1:${port}` };
  const first = await openBrowser(options);
  expect(await driver(first).view()).toContain("user=ida");
  await first.close();
  await vi.waitFor(() => expect(context.pages()).toEqual([page]), 20_000);

  const second = await openBrowser(options);
  const { act } = driver(second);
  await vi.waitFor(() => expect(context.pages()).toHaveLength(2), 20_000);
  const crash = context.pages()[1].waitForEvent("crash");
  void (await context.newCDPSession(context.pages()[1])).send("Page.crash").catch(() => {});
  await crash;
  expect(await act("press", { key: "a" })).toMatchObject({ isError: true, text: expect.stringContaining("crashed") });
  expect((await act("navigate", { url: options.url })).isError).toBe(false);
  await context.close();
  await expect(act("press", { key: "a" })).rejects.toThrow(BrowserGone);
});
