import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { workspace } from "../support/cli.ts";
import { calls, startProvider } from "../support/providers.ts";
import { blindRun, region, serving, sharedBrowser, site } from "./support.ts";

const newPage = sharedBrowser();

const DEAD_BUTTON = `<title>Shop</title><button>Order</button>
  <p id="clock"></p><script>setInterval(() => (clock.textContent = new Date().toISOString()), 200)</script>`;

async function serve(...args) {
  const cli = workspace();
  const { child, output, finished } = cli.start(["serve", ...args]);
  onTestFinished(async () => {
    child.kill("SIGINT");
    await finished;
  });
  await expect.poll(() => output.stdout, { timeout: 60_000 }).toContain("\n");
  return { ...cli, child, output, finished, url: output.stdout.trim() };
}

async function startEndlessTask(page, url) {
  await page.goto(url);
  await page.getByRole("textbox", { name: "Task" }).fill('Click "Order"');
  await page.getByLabel("Start at").fill(await site(DEAD_BUTTON));
  await page.getByLabel("Repetition guard").uncheck();
  await page.getByLabel("Start at").press("Enter");
}

async function startTask(page, address, model) {
  await page.getByRole("textbox", { name: "Task" }).fill("Anything");
  await page.getByLabel("Start at").fill(address);
  await page.getByLabel("Model").fill(model);
  await page.getByRole("button", { name: "Start" }).click();
}

/** Takes requests, and answers none until it is told how. */
async function silentSite() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const breakDown = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/`, asked: once(server, "request"), breakDown };
}

const row = (page, turn) =>
  page
    .getByRole("navigation", { name: "Turns" })
    .getByRole("listitem")
    .nth(turn - 1);

test("a task is started from the page, watched and stopped", async () => {
  const { url, json } = await serve();
  const { page, errors } = await newPage();
  const frames = [];
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => Buffer.isBuffer(payload) && frames.push(payload)),
  );
  await startEndlessTask(page, url);

  await page.waitForFunction(() => document.querySelector("img[src^='blob:']")?.naturalWidth > 100);
  await row(page, 2).waitFor();
  await page.getByRole("region", { name: "Live view" }).getByText("UNCHANGED").first().waitFor();
  await page.getByRole("button", { name: "Stop" }).press("Enter");
  await page.getByRole("status").getByText("cancelled").waitFor();

  expect(frames.length).toBeGreaterThan(1);
  expect(JSON.stringify((await json(["ls"])).json)).toContain('"status":"cancelled"');
  expect(errors).toEqual([]);
});

test("Ctrl-C ends the task and then the server", async () => {
  const { url, json, child, finished } = await serve();
  const { page } = await newPage();
  await startEndlessTask(page, url);
  await row(page, 1).waitFor();

  child.kill("SIGINT");
  expect((await finished).code).toBe(0);
  expect(JSON.stringify((await json(["ls"])).json)).toContain('"status":"cancelled"');
  await page.getByText("The connection to Turnscope is lost.").waitFor();
});

test("a start that fails says why, and each piece of advice works without a restart", async () => {
  const { url, cwd, output, json } = await serve();
  const { page } = await newPage();
  const shop = await site(DEAD_BUTTON);
  await page.goto(url);
  await startTask(page, shop, "gpt-4o");
  await page.getByRole("alert").getByText("Did you mean openai:gpt-4o?").waitFor();
  await startTask(page, shop, "groq,gemini");
  await page
    .getByRole("alert")
    .getByText(/GROQ_API_KEY is not set.*Get one at/)
    .waitFor();

  const limit = { status: 429, headers: { "retry-after": "1" }, body: { error: { message: "Rate limit reached" } } };
  const refusal = { status: 401, body: { error: { message: "Invalid API Key" } } };
  const groq = await startProvider("groq", [calls("click", { ref: "e1", plan: "Order, then pay" }), limit, refusal]);
  const gemini = await startProvider("gemini", ["hang"]);
  const settings = Object.entries({ ...groq.env, ...gemini.env }).map((setting) => setting.join("="));
  writeFileSync(join(cwd, ".env"), settings.join("\n"));
  await page.getByRole("button", { name: "Start" }).click();

  // The second call is under way, so no input holds this plan yet that the trace does.
  await region(page, "Model call")
    .getByText(/Invalid API Key.*Falling back to gemini/)
    .waitFor();
  await region(page, "Plan").getByText("Order, then pay").waitFor();
  await region(page, "Model call")
    .getByText(/\d s so far/)
    .waitFor();
  await expect
    .poll(() => output.stderr, { timeout: 60_000 })
    .toMatch(/Rate limit reached.*Waiting \d s.*Falling back to gemini.*No answer from gemini/s);

  await page.getByRole("button", { name: "Stop" }).click();
  await page.getByRole("status").getByText("cancelled").waitFor();
  await page.goBack();
  expect(await page.getByRole("textbox", { name: "Task" }).inputValue()).toBe("Anything");

  await startTask(page, shop, "gemini");
  await region(page, "Model call").getByText("Asking gemini").waitFor();
  await page.getByRole("button", { name: "Stop" }).click();
  await page.getByText("The run was stopped during this call.").waitFor();
  expect((await json(["check", "last"])).json.findings).toEqual([]);
});

test("a run that is starting can be stopped, and one that fails to start is not left running", async () => {
  const { url } = await serve();
  const { page } = await newPage();
  await page.goto(url);
  const slow = await silentSite();
  await startTask(page, slow.url, "offline");
  await slow.asked;
  await page.getByRole("button", { name: "Stop" }).click();
  await region(page, "Runs").getByText("cancelled").waitFor();

  const broken = await silentSite();
  await startTask(page, broken.url, "offline");
  await broken.asked;
  await region(page, "Runs").getByRole("link", { name: "running" }).click();
  await page.getByRole("status").getByText("running").waitFor();
  broken.breakDown();
  await page.getByRole("alert").getByText(broken.url).waitFor();
  await page.getByRole("status").getByText("running").waitFor({ state: "detached" });
});

test("the page says that its server has stalled, or was started again", async () => {
  const { url, child, finished } = await serve();
  const { page } = await newPage();
  await page.goto(url);
  await page.getByText("No runs yet").waitFor();

  child.kill("SIGSTOP");
  await page
    .getByText("Turnscope has stopped answering.")
    .waitFor()
    .finally(() => child.kill("SIGCONT"));
  await page.getByRole("alert").waitFor({ state: "detached" });

  child.kill("SIGINT");
  await finished;
  await page.getByText("run turnscope serve and open the address").waitFor();
  await serve("--port", new URL(url).port);
  await page.getByText("Turnscope was started again").waitFor();
});

test("a run that is deleted while it is open says so in words", async () => {
  const { server, store } = await serving();
  const run = blindRun(store.dir);
  run.end();
  const { page } = await newPage();
  await page.goto(`${server.url}#${run.id}`);
  await region(page, "Turn").waitFor();

  rmSync(dirname(run.path), { recursive: true });
  await page.getByRole("alert").getByText("It may have been deleted.").waitFor();
  expect(await page.locator("body").innerText()).not.toContain("ENOENT");
});

test("serve RUN opens on that run, wherever its file is", async () => {
  const { page } = await newPage();
  await page.goto((await serve(blindRun(workspace().dir).path)).url);
  await page.getByRole("heading", { name: "Open Delivery options" }).waitFor();
});

test("a run that another writer is making is followed, also across a lost connection", async () => {
  const { server, store } = await serving();
  const { page } = await newPage();
  let [isDown, cut] = [false, () => {}];
  await page.routeWebSocket(/live/, (socket) => {
    cut = () => socket.close();
    if (isDown) cut();
    else socket.connectToServer();
  });
  await page.goto(server.url);
  await page.getByText("No runs yet").waitFor();

  const run = blindRun(store.dir, { turns: 1 });
  await page.getByRole("link", { name: "Open Delivery options" }).click();
  await page.getByRole("region", { name: "Plan" }).getByText("1. Open Delivery options").waitFor();
  run.addTurn({ warning: "Try something else." });
  await page.getByText("Repetition guard Try something else.").waitFor();

  isDown = true;
  cut();
  await page.getByText("The connection to Turnscope is lost.").waitFor();
  for (let more = 0; more < 3; more++) run.addTurn();
  run.end();
  expect(await row(page, 3).count()).toBe(0);

  isDown = false;
  await row(page, 5).waitFor();
  await page.getByText("Identical to the model, but the page changed.").waitFor();
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("run --watch shows the run that it started, and still shows it after Stop", async () => {
  const { page } = await newPage();
  const args = ["--url", await site(DEAD_BUTTON), "--model", "offline", "--no-guard", "--watch"];
  const { child, output, finished } = workspace().start(["run", 'Click "Order"', ...args]);
  onTestFinished(() => void child.kill("SIGINT"));
  await expect.poll(() => output.stderr, { timeout: 60_000 }).toMatch(/token=\S+\n/);

  await page.goto(/http\S+token=\S+/.exec(output.stderr)[0]);
  await page.locator("img[src^='blob:']").waitFor();
  await page.getByRole("button", { name: "Stop" }).click();
  await expect.poll(() => output.stderr, { timeout: 60_000 }).toContain("The page stays up");
  await page.reload();
  await page.getByRole("status").getByText("cancelled").waitFor();

  child.kill("SIGINT");
  expect((await finished).code).toBe(1);
});

test("a page that only watches has no form, and opens on the run once it starts", async () => {
  const { server, store } = await serving();
  const watch = server.watch(() => watch.end());
  const { page } = await newPage();
  await page.goto(server.url);
  await page.getByText("Starting the browser").waitFor();
  expect(await page.getByRole("form").count()).toBe(0);

  watch.hooks.onStart({ run: blindRun(store.dir).id });
  await page.getByRole("button", { name: "Stop" }).click();
  await page.getByRole("button", { name: /Stop/ }).waitFor({ state: "detached" });
});
