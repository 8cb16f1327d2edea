import { readdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { gzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { describe, expect, it } from "vitest";
import { holdsSeveralRuns } from "../../../src/runs/scan/files.ts";
import { scan } from "../../../src/runs/scan/scan.ts";
import { openStore } from "../../../src/runs/store.ts";
import { chat, type Move } from "../../analysis/scripts.ts";
import { fixture, tempFolder } from "../../support/folders.ts";
import { writeRun } from "../../support/traces.ts";
import { chatLog, denied, fine, folderOf, many, repeated, scanned, session, stringified } from "./logs.ts";

const namesOf = (files: { path: string }[]) => files.map(({ path }) => basename(path));

it("makes three groups of 200 runs with three planted causes", async () => {
  const paths = (at: number) => [
    `/home/u${at}/a.txt`,
    `C:\\Users\\Jo\\f${at}.log`,
    "Makefile",
    `${"deep/".repeat(50)}${at}.ts`,
  ];
  const causes = [
    (at: number) => {
      const path = paths(at)[Math.floor(at / 4) % 4];
      return repeated(["write_file", { path }, `Error: cannot write '${path}'\nPermission denied (uid ${at})`]);
    },
    (at: number) => {
      const request = `req_${(at * 7919).toString(16)}0f`;
      return repeated(["write_file", { path: `${at}.txt` }, `Error: quota exceeded by ${at}.5 MB (${request})`]);
    },
    stringified,
    fine,
  ];
  const folder = folderOf(
    many(200, (at) => ({
      [`batch-${at % 7}/${at}.json`]: chatLog([...fine(at), ...causes[at % 4](at)], { task: `Job ${at}` }),
    })),
  );
  const { groups, runs, skipped } = await scanned(folder);

  expect([runs.length, skipped]).toEqual([200, []]);
  const planted = (ids: string[]) => [...new Set(ids.map((id) => Number.parseInt(basename(id), 10) % 4))];
  expect(groups.map(({ kind, runs }) => [planted(runs), kind, runs.length]).sort()).toEqual([
    [[0], "loop", 50],
    [[1], "loop", 50],
    [[2], "lost-result", 50],
  ]);
});

it("finds in each file what opening it finds", async () => {
  const { runs } = await scanned(fixture("loops/*.jsonl"));
  const store = openStore(tempFolder());
  const brief = (findings: { signature: string; firstTurn: number }[]) =>
    findings.map(({ signature, firstTurn }) => [signature, firstTurn]);
  expect(runs.length).toBeGreaterThan(30);
  for (const { path, run, findings } of runs)
    expect(brief(findings), path).toEqual(brief((await store.open(path, { run })).findings()));
});

it("counts a loop with the finding that caused it, and its waste once", async () => {
  const lost: Move = ["get_order", { id: 1 }, "[object Object]"];
  const { groups, runs } = await scanned(folderOf({ "a.json": chatLog(repeated(lost)), "b.json": chatLog([lost]) }));
  const loop = runs[0].findings.find(({ kind }) => kind === "loop");
  expect(groups).toMatchObject([
    {
      title: expect.stringMatching(/^lost-result.*a loop in 1/),
      runs: { length: 2 },
      tokensWasted: loop?.tokensWasted,
    },
  ]);
});

describe("what is read", () => {
  it("mixes formats, and lists what it cannot read with the reason", async () => {
    const folder = folderOf({
      "chat.json": chatLog(denied()),
      "packed.json.gz": gzipSync(JSON.stringify(chatLog(fine()))),
      "saved.txt": chatLog(fine()),
      "deep/session.jsonl": session("s", [[5, 5, 0, 0]]),
      "deep/test_output.txt": "3 passed",
      "empty.json": "",
      "notes.md": "Some notes",
      "shot.png": "PNG",
      "node_modules/x/package.json": {},
    });
    const { runs, skipped } = await scanned([folder, join(folder, "absent")]);
    expect(namesOf(runs)).toEqual(["chat.json", "session.jsonl", "packed.json.gz", "saved.txt"]);
    expect(namesOf(skipped)).toEqual(["absent", "empty.json", "notes.md"]);
    expect(skipped[0].reason).toContain("no such file");
  });

  it("takes globs, and a file once however many ways lead to it", async () => {
    const folder = folderOf({ "a/1.json": chatLog(fine()), "b/2.json": chatLog(fine()) });
    symlinkSync(folder, join(folder, "a/round"), "junction");
    expect(namesOf((await scanned(join(folder, "*/2.json"))).runs)).toEqual(["2.json"]);
    expect((await scanned([folder, join(folder, "b")])).runs).toHaveLength(2);
  });

  it("takes the trace folder when given no path, without its replays, and reads text that turns share", async () => {
    const dir = tempFolder();
    const page = "A line of a long page.\n".repeat(40);
    const moves = [1, 2, 3].map((at): Move => ["read_file", { path: `${at}.txt` }, `${page}The end of ${at}.`]);
    const turns = chat(moves).map(({ usage, ...turn }) => turn);
    const { id } = writeRun(dir, turns);
    writeRun(dir, turns, { source: "replay" });
    const [run, ...others] = (await scan([], { dir })).runs;
    const sizes = (await openStore(dir).open(id)).map().map(({ contextTokens }) => contextTokens);
    expect([run.id, others]).toEqual([id, []]);
    expect(run.tokens.input).toBe(sizes.reduce((sum, size) => sum + size));
  });

  it("tells apart the runs of one file, and gives a command for the one that it means", async () => {
    const lines = [chatLog(fine(), { task: "One" }), chatLog(denied(), { task: "Two" })].map((log) =>
      JSON.stringify(log),
    );
    const { groups } = await scanned(folderOf({ "my runs.jsonl": lines.join("\n") }));
    expect(groups[0].example.command).toMatch(/^turnscope check '.*my runs\.jsonl' --run 2$/);
  });

  it("says when there is no run at all", async () => {
    await expect(scanned(folderOf({ "a.json": "{" }))).rejects.toThrow(/Found no run in .*a\.json/);
  });

  it("narrows to recent runs by the time in the log", async () => {
    const folder = folderOf({
      "old.jsonl": session("old", [[5, 5, 0, 0]], "2025-01-01"),
      "new.jsonl": session("new", [[5, 5, 0, 0]], "2025-06-01"),
    });
    expect(namesOf((await scanned(folder, { since: "2025-03-01" })).runs)).toEqual(["new.jsonl"]);
    expect(await scanned(folder, { since: "2h" })).toMatchObject({
      runs: [],
      warnings: ["No run is as recent as 2h."],
    });
    await expect(scanned(folder, { since: "01/02/2025" })).rejects.toThrow("01/02/2025");
  });

  it("knows a folder of runs from a folder of one run's calls", async () => {
    const call = (at: number) => ({ [`call-${at}.json`]: { prompt: `Question ${at}`, response: `Answer ${at}` } });
    expect(await holdsSeveralRuns(folderOf(many(3, call)))).toBe(false);
    expect(await holdsSeveralRuns(folderOf(many(3, (at) => ({ [`${at}.json`]: chatLog(fine(at)) }))))).toBe(true);
  });
});

describe("with mayRead", () => {
  const root = folderOf({
    "inside/own/log.json": chatLog(fine()),
    "inside/calls/1.json": { prompt: "One", response: "A" },
    "inside/calls/2.json": { prompt: "Two", response: "B" },
    "outside/private.json": chatLog(denied(), { task: "Private" }),
    "outside/call.json": { prompt: "Private", response: "Private" },
    "outside/result.json": { passed: false, reason: "Private" },
  });
  const [inside, outside] = [join(root, "inside"), join(root, "outside")];
  symlinkSync(outside, join(inside, "folder"), "junction");
  symlinkSync(join(outside, "private.json"), join(inside, "file.json"));
  symlinkSync(join(outside, "result.json"), join(inside, "own/result.json"));
  symlinkSync(join(outside, "call.json"), join(inside, "calls/._3.json"));
  const mayRead = (path: string) => (path + sep).includes(`${sep}inside${sep}`);

  it("follows no link out, to a log, a folder, an outcome or one call of a log", async () => {
    expect(JSON.stringify(await scanned(inside))).toContain("Private");
    const result = await scanned(inside, { mayRead });
    expect(JSON.stringify(result)).not.toContain("Private");
    expect(namesOf(result.skipped)).toEqual(["file.json", "folder"]);
    expect(result.totals.turns).toBe(4);
  });

  it("names nothing that a glob matches outside, and reads no table there", async () => {
    expect(JSON.stringify(await scanned([inside, join(outside, "*")], { mayRead }))).not.toContain("private.json");
    const outcomes = join(outside, "result.json");
    await expect(scanned(inside, { mayRead, outcomes })).rejects.toThrow("not in the folders");
  });
});

describe("totals", () => {
  it("count once the calls that a resumed session repeats", async () => {
    const first: Parameters<typeof session>[1] = [[10, 100, 0, 2000]];
    const folder = folderOf({
      "a.jsonl": session("s", first),
      "b.jsonl": session("s", [...first, [20, 200, 2000, 500]]),
    });
    const { totals } = await scanned(folder);
    expect(totals).toMatchObject({ turns: 2, copiedTurns: 1 });
    expect(totals.tokens).toEqual({ input: 30, output: 300, cacheRead: 2000, cacheWrite: 2500 });
    expect(totals.dollars).toBeCloseTo((30 * 3 + 300 * 15 + 2000 * 0.3 + 2500 * 3.75) / 1e6, 9);
  });

  it("come with a warning when the user's prices fit no model", async () => {
    const folder = folderOf({
      "a.jsonl": session("s", [[1, 1, 0, 0]]),
      "prices.json": { sonnet: { input: 1, output: 2 } },
    });
    const { warnings } = await scanned(folder, { prices: join(folder, "prices.json") });
    expect(warnings).toEqual([expect.stringMatching(/not used.*claude-sonnet-4-5/)]);
  });

  it("have no price, and not 0, for a model that is not known", async () => {
    const { totals, groups } = await scanned(folderOf({ "a.json": chatLog(denied()) }));
    expect([totals.dollars, groups[0].cost, totals.estimated]).toEqual([undefined, undefined, true]);
  });
});

describe("the index", () => {
  it("spares a second scan all but what changed, and is all that is written", async () => {
    const [folder, dir] = [folderOf({ "a.json": chatLog(fine()), "b.json": chatLog(fine()) }), tempFolder()];
    await scan([folder], { dir });
    folderOf({ "b.json": chatLog(denied()) }, folder);
    let read = 0;
    const { groups } = await scan([folder], { dir, onProgress: () => read++ });
    expect([read, groups.length]).toEqual([1, 1]);
    expect(readdirSync(dir)).toEqual(["index.sqlite"]);
  });

  it("holds the findings as a table, until their file is gone", async () => {
    const [folder, dir] = [folderOf({ "a.json": chatLog(fine()), "b.json": chatLog(denied()) }), tempFolder()];
    async function kinds() {
      await scan([folder], { dir });
      const db = new Sqlite(join(dir, "index.sqlite"), { readonly: true });
      const rows = db.prepare("SELECT kind, turns FROM findings JOIN scanned_runs USING (path, run)").all();
      db.close();
      return rows;
    }
    expect(await kinds()).toEqual([{ kind: "loop", turns: 5 }]);
    rmSync(join(folder, "b.json"));
    expect(await kinds()).toEqual([]);
  });
});
