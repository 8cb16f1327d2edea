import { expect, test } from "vitest";
import { resolveModels } from "../../src/model/models.ts";
import { planReplay } from "../../src/replay/plan.ts";
import { runReplay } from "../../src/replay/run.ts";
import { planWhy } from "../../src/replay/why/plan.ts";
import { runWhy } from "../../src/replay/why/run.ts";
import { calls, startProvider } from "../support/providers.ts";
import { blindRun, cutOff, heading, region, serving, sharedBrowser } from "./support.ts";

const newPage = sharedBrowser();

test("a replay appears on its source's open page with its counts, and has a page of its own", async () => {
  const { server, store } = await serving();
  const made = blindRun(store.dir);
  made.end();
  const { page, errors } = await newPage();
  await page.goto(`${server.url}#${made.id}/1?tab=replay`);
  await page.getByText("No replay yet").waitFor();

  const system = "Never click twice.";
  const groq = await startProvider("groq", ({ body }) =>
    calls("click", { ref: JSON.stringify(body).includes(system) ? "e9" : "e7" }),
  );
  const run = await store.open(made.id);
  const options = { models: resolveModels("groq", groq.env), dir: store.dir, turns: "1-2", samples: 3, system };
  await runReplay(planReplay(run, run.findings(), options));

  const decisions = region(page, "Replays").getByRole("table").first();
  expect(await decisions.innerText()).toMatch(/, edited\s+1\s.*same ×3\s.*e9.* ×3\s+2\s.*same ×3/is);
  await region(page, "Replays").getByText("6/6").first().waitFor();
  await page.setViewportSize({ width: 390, height: 800 });
  expect(await cutOff(page)).toEqual([]);

  await page.getByRole("link", { name: "Every sample" }).click();
  await heading(page, `Experiment on ${made.id}`);
  await page.getByRole("heading", { name: /^Turn 1 .*, sample \d$/ }).waitFor();
  expect(await region(page, "Findings").count()).toBe(0);
  await decisions.getByRole("link", { name: "2" }).click();
  await heading(page, "Open Delivery options");
  await heading(page, "Turn 2");
  expect(errors).toEqual([]);
});

test("what `why` found is shown with its counts, on the run and on the search's own page", async () => {
  const { server, store } = await serving();
  const made = blindRun(store.dir);
  made.end();
  const groq = await startProvider("groq", ({ body }) =>
    calls("click", { ref: JSON.stringify(body).includes("1. Open Delivery") ? "e7" : "e9" }),
  );
  await runWhy(planWhy(await store.open(made.id), 2, { models: resolveModels("groq", groq.env), dir: store.dir }));

  const { page } = await newPage();
  await page.goto(`${server.url}#${made.id}`);
  await page.getByRole("link", { name: "1 replay" }).click();
  const blamed = /1\. Open Delivery options.*(\d+)\/\1 with this line, 0\/\1 without/s;
  expect(await region(page, "Replays").getByRole("figure").innerText()).toMatch(blamed);
  await page.getByRole("link", { name: "Every sample" }).click();
  await heading(page, `Experiment on ${made.id}`);
  expect(await region(page, "Replays").innerText()).toMatch(blamed);
});
