import { appendFileSync, copyFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openStore } from "../../src/runs/store.ts";
import { tempFolder } from "../support/folders.ts";
import { say, turnWith, writeRun } from "../support/traces.ts";

const call = (prompt: string, run_id = "a") => `${JSON.stringify({ run_id, prompt, response: "Noted." })}\n`;

function setUp(log: string) {
  const [dir, path] = [tempFolder(), join(tempFolder(), "calls.jsonl")];
  writeFileSync(path, log);
  const open = (run?: number, ref = path) => openStore(dir).open(ref, { run });
  const replay = (digest?: string) =>
    writeRun(dir, [{ type: "end", status: "done" }], {
      source: "replay",
      timestamp: new Date(Date.now() + 1000).toISOString(),
      parent: { run: path, digest },
    });
  return { dir, path, open, replay };
}

test("a replay of one run in a file is not shown with the others, even those that open alike", async () => {
  const { open, replay } = setUp(call("Hello") + call("Mine") + call("Hello", "b") + call("Theirs", "b"));
  replay((await open(1)).digest());
  expect((await open(1)).replays()).toHaveLength(1);
  expect((await open(2)).replays()).toEqual([]);
});

test("it follows its run through growth and a copy, and leaves a file that was overwritten", async () => {
  const { path, open, replay } = setUp(call("Hello"));
  replay((await open()).digest());
  appendFileSync(path, call("More"));
  copyFileSync(path, `${path}.copy`);
  expect((await open()).replays()).toHaveLength(1);
  expect((await open(undefined, `${path}.copy`)).replays()).toHaveLength(1);
  writeFileSync(path, call("Something else"));
  expect((await open()).replays()).toEqual([]);
});

test("one that names only a path is shown while that can mean nothing else", async () => {
  const alone = setUp(call("Hello"));
  alone.replay();
  expect((await alone.open()).replays()).toHaveLength(1);
  utimesSync(alone.path, new Date(), new Date(Date.now() + 60_000));
  expect((await alone.open()).replays()).toEqual([]);

  const several = setUp(call("Mine") + call("Theirs", "b"));
  several.replay();
  expect((await several.open(2)).replays()).toEqual([]);
});

test("a run is no replay for what its tools were given", async () => {
  const dir = tempFolder();
  const reply = { text: "", toolCalls: [{ name: "play", args: { source: "replay" } }] };
  const { id } = writeRun(dir, [turnWith([say("user", "Play it")], { reply })]);
  expect((await openStore(dir).open("last")).id).toBe(id);
});
