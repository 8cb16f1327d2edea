import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { searchAll } from "../../src/runs/queries.ts";
import { openStore } from "../../src/runs/store.ts";
import { BIN, workspace } from "../support/cli.ts";
import { fixture } from "../support/folders.ts";
import { growingTurns, writeRun } from "../support/traces.ts";

test("an import that is killed leaves no run, and the next one clears its remains away", async () => {
  const { cwd, dir, json } = workspace();
  const child = spawn(process.execPath, [BIN, "import", "-"], { cwd });
  const calls = Array.from({ length: 800 }, (_, at) => ({ prompt: `${at} `.repeat(1000), response: `Seen ${at}.` }));
  child.stdin.on("error", () => {}).write(calls.map((call) => `${JSON.stringify(call)}\n`).join(""));
  const sizes = () => readdirSync(dir, { recursive: true }).map((name) => statSync(join(dir, String(name))).size);
  await vi.waitFor(() => expect(Math.max(...sizes())).toBeGreaterThan(1e6), { timeout: 60_000 });
  child.kill("SIGKILL");
  await once(child, "close");
  const [remains] = readdirSync(dir).filter((name) => name.startsWith("stdin"));

  expect((await json(["ls"])).json.runs).toEqual([]);
  expect((await json(["import", fixture("loops/decades.jsonl")])).code).toBe(0);
  expect(existsSync(join(dir, remains))).toBe(false);
});

test.each([
  ["show last 40 --json > out", "EFBIG"],
  ["export last --format chat > out", "EFBIG"],
  ...(existsSync("/dev/full") ? [["check last --json > /dev/full", "ENOSPC"]] : []),
])("output that does not fit is exit 2 with the cause: %s", (command, code) => {
  const { cwd, dir } = workspace();
  writeRun(dir, growingTurns(40, 30_000));
  const { status, stderr } = spawnSync("sh", ["-c", `ulimit -f 1000; "$0" "$1" ${command}`, process.execPath, BIN], {
    cwd,
  });
  expect([status, String(stderr)]).toEqual([2, expect.stringMatching(`^Cannot write the output: ${code}.*\n.*\n$`)]);
});

test("a search passes over a run that is removed meanwhile", async () => {
  const { dir } = workspace();
  const [kept, removed] = [writeRun(dir, growingTurns(2)), writeRun(dir, growingTurns(2))];
  const store = openStore(dir);
  const listed = store.list();
  rmSync(join(dir, removed.id), { recursive: true });
  expect(await searchAll({ ...store, list: () => listed }, "the inbox")).toMatchObject({
    runs: 1,
    matches: [{ run: kept.id }],
  });
});
