import { expect, onTestFinished, test } from "vitest";
import { workspace } from "../support/cli.ts";
import { blindRun, serving, sharedBrowser, site } from "./support.ts";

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
  return { ...cli, child, finished, url: output.stdout.trim() };
}

async function startEndlessTask(page, url) {
  await page.goto(url);
  await page.getByLabel("Task", { exact: true }).fill('Click "Order"');
  await page.getByLabel("Start at").fill(await site(DEAD_BUTTON));
  await page.getByLabel("Repetition guard").uncheck();
  await page.getByLabel("Start at").press("Enter");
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

test("a task that cannot start says why, and what to do", async () => {
  const { page } = await newPage();
  await page.goto((await serve()).url);
  await page.getByLabel("Task", { exact: true }).fill("Anything");
  await page.getByLabel("Start at").fill(await site(""));
  await page.getByLabel("Model").fill("groq");
  await page.getByRole("button", { name: "Start" }).click();
  expect(await page.getByRole("alert").innerText()).toMatch(/GROQ_API_KEY is not set.*Get one at/s);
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

test("run --watch shows the run that it started, and the page can stop it", async () => {
  const { page } = await newPage();
  const args = ["--url", await site(DEAD_BUTTON), "--model", "offline", "--no-guard", "--watch", "--json"];
  const { child, output, finished } = workspace().start(["run", 'Click "Order"', ...args]);
  onTestFinished(() => void child.kill("SIGINT"));
  await expect.poll(() => output.stderr, { timeout: 60_000 }).toMatch(/token=\S+\n/);

  await page.goto(/http\S+token=\S+/.exec(output.stderr)[0]);
  await page.locator("img[src^='blob:']").waitFor();
  await page.getByRole("button", { name: "Stop" }).click();
  expect(JSON.parse((await finished).stdout).status).toBe("cancelled");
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
