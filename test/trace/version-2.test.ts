/** Runs that were stored in format version 2. They are frozen: mend the reader, never the fixture. */
import { cpSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openStore } from "../../src/runs/store.ts";
import { fixture, tempFolder } from "../support/folders.ts";

const dir = tempFolder();
cpSync(fixture("version-2/traces"), dir, { recursive: true });

test("each turn with copied text or copied ranges opens whole", async () => {
  const turns = readFileSync(fixture("version-2/turns.jsonl"), "utf8").trim().split("\n");
  expect(turns).toHaveLength(18);
  for (const { run, ...turn } of turns.map((line) => JSON.parse(line)))
    expect((await openStore(dir).open(run)).turn(turn.turn)).toMatchObject(turn);
});

test("the run in one prompt keeps its diagnosis", async () => {
  expect((await openStore(dir).open("one-prompt")).findings()[0]).toMatchObject({ kind: "loop", firstTurn: 3 });
});
