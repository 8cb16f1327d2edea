import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { ensureBrowser } from "../../src/browser/find.ts";
import { openStore } from "../../src/runs/store.ts";
import { createRun } from "../../src/trace/writer.ts";
import { htmlReport } from "../../src/web/report.ts";
import { startServer } from "../../src/web/server.ts";
import { tempFolder } from "../support/folders.ts";

/** One white pixel. */
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg==",
  "base64",
);

export function tempStore() {
  const store = openStore(tempFolder());
  onTestFinished(() => store.close());
  return store;
}

export async function serving(options = {}) {
  const store = tempStore();
  const server = await startServer({ store, ...options });
  onTestFinished(() => server.close());
  const { origin, search } = new URL(server.url);
  return { store, server, at: (path) => `${origin}${path}${search}` };
}

/** A run that clicks one button again and again: the page flips each time, and the prompt does not show it. */
export function blindRun(dir, { turns = 4, name = "Delivery options" } = {}) {
  const task = `Open ${name}`;
  const writer = createRun("blind", { source: "agent", fidelity: "exact", task, model: name }, { dir });
  const element = `button ${JSON.stringify(name)}`;
  const steps = [];

  function addTurn({ warning } = {}) {
    const [before, after] = steps.length % 2 ? ["true", "false"] : ["false", "true"];
    const sections = { task, plan: `1. ${task}`, history: steps.join("\n"), page: `[e7] ${element}` };
    const messages = Object.entries(sections).map(([section, text]) => ({ role: "user", section, text }));
    writer.append({
      type: "turn",
      input: { messages, tools: [{ name: "click", description: name }] },
      reply: { text: name, toolCalls: [{ name: "click", args: { ref: "e7" }, target: element }] },
      usage: { input: 100, output: 10 },
      world: { kind: "json", content: JSON.stringify({ before }), screenshot: PNG, pruner: "naive", url: name },
    });
    const changes = [{ element, ref: "e7", attribute: "aria-expanded", before, after, box: [0, 0, 1, 1] }];
    const effect = { changed: true, summary: `CHANGED: ${element} aria-expanded ${before} → ${after}`, changes };
    writer.append({ type: "outcome", results: [{ text: `Clicked ${name}` }], effect, warning });
    steps.push(`${steps.length + 1}. click ${element}`);
  }

  for (let turn = 0; turn < turns; turn++) addTurn();
  onTestFinished(() => writer.close());
  return { id: writer.id, path: writer.path, addTurn, end: () => writer.append({ type: "end", status: "limit" }) };
}

/** A conversation whose history grows by a call and its result each turn, as messages or inside one prompt. */
export function growingRun(dir, turns, { asOnePrompt = false } = {}) {
  const writer = createRun("growing", { source: "import", fidelity: "exact" }, { dir, bulk: true });
  const history = [{ role: "user", text: "Read every file." }];
  for (let turn = 1; turn <= turns; turn++) {
    const toolCalls = [{ id: `call_${turn}`, name: "read", args: { path: `file-${turn}.txt` } }];
    const messages = asOnePrompt
      ? [{ role: "user", text: history.map(({ text }) => text).join("\n") }]
      : [{ role: "system", text: `You read files. This is step ${turn}.` }, ...history];
    writer.append({ type: "turn", input: { messages, tools: [{ name: "read" }] }, reply: { text: "", toolCalls } });
    history.push(
      { role: "assistant", text: "", toolCalls },
      { role: "tool", callId: `call_${turn}`, text: `Contents of file-${turn}.txt: ${`word${turn} `.repeat(40)}` },
    );
  }
  writer.close();
  return writer.id;
}

/** One Chromium for the test file. Each page it gives notes its errors and requests. */
export function sharedBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: await ensureBrowser() });
  });
  afterAll(() => browser?.close());

  return async (options = {}) => {
    const page = await browser.newPage(options);
    page.setDefaultTimeout(60_000);
    onTestFinished(() => page.close());
    const seen = { errors: [], requests: [] };
    page.on("pageerror", (error) => seen.errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && seen.errors.push(message.text()));
    page.on("request", (request) => seen.requests.push(request.url()));
    return { page, ...seen };
  };
}

export async function site(html) {
  const server = createServer((_, response) => response.setHeader("content-type", "text/html").end(html));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

export function asFile(html) {
  const path = join(tempFolder(), "report.html");
  writeFileSync(path, html);
  return pathToFileURL(path).href;
}

/** The two ways to a run's page. Each makes the run with `make(dir)`, which gives its id or path, and gives an address. */
export const VIEWERS = [
  {
    viewer: "served",
    async addressOf(make) {
      const store = tempStore();
      const run = await store.open(await make(store.dir));
      const server = await startServer({ store, runs: [run] });
      onTestFinished(() => server.close());
      return `${server.url}#${encodeURIComponent(run.id)}`;
    },
  },
  {
    viewer: "in a report",
    async addressOf(make) {
      const store = tempStore();
      const run = await store.open(await make(store.dir));
      return `${asFile(htmlReport(run, { screenshots: true }))}#${encodeURIComponent(run.id)}`;
    },
  },
];

export const heading = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();

export const region = (page, name) => page.getByRole("region", { name, exact: true });

/** What reaches past the side of the screen, or of a box that would cut it off or make it scroll. */
export function cutOff(page) {
  return page.evaluate(() =>
    [...document.querySelectorAll("html, .table, .tabs, .card")]
      .filter((box) => box.scrollWidth > box.clientWidth + 1)
      .map((box) => box.className || box.tagName),
  );
}
