import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { runAgent } from "../../src/index.ts";
import { serveSite } from "../browser/site.ts";
import { workspace } from "../support/cli.ts";
import { calls, type Script, startProvider } from "../support/providers.ts";
import { servePage } from "../support/site.ts";

const PAGE = `<h1>Mugs</h1><button onclick="n.textContent++">Add</button> <b id="n">0</b> <label>Code <input></label>`;
const DONE = calls("done", { answer: "Two mugs." });

const refOf = (body, line: string) => new RegExp(`\\[(e\\d+)\\] ${line}`).exec(body.messages.at(-1).content)?.[1];
const clickAdd = ({ body }) => calls("click", { ref: refOf(body, 'button "Add"') });

async function withGroq(script: Script, env = {}) {
  const groq = await startProvider("groq", script);
  const turnscope = workspace({ env: { ...groq.env, ...env } });
  const sent = (turn: number): string => groq.requests[turn - 1].body.messages.at(-1).content;
  return { ...turnscope, groq, sent, args: ["run", "Add two mugs.", "--url", await servePage(PAGE)] };
}

const eventsIn = (path: string) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("a spent Gemini quota falls back to Groq for the rest of the run, and every attempt is in the trace", async () => {
  const violations = [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel-FreeTier" }];
  const error = {
    code: 429,
    message: "quota",
    details: [{ "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations }],
  };
  const gemini = await startProvider("gemini", [calls("wait", { seconds: 0 }), { status: 429, body: { error } }]);
  const { json, args } = await withGroq((request, count) => (count === 0 ? clickAdd(request) : DONE), gemini.env);
  const { code, json: result, stderr } = await json(args);
  expect([code, result.status, result.answer]).toEqual([0, "done", "Two mugs."]);
  expect(stderr.match(/Falling back to groq/g)).toHaveLength(1);

  const turns = eventsIn(result.path).filter(({ type }) => type === "turn");
  expect(turns.map(({ attempts }) => attempts.map(({ provider }) => provider))).toEqual([
    ["gemini"],
    ["gemini", "groq"],
    ["groq"],
  ]);
  expect(turns[1].reply.toolCalls[0].target).toBe('button "Add"');
  for (const blob of [turns[1].world.blob, turns[1].world.screenshot]) {
    expect(statSync(join(result.path, "../blobs", blob)).size).toBeGreaterThan(500);
  }
});

test("it prints a line a turn, keeps the plan and notes past the step window, and stays the same size", async () => {
  const { run, args, sent } = await withGroq(({ body }, count) => {
    const memory = count === 0 ? { plan: "Add, then count.", note: "Mugs cost 14." } : {};
    return count < 12 ? calls("click", { ref: refOf(body, 'button "Add"'), ...memory }) : DONE;
  });
  const { stdout } = await run(args);
  expect(stdout.match(/^ +\d+ {2}click button "Add" +CHANGED/gm)).toHaveLength(12);
  expect(sent(13)).toMatch(/Add, then count\.\n.*Mugs cost 14\./);
  expect(sent(13).length - sent(10).length).toBeLessThan(20);
});

test("a call that cannot be run is fed back to the model", async () => {
  const two = {
    calls: [
      { name: "back", args: {} },
      { name: "wait", args: { seconds: 0 } },
    ],
  };
  const { json, args, sent } = await withGroq([
    calls("explode"),
    calls("click", { ref: 7 }),
    { text: "Hm." },
    calls("click", { ref: "e999" }),
    two,
    DONE,
  ]);
  expect((await json(args)).json).toMatchObject({ status: "done", turns: 6 });
  for (const told of [
    'no tool named "explode"',
    "ref: Invalid input",
    "called no tool",
    "e999",
    "Not run: the call before",
  ])
    expect(sent(6)).toContain(told);
});

test.each([
  [["--max-tokens", "1"], clickAdd, "limit", "--max-tokens"],
  [["--max-time", "1"], () => "hang", "limit", "--max-time"],
  [[], () => ({ text: "I would rather talk." }), "failed", "No usable call"],
  [[], () => calls("done", { answer: "Sold out.", success: false }), "failed", "gave up"],
])("the run ends with a named reason (%j)", async (flags, script, status, reason) => {
  const { json, args } = await withGroq(script as Script);
  expect(await json([...args, ...flags])).toMatchObject({
    code: 1,
    json: { status, reason: expect.stringContaining(reason) },
  });
});

test("a secret is typed by its placeholder, and reaches neither the model nor any file", async () => {
  const type = ({ body }) => calls("type", { ref: refOf(body, 'textbox "Code"'), text: "{{VOUCHER}}" });
  const { json, args, groq, dir, sent } = await withGroq((request, count) => (count === 0 ? type(request) : DONE), {
    VOUCHER: "plum-4471",
  });
  const { json: result } = await json(args.with(1, "Type plum-4471 as the code.").concat("--secret", "VOUCHER"));
  expect(result.status).toBe("done");
  expect(sent(2)).toMatch(/^CHANGED/m);
  const files = readdirSync(dir, { recursive: true, encoding: "utf8" }).map((name) => join(dir, name));
  const stored = files.map((path) => path + (statSync(path).isFile() ? readFileSync(path, "latin1") : ""));
  expect(JSON.stringify([groq.requests, stored])).not.toContain("plum-4471");
});

test("--system, --pruner and --vision change what the model is sent", async () => {
  const gemini = await startProvider("gemini", [DONE]);
  const { cwd, run } = workspace({ env: gemini.env });
  writeFileSync(join(cwd, "system.txt"), Buffer.from("\uFEFFBe brief.\r\n", "utf16le"));
  writeFileSync(join(cwd, "mine.mjs"), "export default ({ viewport }) => 'width ' + viewport.width;");
  await run([
    "run",
    "Look.",
    "--url",
    await servePage(PAGE),
    "--system",
    "system.txt",
    "--pruner",
    "./mine.mjs",
    "--vision",
  ]);
  const { systemInstruction, contents } = gemini.requests[0].body;
  expect(systemInstruction.parts[0].text).toBe("Be brief.\n");
  expect(contents[0].parts).toMatchObject([
    { text: expect.stringMatching(/<page>\nwidth \d+\n<\/page>/) },
    { inlineData: { mimeType: "image/jpeg" } },
  ]);
});

describe("an interrupted run keeps its turns and leaves no browser", () => {
  const childrenOf = (pid?: number) =>
    processes()
      .filter(([, parent]) => parent === pid)
      .map(([child]) => child);
  const processes = () =>
    execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" })
      .split("\n")
      .filter((line) => !line.includes("Z"))
      .map((line) => line.trim().split(/\s+/).map(Number));

  test.each([
    ["SIGINT", "cancelled"],
    ["SIGKILL", "interrupted"],
  ] as const)("after %s", async (signal, status) => {
    const { start, json, args, groq } = await withGroq((request, count) => (count < 2 ? clickAdd(request) : "hang"));
    const { child, finished } = start(args);
    await vi.waitUntil(() => groq.requests.length === 3, 100_000);
    const browsers = childrenOf(child.pid);
    expect(browsers).not.toEqual([]);
    child.kill(signal);
    await finished;
    await vi.waitUntil(() => !processes().some(([pid]) => browsers.includes(pid)), 100_000);
    expect((await json(["ls"])).json.runs).toMatchObject([{ status, toolCalls: 2 }]);
  });

  test("after the browser dies", async () => {
    const { start, args } = await withGroq((request, count) => {
      if (count === 2) for (const pid of childrenOf(child.pid)) process.kill(pid, "SIGKILL");
      return clickAdd(request);
    });
    const { child, finished } = start([...args, "--json"]);
    const { code, stdout } = await finished;
    expect([code, JSON.parse(stdout)]).toMatchObject([
      1,
      { status: "failed", turns: 3, reason: expect.stringMatching(/browser/i) },
    ]);
  });
});

describe("bad set-up exits 2, with the cause and the cure", () => {
  const short = (pattern: RegExp) => ({ code: 2, stderr: expect.stringMatching(pattern) });

  test.each([
    [[], /GEMINI_API_KEY[\s\S]*offline/],
    [["--model", "gpt"], /Unknown model "gpt"/],
    [["--model", "offline", "--secret", "NOT_SET"], /NOT_SET is not set/],
    [["--model", "offline", "--system", "missing.txt"], /missing\.txt/],
    [["--model", "offline", "--max-turns", "0"], /whole number/],
  ])("%j", async (flags, pattern) => {
    expect(await workspace().run(["run", "Look.", "--url", await servePage(PAGE), ...flags])).toMatchObject(
      short(pattern),
    );
  });

  test("an unreachable page, of which no run is kept", async () => {
    const { run, json } = workspace();
    const closed = await startProvider("openai");
    closed.close();
    expect(await run(["run", "Look.", "--url", closed.url, "--model", "offline"])).toMatchObject(short(/127\.0\.0\.1/));
    expect((await json(["ls"])).json.runs).toEqual([]);
  });

  test("a trace folder that cannot be written", async () => {
    const { cwd, run, args } = await withGroq([DONE]);
    writeFileSync(join(cwd, "traces"), "");
    expect(await run(args)).toMatchObject(short(/TURNSCOPE_DIR/));
  });

  test("a retired model", async () => {
    const { run, args } = await withGroq([
      { status: 400, body: { error: { code: "model_decommissioned", message: "Gone." } } },
    ]);
    expect(await run([...args, "--model", "groq:old-model"])).toMatchObject(short(/retired[\s\S]*--model groq:/));
  });
});

test("a run can be stopped while its first page is still on its way", async () => {
  const stop = new AbortController();
  const site = await serveSite({ "/": () => stop.abort() });
  const { dir, json } = workspace();
  const result = await runAgent({ task: "Look.", url: site.url, model: "offline", dir, abort: stop.signal });
  site.close();
  expect(result).toMatchObject({ status: "cancelled", turns: 0 });
  expect((await json(["ls"])).json.runs).toMatchObject([{ status: "cancelled" }]);
});

test("the terminal shows a wait and the attempt after it, and then a line for each call of the reply", async () => {
  const busy = { status: 429, headers: { "retry-after": "1" }, body: { error: { message: "Slow down" } } };
  const twice = (request) => ({ calls: [...clickAdd(request).calls, ...clickAdd(request).calls] });
  const { run, args } = await withGroq((request, count) => [busy, twice(request)][count] ?? DONE);
  const { stdout, stderr } = await run(args);
  expect(stderr).toMatch(/Slow down.*\n +Waiting \d s for groq.*\n +Asking groq\S+ again, attempt 2/);
  expect(stdout).toMatch(/ 1 {2}click button "Add" +CHANGED.*0 → 1\n {5}click button "Add" +CHANGED.*1 → 2\n/);
});
