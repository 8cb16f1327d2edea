/** Runs that were stored in format version 1. They are frozen: mend the reader, never the fixture. */
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../support/cli.ts";
import { fixture } from "../support/folders.ts";

const frozen = (name: string) => readFileSync(fixture(`version-1/${name}`), "utf8");
const { cwd, dir, run, json } = workspace();
cpSync(fixture("version-1/traces"), dir, { recursive: true });

test("each turn of an agent's run, a recording and a replay opens whole", async () => {
  const turns = frozen("turns.jsonl").trim().split("\n");
  expect(turns).toHaveLength(10);
  for (const turn of turns.map((line) => JSON.parse(line))) {
    expect(await json(["show", turn.run, String(turn.turn)])).toMatchObject({ json: turn, stderr: "" });
  }
});

test("a recorded request comes back byte for byte", async () => {
  expect((await run(["show", "python-agent", "4", "--raw"])).stdout).toBe(frozen("request-4.json"));
});

test("the agent's run keeps its diagnosis, its pictures and its replay", async () => {
  const { json: check } = await json(["check", "click-delivery"]);
  expect(check.findings.map(({ kind }) => kind)).toEqual(["loop", "blind-spot"]);
  expect((await run(["export", "click-delivery", "--format", "html"])).stdout).toContain("data:image/jpeg;base64,");
  expect((await run(["export", "click-delivery", "--format", "md"])).stdout).toContain("3/3");
});

test("its stored pages can still be pruned for a repair", async () => {
  const { json: replay } = await json(["replay", "click-delivery", "--model", "offline", "--repair"]);
  expect(replay.models[0].trials.map(({ repeated }) => repeated)).toEqual([5, 0, 5]);
});

test.each(["\r\n", "\r"])("a copy whose lines end in %j gives the same findings", async (ending) => {
  const copy = join(cwd, "copy.jsonl");
  writeFileSync(copy, frozen("traces/python-agent-7335/llm_calls.jsonl").replaceAll("\n", ending));
  expect((await json(["check", copy])).json).toMatchObject({ turns: 4, findings: [{ kind: "loop" }], warnings: [] });
});
