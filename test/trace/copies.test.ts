import { readFileSync, statSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openStore } from "../../src/runs/store.ts";
import { tempFolder } from "../support/folders.ts";
import { growingTurns, say, turnWith, writeRun } from "../support/traces.ts";

const line = (seed: number) => `Shelf ${seed} holds ${(seed * 37) % 101} jars of jam, größe ${seed % 7} 🍓.`;
const lines = (from: number, count: number) => Array.from({ length: count }, (_, at) => line(from + at));
const times = <T>(count: number, make: (at: number) => T) => Array.from({ length: count }, (_, at) => make(at));

async function stored(prompts: string[], source: "record" | "agent" = "record") {
  const dir = tempFolder();
  const drafts = prompts.map((prompt) => turnWith([say("user", prompt)]));
  const { id, path } = writeRun(dir, drafts, { source });
  return { dir, path, run: await openStore(dir).open(id), reopen: () => openStore(dir).open(id) };
}

const textOf = (run, turn: number) => run.turn(turn).input.messages[0].text;

const edits = fc.array(
  fc.array(fc.record({ at: fc.nat(300), remove: fc.nat(30), add: fc.nat(20), seed: fc.nat(400) }), { maxLength: 3 }),
  { minLength: 2, maxLength: 10 },
);

function edited(steps, separator = "\n") {
  const text = lines(0, 250);
  return steps.map((step) => {
    for (const { at, remove, add, seed } of step) text.splice(at, remove, ...lines(seed, add));
    return text.join(separator);
  });
}

test("a prompt that is edited anywhere reads back whole, in any order", async () => {
  await fc.assert(
    fc.asyncProperty(edits, fc.constantFrom("\n", "\r\n", "\\n", ", ", ""), async (steps, separator) => {
      const prompts = edited(steps, separator);
      const { run } = await stored(prompts);
      expect(times(prompts.length, (at) => textOf(run, prompts.length - at))).toEqual(prompts.toReversed());
    }),
    { numRuns: 30 },
  );
});

test("sharing changes no finding, level or count", async () => {
  await fc.assert(
    fc.asyncProperty(edits, async (steps) => {
      const prompts = edited(steps).flatMap((prompt, at) => [prompt, `${prompt}\nIt is 10:0${at}:00.`]);
      const [shared, whole] = [(await stored(prompts)).run, (await stored(prompts, "agent")).run];
      const report = (run) => [run.findings(), run.identical(), times(prompts.length, (at) => run.row(at + 1))];
      expect(report(shared)).toEqual(report(whole));
    }),
    { numRuns: 15 },
  );
});

test.each([
  ["grows", (turn: number) => lines(0, turn * 20).join("\n")],
  ["slides", (turn: number) => ["History:", ...lines(turn * 20, 400)].join("\n")],
  ["has a clock at the top", (turn: number) => [`Step ${turn}`, ...lines(0, turn * 20)].join("\n")],
  ["is one line of JSON", (turn: number) => JSON.stringify({ turn, history: lines(0, turn * 20) })],
])("a prompt that %s takes about the room of what is new in it", async (_, promptAt) => {
  const prompts = times(100, (at) => promptAt(at + 1));
  const { run, path } = await stored(prompts);
  expect(textOf(run, 100)).toBe(prompts[99]);
  expect(statSync(path).size).toBeLessThan(2 * Buffer.byteLength(lines(0, 2400).join("\n")));
});

test("a history whose old messages are cut one by one grows with the turns, not with their square", async () => {
  const sizeAfter = async (count: number) => {
    const drafts = growingTurns(count).map(({ input: { messages } }) =>
      turnWith(messages.map((each, at) => (at % 2 && at < messages.length - 6 ? say("user", `[cut ${at}]`) : each))),
    );
    const dir = tempFolder();
    const run = await openStore(dir).open(writeRun(dir, drafts).id);
    expect(run.turn(count).input).toEqual(drafts.at(-1)?.input);
    return statSync(run.path).size;
  };
  expect(await sizeAfter(400)).toBeLessThan(13 * (await sizeAfter(40)));
});

test("grep finds each line that was said, and search each turn that it is new in", async () => {
  const { run, path } = await stored(times(20, (at) => lines(0, 10 * at + 10).join("\n")));
  const file = readFileSync(path, "utf8");
  expect(lines(0, 200).filter((said) => !file.includes(said))).toEqual([]);
  expect([...run.search(line(195))].map(({ turn }) => turn)).toEqual([20]);
});

test("a secret is removed from new text, also when its label was copied", async () => {
  const opening = `${lines(0, 30).join("\n")}\napi_key:\n`;
  const { run, path } = await stored([opening, `${opening}abcdef123456789\n`, `${opening}abcdef123456789\nDone.`]);
  expect(readFileSync(path, "utf8")).not.toContain("abcdef123456789");
  expect(textOf(run, 3)).toBe(`${opening}[redacted]\nDone.`);
});

test("text that only a damaged line held is shown as lost, and the rest is kept", async () => {
  const { path, reopen } = await stored(times(4, (at) => lines(0, 10 * at + 10).join("\n")));
  writeFileSync(path, readFileSync(path, "utf8").split("\n").with(2, "{damaged").join("\n"));
  const run = await reopen();
  expect(run.warnings).toEqual(["Skipped line 3: it is not valid JSON."]);
  expect(textOf(run, 4)).toContain("on a line of the trace that cannot be read");
  expect(textOf(run, 4)).toContain(line(35));
});
