import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { chromium } from "playwright";
import { expect, onTestFinished, test } from "vitest";
import { ensureBrowser } from "../src/browser/find.ts";
import { callingTool, chatBody, upstream } from "./record/support.ts";
import { tempFolder } from "./support/folders.ts";

const BUILT = pathToFileURL(join(import.meta.dirname, "../dist/index.js")).href;
const library: typeof import("../src/index.ts") = await import(BUILT);

const TOGGLE = `<style>[aria-expanded="true"] { background: gold }</style>
  <button aria-expanded="false" onclick="this.ariaExpanded = this.ariaExpanded === 'false'">Delivery options</button>`;

async function inNewProcess(script: string) {
  const options = { cwd: tempFolder() };
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], options);
  return { stdout, dir: join(options.cwd, "traces") };
}

test("the exports are exactly those that were promised", () => {
  expect(Object.keys(library).sort()).toEqual([
    "UserError",
    "assertCases",
    "createGuard",
    "explainTurn",
    "importRuns",
    "isFault",
    "listRuns",
    "openTrace",
    "pinTurn",
    "removeRun",
    "runAgent",
    "scanRuns",
    "searchRuns",
    "startRecording",
    "testCases",
    "watchPage",
  ]);
});

test("importing it loads neither Playwright nor Ink", async () => {
  const { stdout } = await inNewProcess(`
    import { Session } from "node:inspector/promises";
    await import(${JSON.stringify(BUILT)});
    const session = new Session();
    const scripts = [];
    session.connect();
    session.on("Debugger.scriptParsed", ({ params }) => params.url.startsWith("file:") && scripts.push(params));
    await session.post("Debugger.enable");
    for (const { url, scriptId } of [...scripts]) {
      const { scriptSource } = await session.post("Debugger.getScriptSource", { scriptId });
      if (!url.includes("eval")) console.log(url, scriptSource.includes("ink-box") ? "holds Ink" : "");
    }`);

  expect(stdout).toContain("dist/index.js");
  expect(stdout).not.toMatch(/node_modules\/playwright|holds Ink/);
});

test("a recording that is never closed ends with its process", async () => {
  const server = await upstream();
  const { dir } = await inNewProcess(`
    const { startRecording } = await import(${JSON.stringify(BUILT)});
    await startRecording().fetch("${server.url}/chat/completions", { method: "POST", body: ${JSON.stringify(chatBody("hi"))} });`);

  const trace = await library.openTrace("last", { dir });
  expect(trace.turn(1).reply?.text).toBe("reply 1");
  expect(readFileSync(trace.path, "utf8")).toMatch(/"type":"end".*"status":"done"/);
  expect(() => trace.turn(2)).toThrow(library.UserError);
  await expect(library.openTrace("nothing", { dir })).rejects.toThrow(library.UserError);
});

test("in the user's own Playwright loop, the guard stops the repeats and check names the blind spot", async () => {
  const server = await upstream((response) => response.end(callingTool("click", { index: 0 })));
  const browser = await chromium.launch({ executablePath: await ensureBrowser() });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const dir = tempFolder();
  const [recording, watcher, guard] = [
    library.startRecording({ dir }),
    await library.watchPage(page),
    library.createGuard(),
  ];
  await page.setContent(TOGGLE);

  const verdicts: string[] = [];
  while (verdicts.length < 4) {
    recording.attachWorld({ snapshot: await watcher.snapshot() });
    await (
      await recording.fetch(`${server.url}/chat/completions`, { method: "POST", body: chatBody("[0] button") })
    ).text();
    const call = { name: "click", args: { index: 0 } };
    const { verdict } = guard.check(call);
    verdicts.push(verdict);
    if (verdict !== "allow") continue;
    const effect = await watcher.act(() => page.click("button"));
    recording.attachEffect(effect);
    guard.record(call, { effect });
  }
  recording.close({ status: "stuck" });

  expect(verdicts).toEqual(["allow", "allow", "allow", "refuse"]);
  const { turns, findings } = (await library.openTrace(recording.id, { dir })).check();
  expect(turns).toBe(4);
  expect(findings.filter(library.isFault)).toContainEqual(
    expect.objectContaining({ kind: "blind-spot", summary: expect.stringContaining("aria-expanded") }),
  );
});

test("runAgent runs a task, and its trace opens", async () => {
  const dir = tempFolder();
  writeFileSync(join(dir, "page.html"), TOGGLE);
  const url = pathToFileURL(join(dir, "page.html")).href;

  const result = await library.runAgent({ task: 'Click "Delivery options"', url, model: "offline", dir });

  expect(result.status).toBe("done");
  expect((await library.openTrace(result.path, { dir })).check()).toMatchObject({ turns: result.turns, findings: [] });
});

test("it offers what the commands do", async () => {
  const dir = tempFolder();
  const sample = (name: string) => join(import.meta.dirname, "../traces", name, "llm_calls.jsonl");
  const [broken] = await library.importRuns(sample("sample-broken"), { dir });
  expect((await library.listRuns({ dir })).map(({ id }) => id)).toEqual([broken.id]);

  const trace = await library.openTrace("last", { dir });
  const loop = trace.check().findings.find(({ kind }) => kind === "loop");
  expect(trace.diff(loop.lastTurn - 1).identical).toBe("observation");
  expect(trace.compare(await library.openTrace(sample("sample-fixed"), { dir })).divergesAt).toBeGreaterThan(0);
  expect(await library.searchRuns("delivery", { dir })).toEqual(trace.search("delivery"));
  expect(trace.search("delivery")).not.toEqual([]);
  expect(await trace.export("md")).toContain(loop.summary.slice(0, 5));
  expect(await trace.replay({ model: "offline", repair: true })).toMatchObject({ verdict: "context" });

  expect(await library.removeRun("last", { dir })).toBe(broken.id);
  expect((await library.listRuns({ dir })).map(({ source }) => source)).toEqual(["replay"]);
});

test("scans many runs, and profiles one", async () => {
  const [dir, samples] = [tempFolder(), join(import.meta.dirname, "../traces/sample-*")];
  const { runs, groups } = await library.scanRuns(samples, { dir });
  expect([runs.length, groups[0].kind]).toEqual([2, "blind-spot"]);
  const trace = await library.openTrace(runs[0].path, { dir });
  expect((await trace.cost()).tokens).toEqual(runs[0].tokens);
  trace.close();
});
