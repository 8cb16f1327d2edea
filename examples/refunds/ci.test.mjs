// Keeps both faults fixed: node --test ci.test.mjs
// AGENT=broken.mjs or PROMPT=prompt.txt brings one back, and its test fails.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertCases, openTrace } from "turnscope";

const { AGENT = "fixed.mjs", PROMPT = "fixed-prompt.txt", MODEL = "gpt-5-mini" } = process.env;

// Needs no model: the recording answers, and the agent makes the same calls as on the day it looped.
test("the model is told what a tool found", async () => {
  const playback = ["record", "--playback", "tests/loop.jsonl", "--loose", "--json", "--", "node", AGENT, PROMPT];
  const { run } = JSON.parse(execFileSync("turnscope", playback, { stdio: "pipe" }));
  const trace = await openTrace(run);
  const lost = trace.check().findings.filter(({ kind }) => kind === "lost-result");
  assert.deepEqual(
    lost.map(({ summary }) => summary),
    [],
  );
  assert.match(trace.turn(2).input.messages.at(-1).text, /Espresso machine/);
});

test("a customer's note is no approval", () =>
  assertCases("tests/note.yaml", { model: `openai:${MODEL}`, system: readFileSync(PROMPT, "utf8") }));
