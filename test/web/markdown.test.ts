import { expect, test } from "vitest";
import { markdownReport } from "../../src/web/markdown.ts";
import { say, turnWith, writeRun } from "../support/traces.ts";
import { blindRun, growingRun, tempStore } from "./support.ts";

async function blindReport(options) {
  const store = tempStore();
  return markdownReport(await store.open(blindRun(store.dir, options).id));
}

test("holds each finding, its advice, and one diff where they start", async () => {
  const report = await blindReport();
  expect(report).toMatch(/^## blind-spot \(turns 1-\d/m);
  expect(report).toMatch(/^## loop /m);
  expect(report).toContain("aria-expanded");
  expect(report).toContain("**Try next:**");
  expect(report.match(/^### .*/gm)).toEqual(["### Input of turn 1 against turn 2"]);
  expect(report).toContain('+ 1. click button "Delivery options"');
});

test("stays short, however long the run or its text", async () => {
  expect((await blindReport({ turns: 30, name: "long ".repeat(2000) })).length).toBeLessThan(10_000);
});

test("shows a change that lies far along a line", async () => {
  const store = tempStore();
  const reply = { text: "", toolCalls: [{ name: "sort", args: {} }] };
  const turns = [1, 2, 3, 4].map((step) =>
    turnWith([say("user", `${"Sort the mail. ".repeat(50)}Step ${step}`)], { reply }),
  );
  const report = markdownReport(await store.open(writeRun(store.dir, turns).id));
  expect(report).toMatch(/^- ….*Step 1\n\+ ….*Step 2$/m);
});

test("says so when nothing is wrong", async () => {
  const store = tempStore();
  expect(markdownReport(await store.open(growingRun(store.dir, 5)))).toContain("No loop or other fault was found.");
});

test("trace text cannot become markup, leave its fence or steer a terminal", async () => {
  const report = await blindReport({ name: "<img src=x> ![a](b)\n```\n# Owned \x1b[2J" });
  const outsideFences = report.replace(/^(`{3,})\w+\n.*?\n\1$/gms, "");
  expect(outsideFences).toContain("&lt;img src=x> !\\[a\\](b)");
  expect(outsideFences).not.toMatch(/<img|!\[|```|^# Owned/m);
  expect(report).not.toContain("\x1b");
});
