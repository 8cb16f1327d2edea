/** A real model behind llama.cpp's server. It is far too small for the job, and fails in the ways that we diagnose. */
import { spawn } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { turnsOf, upstream } from "../record/support.ts";
import { servePage } from "../support/site.ts";
import { installed, python, sandbox } from "./support.ts";

const WITH_TOOLS = ["--chat-template-file", join(import.meta.dirname, "with-tools.jinja")];
const MODEL = ["--model", "openai:smol"];

/** One thread and no randomness, so that the model says the same each time. */
async function serve(window: number, ...flags: string[]) {
  const spare = await upstream();
  spare.close();
  const address = ["--host", "127.0.0.1", "--port", new URL(spare.url).port, "--offline"];
  const settings = `--ctx-size ${window} --predict 64 --parallel 1 --threads 1 --temp 0 --jinja`.split(" ");
  const args = ["--model", installed("model.gguf"), ...address, ...settings, ...flags];
  const server = spawn(installed("tools/bin/llama-server"), args, { env: {}, stdio: "ignore" });
  onTestFinished(() => void server.kill());
  await vi.waitFor(async () => expect((await fetch(`${spare.url}/health`)).ok).toBe(true), { timeout: 120_000 });
  return sandbox({ OPENAI_BASE_URL: `${spare.url}/v1` });
}

async function run(box) {
  const page = await servePage("<title>Checkout</title><h1>Checkout</h1><button>Gift wrap</button>");
  return box.turnscope("run", "Choose gift wrap.", "--url", page, ...MODEL);
}

function record(box, { lines = 1, maxTokens = 48 } = {}) {
  return box.turnscope("record", "--", ...python("frameworks", "with_small_model.py"), `${lines}`, `${maxTokens}`);
}

test("run: a model whose template drops the tools makes no call, and the run ends saying so", async () => {
  const box = await serve(2048);

  expect(await run(box)).toMatchObject({
    code: 1,
    status: "failed",
    reason: expect.stringContaining("No usable call"),
  });

  const { findings, ending } = await box.turnscope("check", "last");
  expect(findings.map(({ kind }) => kind)).toContain("dropped-tools");
  expect(ending.sentences.join()).not.toContain("Answer:");
});

test("run: a first input that outgrows the window ends the run with the server's words", async () => {
  const box = await serve(512, ...WITH_TOOLS);

  expect(await run(box)).toMatchObject({ code: 1, status: "failed", reason: expect.stringContaining("context size") });
});

test("record and replay: a real loop is found with its cause, and comes back", async () => {
  const box = await serve(1024, ...WITH_TOOLS);

  const recorded = await record(box);

  expect(recorded).toMatchObject({ code: 0, turns: 5, findings: [{ kind: "loop", cause: { kind: "error" } }] });
  expect(await box.turnscope("replay", recorded.run, ...MODEL, "--samples", "3", "--yes")).toMatchObject({
    verdict: "inconclusive",
    models: [{ samples: 3, repeated: 3 }],
  });
});

test("record: a call that is cut short is kept as it came, and blamed for the server's 500", async () => {
  const box = await serve(1024, ...WITH_TOOLS);

  const { findings } = await record(box, { maxTokens: 20 });

  expect(findings).toMatchObject([{ kind: "cut-reply" }, { summary: expect.stringContaining("refused the request") }]);
  expect(await turnsOf(box.traces)).toMatchObject([
    { reply: { finish: "length", toolCalls: [{ name: "stock", args: expect.stringMatching(/^\{"item/) }] } },
    { error: { kind: "request", status: 500 } },
  ]);
});

test("record and replay: an input that overflows is named, and is no sample", async () => {
  const box = await serve(1024, ...WITH_TOOLS);

  const recorded = await record(box, { lines: 400 });

  expect(recorded.findings).toMatchObject([{ firstTurn: 2, advice: expect.stringContaining("context window") }]);
  const replayed = await box.turnscope("replay", recorded.run, ...MODEL, "--turns", "2", "--yes");
  expect(replayed.models).toMatchObject([{ samples: 0 }]);
});
