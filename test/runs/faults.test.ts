import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { build } from "esbuild";
import fc from "fast-check";
import pLimit from "p-limit";
import { beforeAll, describe, expect, test } from "vitest";
import { openStore } from "../../src/runs/store.ts";
import { BIN, workspace } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { growingTurns, say, turnWith, writeRun } from "../support/traces.ts";

const WRITER = join(tempFolder(), "writer.mjs");

beforeAll(async () => {
  symlinkSync(join(import.meta.dirname, "../../node_modules"), join(dirname(WRITER), "node_modules"));
  const entryPoints = [join(import.meta.dirname, "../support/endless-writer.ts")];
  await build({
    entryPoints,
    outfile: WRITER,
    bundle: true,
    platform: "node",
    format: "esm",
    external: ["better-sqlite3"],
  });
});

function startWriter(dir: string, ...args: string[]) {
  const child = spawn(process.execPath, [WRITER, dir, ...args], { stdio: ["ignore", "pipe", "inherit"] });
  let printed = "";
  child.stdout.on("data", (text) => {
    printed += text;
  });
  return { child, lines: () => printed.split("\n").slice(0, -1), closed: once(child, "close") };
}

async function expectTurns(dir: string, id: string, acknowledged: number) {
  const store = openStore(dir);
  const run = await store.open(id);
  expect(run.turnCount).toBeGreaterThanOrEqual(acknowledged);
  const last = run.turn(acknowledged);
  expect(last.reply?.text).toBe(`Read letter ${acknowledged}.`);
  expect(last.input.messages.map(({ text }) => Number.parseInt(text.slice(7), 10))).toEqual(
    Array.from({ length: acknowledged }, (_, at) => at + 1),
  );
  expect(String(run.blob(last.world?.blob ?? ""))).toBe(`Inbox ${acknowledged}`);
  store.close();
  return run;
}

test("kill -9 at 100 random points loses no acknowledged turn", { timeout: 600_000 }, async () => {
  const dir = tempFolder();
  const points = fc.sample(fc.record({ turns: fc.integer({ min: 1, max: 8 }), microseconds: fc.nat(3000) }), 100);
  await pLimit(2).map(points, async ({ turns, microseconds }) => {
    const { child, lines, closed } = startWriter(dir);
    while (lines().length <= turns) await once(child.stdout, "data");
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, microseconds / 1000);
    child.kill("SIGKILL");
    await closed;
    const [id = "", ...acknowledged] = lines();
    expect((await expectTurns(dir, id, acknowledged.length)).status).toBe("interrupted");
  });
});

test("eight writers and a reader share one folder", async () => {
  const dir = tempFolder();
  const writers = Array.from({ length: 8 }, () => startWriter(dir, "30"));
  const reader = openStore(dir);
  const warnings: string[] = [];
  while (writers.some(({ child }) => child.exitCode === null)) {
    reader.list((warning) => warnings.push(warning));
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  expect(await Promise.all(writers.map(({ closed }) => closed))).toEqual(Array(8).fill([0, null]));
  expect(warnings).toEqual([]);
  expect(reader.list().map(({ turns }) => turns)).toEqual(Array(8).fill(30));
  for (const { lines } of writers) await expectTurns(dir, lines()[0] ?? "", 30);
});

test("a full disk stops the writer with the cause, and leaves only whole turns", async () => {
  const dir = tempFolder();
  // A limit on file size fails a write part of the way through, just as a full disk does.
  const { stdout, stderr } = spawnSync(
    "sh",
    ["-c", 'ulimit -f 400 && exec "$@"', "sh", process.execPath, WRITER, dir],
    { encoding: "utf8" },
  );
  expect(stderr).toMatch(/Cannot write the trace: the disk that holds .* is full/);
  const [id = "", ...acknowledged] = stdout.trim().split("\n");
  expect((await expectTurns(dir, id, acknowledged.length)).warnings).toEqual([]);
});

describe("the index", () => {
  async function indexedRun() {
    const turnscope = workspace();
    const { id, path } = writeRun(turnscope.dir, growingTurns(5));
    const replyOf = async (turn: number) =>
      (await turnscope.json(["show", id, String(turn)])).json.input.messages.at(-1).text;
    await turnscope.run(["ls"]);
    return { ...turnscope, path, index: join(turnscope.dir, "index.sqlite"), replyOf };
  }

  test.each([
    ["deleted", (index: string) => rmSync(index)],
    ["not a database", (index: string) => writeFileSync(index, "not a database, but long enough to look at")],
    ["corrupt inside", (index: string) => writeFileSync(index, readFileSync(index).fill(0xff, 4096))],
    [
      "of another version",
      (index: string) => new Sqlite(index).exec("DROP TABLE turns; PRAGMA user_version = 99").close(),
    ],
  ])("is rebuilt when %s", async (_, damage) => {
    const { index, replyOf } = await indexedRun();
    damage(index);
    expect(await replyOf(5)).toContain("Letter 3");
    expect(new Sqlite(index).prepare("SELECT count(*) FROM turns").pluck().get()).toBe(5);
  });

  test("is corrected when the trace was edited", async () => {
    const { path, replyOf } = await indexedRun();
    writeFileSync(path, readFileSync(path, "utf8").replace("Letter 1", "A longer letter 1"));
    expect([await replyOf(3), await replyOf(5)]).toEqual([
      expect.stringContaining("A longer"),
      expect.stringContaining("Letter 3"),
    ]);
  });

  test("is done without while it is locked, by readers and writers", async () => {
    const { dir, index, json } = await indexedRun();
    const holder = new Sqlite(index).exec("BEGIN EXCLUSIVE");
    const { id } = writeRun(dir, growingTurns(2));
    expect((await json(["ls"])).json.runs).toMatchObject([{ id, turns: 2 }, { turns: 5 }]);
    holder.close();
  });
});

test("a read-only folder can be viewed, and a foreign log opened beside it", () => {
  const { cwd, dir } = workspace();
  const { id } = writeRun(dir, growingTurns(3));
  writeFileSync(join(cwd, "log.jsonl"), '{"prompt":"Hello","response":"Hi"}\n');
  execFileSync("chmod", ["-R", "a-w", dir]);
  // Root may write anywhere until it gives up that right.
  const asUser = process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] : ["env"];
  const run = (...args: string[]) =>
    spawnSync(asUser[0] ?? "", [...asUser.slice(1), process.execPath, BIN, ...args], { cwd, encoding: "utf8" });
  try {
    expect(run("show", id, "3").stdout).toContain("Letter 1");
    expect(run("show", "log.jsonl", "1").stdout).toContain("Hello");
    expect(run("import", "log.jsonl")).toMatchObject({ status: 2, stderr: expect.stringContaining("TURNSCOPE_DIR") });
  } finally {
    execFileSync("chmod", ["-R", "u+w", dir]);
  }
});

test("a missing blob costs only its picture", async () => {
  const dir = tempFolder();
  const world = { kind: "html", content: "<p>Hi</p>", screenshot: Buffer.from("\xff\xd8", "latin1") } as const;
  const { id, path } = writeRun(dir, Array(3).fill(turnWith([say("user", "Go.")], { world })));
  rmSync(join(dirname(path), "blobs"), { recursive: true });
  const run = await openStore(dir).open(id);
  expect(run.blob(run.turn(1).world?.screenshot ?? "")).toBeUndefined();
  expect(run.identical()).toEqual([{ level: "exact", turns: [1, 2, 3] }]);
});

test("a damaged line costs only its own turn, and is reported by number", async () => {
  const dir = tempFolder();
  const { id, path } = writeRun(dir, growingTurns(4));
  const lines = readFileSync(path, "utf8").split("\n");
  writeFileSync(path, `${lines.with(2, "{broken").join("\n")}{"type":"tu`);
  const run = await openStore(dir).open(id);
  expect(run.warnings.slice(0, 1)).toEqual(["Skipped line 3: it is not valid JSON."]);
  expect(run.turn(2).error?.kind).toBe("unreadable");
  expect(run.turn(4).input.messages.map(({ text }) => text.slice(0, 8))).toEqual([
    "You sort",
    "Sort the",
    "[This me",
    "[This me",
    "Opening ",
    "Letter 1",
    "Opening ",
    "Letter 2",
  ]);
});

test("a trace from a newer format is refused by name, and hides no other run", async () => {
  const { dir, run } = workspace();
  const [newer, current] = [writeRun(dir, growingTurns(1)), writeRun(dir, growingTurns(1))];
  writeFileSync(newer.path, readFileSync(newer.path, "utf8").replace(/"version":\d+/, '"version":99'));
  expect(await run(["show", newer.id, "1"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("format version 99"),
  });
  expect(await run(["ls"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(current.id),
    stderr: expect.stringContaining(newer.id),
  });
});

test("a mutated trace opens, or gives a clear error", async () => {
  const dir = tempFolder();
  const { path } = writeRun(dir, growingTurns(4));
  const original = readFileSync(path, "utf8");
  const mutation = fc.record({
    at: fc.nat(statSync(path).size),
    cut: fc.nat(4),
    put: fc.constantFrom("", "9", "99999999", "-", '"', "\n", "null", "["),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(mutation, { maxLength: 3 }), async (mutations) => {
      const file = join(tempFolder(), "mutated.jsonl");
      writeFileSync(
        file,
        mutations.reduce((text, { at, cut, put }) => text.slice(0, at) + put + text.slice(at + cut), original),
      );
      const store = openStore(dir);
      try {
        const run = await store.open(file);
        expect(run.summary().turns).toBe(run.turnCount);
        for (const turn of [1, 2, 3, 4]) run.turn(turn);
      } catch (error) {
        expect(error).toMatchObject({ name: "UserError" });
      } finally {
        store.close();
      }
    }),
  );
});
