import { readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openStore } from "../../src/runs/store.ts";
import type { TurnDraft } from "../../src/trace/draft.ts";
import type { Message } from "../../src/trace/message.ts";
import { createRun, reopenRun } from "../../src/trace/writer.ts";
import { tempFolder } from "../support/folders.ts";
import { growingTurns, say, turnWith, writeRun } from "../support/traces.ts";

async function roundTrip(drafts: TurnDraft[]) {
  const dir = tempFolder();
  const run = await openStore(dir).open(writeRun(dir, drafts).id);
  return { run, turns: drafts.map((_, at) => run.turn(at + 1)) };
}

test("any sequence of inputs and request bodies reads back as it was written", async () => {
  const message = fc.record({
    role: fc.constantFrom<Message["role"]>("system", "user", "assistant", "tool"),
    text: fc.oneof(fc.constantFrom("a", "b", "c"), fc.string({ unit: "binary" })),
  });
  const edit = fc.record({
    keep: fc.nat(8),
    dropFirst: fc.nat(2),
    added: fc.array(message, { maxLength: 3 }),
    asDelta: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 12 }), async (edits) => {
      const expected: Message[][] = [];
      const drafts = edits.map(({ keep, dropFirst, added, asDelta }) => {
        const whole = [...(expected.at(-1) ?? []).slice(asDelta ? 0 : dropFirst, keep), ...added];
        expected.push(whole);
        const http = { method: "POST", path: "/", request: JSON.stringify(whole) };
        return asDelta ? turnWith(added, { keep, http }) : turnWith(whole, { http });
      });
      const { run, turns } = await roundTrip(drafts);
      expect(turns.map(({ input }) => input.messages)).toEqual(expected);
      expect(turns.reverse().map(({ turn }) => run.requestBody(turn))).toEqual(
        drafts.reverse().map(({ http }) => http?.request),
      );
    }),
    { numRuns: 40 },
  );
});

test("a growing history is stored once, and so are its tools", async () => {
  const tools = [{ name: "open", description: "d".repeat(5000) }];
  const drafts = growingTurns(100, 1000).map((turn) => ({ ...turn, input: { ...turn.input, tools } }));
  const { run, turns } = await roundTrip(drafts);
  expect(turns.at(-1)?.input).toEqual(drafts.at(-1)?.input);
  expect(statSync(run.path).size).toBeLessThan(1.5 * JSON.stringify(drafts.at(-1)).length);
});

test("a history around a message that changes every turn does not grow with turns squared", async () => {
  const withClock = (count: number) =>
    growingTurns(count).map(({ input }, at) =>
      turnWith(input.messages.with(0, say("system", `You sort mail. Step ${at}.`))),
    );
  const [short, long] = [await roundTrip(withClock(100)), await roundTrip(withClock(1000))];
  expect(long.turns.at(-1)?.input.messages).toEqual(withClock(1000).at(-1)?.input.messages);
  expect(statSync(long.run.path).size).toBeLessThan(11 * statSync(short.run.path).size);
});

test("a turn of our own agent stands alone on its line", () => {
  const drafts = growingTurns(3);
  const { path } = writeRun(tempFolder(), drafts, { source: "agent" });
  expect(JSON.parse(readFileSync(path, "utf8").split("\n")[3] ?? "").input).toEqual(drafts[2]?.input);
});

describe("each turn is linked to the one that it continues", () => {
  const previousIn = async (inputs: Message[][]) =>
    (await roundTrip(inputs.map((input) => turnWith(input)))).turns.map((t) => t.previous);
  const [main, side] = [say("system", "You plan trips."), say("system", "You write titles.")];
  const [task, move, result] = [
    say("user", "Plan a trip."),
    say("assistant", "Searching."),
    say("user", "Found Oslo."),
  ];

  test("past a side call", async () => {
    expect(
      await previousIn([
        [main, task],
        [side, task],
        [main, task, move, result],
      ]),
    ).toEqual([null, null, 1]);
  });

  test("past a sub-agent with the same system prompt", async () => {
    const errand = say("user", "Find a hotel.");
    const inputs = [
      [main, task],
      [main, task, move, result],
      [main, errand],
      [main, task, move, result, move, task],
      [main, errand, move, result],
    ];
    expect(await previousIn(inputs)).toEqual([null, 1, null, 2, 3]);
  });

  test("through a sliding window that comes round again", async () => {
    const [left, right] = [say("user", "At the left."), say("user", "At the right.")];
    const [there, back] = [
      [main, left, move, right],
      [main, right, move, left],
    ];
    expect(await previousIn([there, back, there, back])).toEqual([null, 1, 2, 3]);
  });

  test("through prompts that stand alone", async () => {
    expect(
      await previousIn([
        [main, task],
        [main, result],
        [main, task],
      ]),
    ).toEqual([null, 1, 2]);
  });
});

test("keys reach no file, and every file is private", () => {
  const dir = tempFolder();
  const key = `gsk_${"Ab3".repeat(12)}`;
  const writer = createRun(
    `use ${key}`,
    { source: "record", fidelity: "exact", task: key },
    { dir, secrets: ["hunter2!"] },
  );
  const text = `${key} hunter2!`;
  const reply = { text: "", toolCalls: [{ name: "type", args: { text } }] };
  const http = { method: "POST", path: `/?key=${key}`, request: text, response: text };
  writer.append(turnWith([say("user", text)], { reply, http, world: { kind: "html", content: text } }));
  writer.append({ type: "outcome", results: [{ text }] });
  writer.close();

  const names = readdirSync(dir, { recursive: true, encoding: "utf8" });
  expect(names).toHaveLength(5);
  for (const path of names.map((name) => join(dir, name))) {
    expect(statSync(path).mode & 0o077).toBe(0);
    expect(path + (statSync(path).isFile() ? readFileSync(path, "latin1") : "")).not.toMatch(/gsk.Ab3|hunter2/i);
  }
});

test("a password that is also a word of the format leaves the trace readable", async () => {
  const dir = tempFolder();
  const writer = createRun("login", { source: "agent", fidelity: "exact" }, { dir, secrets: ["user", "1234"] });
  const reply = { text: "", toolCalls: [{ name: "type", args: { role: "user" } }] };
  writer.append(
    turnWith([say("user", "user")], { reply, world: { kind: "json", content: '{"x":12345,"pin":"1234"}' } }),
  );
  writer.close();

  const run = await openStore(dir).open(writer.id);
  const turn = run.turn(1);
  expect(turn.input.messages).toEqual([say("user", "[redacted]")]);
  expect(turn.reply?.toolCalls[0]?.args).toEqual({ role: "[redacted]" });
  expect(String(run.blob(turn.world?.blob ?? ""))).toBe('{"x":12345,"pin":"[redacted]"}');
});

test("the index can be queried with SQL while the run is being written", () => {
  const dir = tempFolder();
  const writer = createRun("sql", { source: "agent", fidelity: "exact" }, { dir });
  const reply = { text: "", toolCalls: [{ name: "click", args: { ref: "e7" } }] };
  writer.append(turnWith([say("user", "Go.")], { reply, usage: { input: 12 } }));
  const rows = new Sqlite(join(dir, "index.sqlite"))
    .prepare("SELECT run, tool_calls, input_tokens, output_tokens FROM turns")
    .all();
  expect(rows).toEqual([
    { run: writer.id, tool_calls: JSON.stringify(reply.toolCalls), input_tokens: 12, output_tokens: null },
  ]);
  writer.close();
});

test("an interrupted run is taken up after its last whole line", async () => {
  const dir = tempFolder();
  const drafts = growingTurns(4);
  const { id, path } = writeRun(dir, drafts.slice(0, 2));
  writeFileSync(path, '{"type":"turn","tu', { flag: "a" });
  const writer = reopenRun(id, { dir });
  for (const draft of drafts.slice(2)) writer.append(draft);
  writer.close();

  const run = await openStore(dir).open(id);
  expect(run.warnings).toEqual([]);
  expect([1, 2, 3, 4].map((turn) => run.turn(turn).input.messages)).toEqual(drafts.map(({ input }) => input.messages));
});

test("an image is stored once as a blob, and no blob name or link leads out of the run", async () => {
  const png = Buffer.from("\x89PNG....", "latin1");
  const { run, turns } = await roundTrip([
    turnWith([{ role: "user", text: "", images: [{ data: png.toString("base64") }] }]),
  ]);
  expect(run.blob(turns[0]?.input.messages[0]?.images?.[0]?.blob ?? "")).toEqual(png);

  const link = `${"0".repeat(32)}.png`;
  symlinkSync(run.path, join(dirname(run.path), "blobs", link));
  expect([link, "../llm_calls.jsonl", run.path].map(run.blob)).toEqual([undefined, undefined, undefined]);
});
