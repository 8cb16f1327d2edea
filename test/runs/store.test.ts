import { existsSync, readdirSync, readFileSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { followRun } from "../../src/runs/follow.ts";
import { openStore } from "../../src/runs/store.ts";
import { createRun } from "../../src/trace/writer.ts";
import { workspace } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { growingTurns, say, turnWith, writeRun } from "../support/traces.ts";

const logLine = (prompt: string, more = {}) => `${JSON.stringify({ prompt, response: "Noted.", ...more })}\n`;

function logFile(text: string) {
  const path = join(tempFolder(), "calls.jsonl");
  writeFileSync(path, text);
  return path;
}

test("a RUN is an id, a unique prefix, a path, or the last one that is no replay", async () => {
  const dir = tempFolder();
  const runs = [
    writeRun(dir, [], {}, "basket"),
    writeRun(dir, [], {}, "baggage"),
    writeRun(dir, [], { source: "replay" }),
  ];
  for (const [at, { path }] of runs.entries()) utimesSync(path, at + 1, at + 1);
  const [basket, baggage] = runs;
  const store = openStore(dir);
  for (const ref of [basket.id, "bas", basket.path, dirname(basket.path)])
    expect((await store.open(ref)).id).toBe(basket.id);
  expect((await store.open("last")).id).toBe(baggage.id);
  await expect(store.open("ba")).rejects.toThrow(/starts 2 runs/);
  await expect(store.open("nothing")).rejects.toThrow(/no run or file named "nothing"/);
});

test("a trace folder can be moved", async () => {
  const [from, to] = [join(tempFolder(), "a"), join(tempFolder(), "b")];
  const { id } = writeRun(from, growingTurns(3));
  renameSync(from, to);
  expect((await openStore(to).open(id)).turn(3).input.messages).toHaveLength(6);
});

test("a run that is being written is followed to its end", async () => {
  const dir = tempFolder();
  const writer = createRun("live", { source: "agent", fidelity: "exact" }, { dir });
  const run = await openStore(dir).open(writer.id);
  expect([run.status, run.turnCount, run.findings()]).toEqual(["running", 0, []]);

  const onChange = vi.fn();
  const stop = followRun(run, onChange);
  const reply = { text: "", toolCalls: [{ name: "click", args: { ref: "e1" } }] };
  for (let turn = 1; turn <= 4; turn++) writer.append(turnWith([say("user", "The same page.")], { reply }));
  writer.append({ type: "end", status: "limit" });
  await vi.waitUntil(() => onChange.mock.calls.length > 0, 30_000);
  stop();
  expect([run.status, run.turnCount, run.findings()[0]?.kind, run.row(4)?.turn]).toEqual(["limit", 4, "loop", 4]);
});

test("a foreign file is converted once, never modified, and read again when it grows", async () => {
  const dir = tempFolder();
  const path = logFile(logLine("One"));
  const store = openStore(dir);
  const run = await store.open(path);
  await store.open(path);
  expect(readdirSync(join(dir, ".cache"))).toHaveLength(1);
  expect([run.id, run.path, readFileSync(path, "utf8"), store.list()]).toEqual([
    "calls.jsonl",
    path,
    logLine("One"),
    [],
  ]);

  writeFileSync(path, logLine("Two"), { flag: "a" });
  await vi.waitUntil(() => run.refresh(), 30_000);
  expect(run.turn(2).input.messages).toEqual([say("user", "Two")]);
});

test("a file of several runs lists them until --run picks one", async () => {
  const { run, json } = workspace();
  const path = logFile(logLine("One", { run_id: "a" }) + logLine("Two", { run_id: "b" }));
  expect(await run(["show", path, "1"])).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("calls.jsonl#2"),
    stderr: expect.stringContaining("--run N"),
  });
  expect((await json(["show", path, "1"])).json.runs).toHaveLength(2);
  expect((await run(["show", path, "1", "--run", "2"])).stdout).toContain("Two");
  expect((await run(["show", path, "1", "--run", "3"])).stderr).toContain("There is no run 3");
});

test("show prints a whole turn as text, whatever it holds", async () => {
  const { dir, run } = workspace();
  const reply = { text: "", toolCalls: [{ name: "click", args: { ref: "e7" } }] };
  const http = { method: "POST", path: "/", request: '{ "exact":  "bytes" }' };
  writeRun(dir, [turnWith([say("user", "Hi \x1b]0;title\x07")], { reply, http })]);
  const { stdout } = await run(["show", "last", "1"]);
  expect(stdout).toContain("Hi \\x1b]0;title\\x07");
  expect(stdout).toContain('→ click {"ref":"e7"}');
  expect((await run(["show", "last", "1", "--raw"])).stdout).toBe(http.request);
  expect(await run(["show", "last", "2"])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/no turn 2.*\n.*from 1 to 1/),
  });
});

test("search finds a message once, in any script and case, in one run or all", async () => {
  const { dir, json } = workspace();
  const { id } = writeRun(dir, growingTurns(4));
  writeRun(dir, [turnWith([say("user", 'ÉTÉ "배송"')])]);
  expect((await json(["search", "letter 1:", id])).json.matches).toMatchObject([{ run: id, turn: 3, where: "user" }]);
  expect((await json(["search", 'été "배송"'])).json.matches).toMatchObject([{ turn: 1, excerpt: 'ÉTÉ "배송"' }]);
});

test("rm deletes stored runs, and nothing at all when one name is wrong", async () => {
  const { dir, run, json } = workspace();
  const { id, path } = writeRun(dir, growingTurns(1));
  const outside = logFile(logLine("One"));
  for (const wrong of ["nothing", outside, "..", "."]) expect((await run(["rm", id, wrong])).code).toBe(2);
  expect([existsSync(path), existsSync(outside)]).toEqual([true, true]);
  expect((await json(["rm", id])).json).toEqual({ removed: [id] });
  expect((await json(["ls"])).json.runs).toEqual([]);
});
