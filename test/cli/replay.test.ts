import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { blindClicks, clicks, needs, progress, REPEAT, setUp } from "../replay/loops.ts";
import { workspace } from "../support/cli.ts";
import type { Script } from "../support/providers.ts";
import { writeRun } from "../support/traces.ts";

async function replaying(turns = clicks(), gemini?: Script, groq?: Script) {
  const space = workspace();
  const { env, ...servers } = await setUp(turns, gemini, groq, space.dir);
  const command = (flags: string[]) => ["replay", "last", "--model", "gemini,groq", ...flags];
  return {
    ...servers,
    space,
    text: (flags: string[] = []) => space.run(command(flags), { env }),
    json: (flags: string[] = [], more = {}) => space.json(command(flags), { env: { ...env, ...more } }),
    start: (flags: string[] = []) => space.start(command(flags), { env }),
  };
}

test("it says what it sends, then prints the counts, their intervals and the verdict", async () => {
  const { text } = await replaying(blindClicks(), needs("aria-expanded"), needs("aria-expanded"));
  const { code, stdout, stderr } = await text(["--repair", "--yes"]);
  expect([code, stderr]).toEqual([0, expect.stringMatching(/Sending 30 calls and about .* tokens/)]);
  expect(stdout).toMatch(/as recorded +5\/5 +57–100%/);
  expect(stdout).toMatch(/repaired +0\/5 +0–43% +done Express ×5/);
  expect(stdout).toContain("Repeats 5/5 as recorded, 0/5 repaired, 5/5 placebo");
  expect(stdout).toContain("Verdict: context");
});

test("--repair mends a fault in a run that has no loop", async () => {
  const doubled = progress().map((turn) => ({
    ...turn,
    input: { ...turn.input, messages: turn.input.messages.toSpliced(1, 0, turn.input.messages[1]) },
  }));
  const { json, groq } = await replaying(doubled);
  const { json: result } = await json(["--repair", "--samples", "1"]);
  expect(result).toMatchObject({ verdict: null, fault: "duplicate-message", repair: expect.stringContaining("twice") });
  const asked = groq.requests.map(({ body }) => body.messages.filter(({ role }) => role === "user").length);
  expect(asked.toSorted()).toEqual([1, 2, 2]);
});

test("decisions are set side by side when there is no loop", async () => {
  const { stdout } = await (await replaying(progress())).text(["--turns", "1-2"]);
  expect(stdout).toMatch(/^2 +click #item2 +click #ship +click #ship$/m);
  expect(stdout).toContain("first leaves the recording at turn 1");
  expect(stdout).not.toContain("Verdict");
});

test("without a terminal, a large replay sends nothing until told to", async () => {
  const { json, gemini, store } = await replaying();
  const refused = await json(["--samples", "20"]);
  expect(refused).toMatchObject({ code: 2, json: { calls: 40 }, stderr: expect.stringMatching(/40 calls.*\n.*--yes/) });
  expect([gemini.requests.length, store.list().length]).toEqual([0, 1]);
});

test("--dry-run prints the translated requests, and needs no key", async () => {
  const { json, gemini, groq } = await replaying();
  const { json: shown } = await json(["--dry-run"], { GEMINI_API_KEY: "", GROQ_API_KEY: "" });
  expect(gemini.requests).toEqual([]);
  await json();
  expect(gemini.requests[0]?.body).toMatchObject(shown.requests[0].body);
  expect(groq.requests[0]?.body).toEqual(shown.requests[1].body);
});

test("--system and --edit each send a second variant beside the recorded one", async () => {
  const { json, space } = await replaying(clicks(), needs("Never repeat"), [REPEAT]);
  const editor = join(space.cwd, "editor.cjs");
  writeFileSync(join(space.cwd, "system.txt"), "\ufeffBe bold.\r\n");
  writeFileSync(
    editor,
    'const fs = require("fs"), f = process.argv[2]; fs.writeFileSync(f, fs.readFileSync(f, "utf8").replace("Choose", "Never repeat. Choose"));',
  );

  const { json: swapped } = await json(["--system", "system.txt", "--dry-run"]);
  expect(swapped.requests.at(-1)).toMatchObject({
    variant: "edited",
    body: { messages: expect.arrayContaining([{ role: "system", content: "Be bold." }]) },
  });
  const { json: edited } = await json(["--edit", "--yes"], { EDITOR: `"${process.execPath}" "${editor}"` });
  expect(edited.models[0].conclusion).toBe("Repeats 5/5 as recorded, 0/5 edited: the edit stops it.");
  expect(await json(["--edit"], { EDITOR: "true" })).toMatchObject({
    code: 2,
    json: { error: expect.stringContaining("not changed") },
  });
});

test.each(["SIGINT", "SIGKILL"] as const)(
  "after %s, the same command makes only the calls that are left",
  async (signal) => {
    let isStalled = true;
    const { start, json, gemini, groq, store } = await replaying(clicks(), [REPEAT], (_, count) =>
      count > 1 && isStalled ? "hang" : REPEAT,
    );
    const { child, finished } = start();
    await vi.waitUntil(() => store.list().some(({ turns }) => turns === 7) && groq.requests.length === 5, 60_000);
    child.kill(signal);
    await finished;
    isStalled = false;
    expect((await json()).json).toMatchObject({ verdict: "context", models: [{ samples: 5 }, { samples: 5 }] });
    expect([gemini.requests.length, groq.requests.length, store.list().length]).toEqual([5, 8, 2]);
  },
);

test("a bad key exits 2 with its cure, and a server that is down while another answers is a verdict", async () => {
  const { json, groq } = await replaying();
  const refused = await json([], { GROQ_API_KEY: "wrong-key-0123" });
  expect(refused).toMatchObject({
    code: 2,
    json: { verdict: "inconclusive", cure: expect.stringContaining("GROQ_API_KEY") },
  });
  groq.close();
  expect(await json(["--samples", "3"])).toMatchObject({ code: 0, json: { verdict: "inconclusive" } });
});

test("--recorded names the model of a trace that does not", async () => {
  const { json } = await replaying(clicks().map(({ model: _, ...turn }) => turn));
  expect((await json()).json.advice).toContain("--recorded");
  expect((await json(["--recorded", "groq"])).json).toMatchObject({
    verdict: "context",
    models: [{}, { recorded: true }],
  });
});

test("a run whose inputs were not kept is refused with the reason", async () => {
  const space = workspace();
  writeRun(space.dir, clicks(), { notReplayable: "The log holds only previews." });
  expect(await space.run(["replay", "last", "--model", "offline"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("only previews"),
  });
});
