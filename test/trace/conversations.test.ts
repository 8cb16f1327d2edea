/** A server's log holds many conversations at once. */
import { expect, test } from "vitest";
import { openStore } from "../../src/runs/store.ts";
import { createRun } from "../../src/trace/writer.ts";
import { tempFolder } from "../support/folders.ts";
import { say, turnWith } from "../support/traces.ts";

type Shape = { system?(round: number): string; from?: number };

/** Each conversation takes four turns, all in step. Those of number `stuck` repeat one call. */
async function interleaved(count: number, { system, from = 0 }: Shape = {}, stuck = -1) {
  const dir = tempFolder();
  const writer = createRun("many", { source: "record", fidelity: "exact" }, { dir, bulk: true });
  const histories = Array.from({ length: count }, (_, id) => [say("user", `Find parcel ${id}.`)]);
  for (let round = 0; round < 4; round++)
    histories.forEach((history, id) => {
      const depot = id === stuck ? 0 : round;
      const toolCalls = [{ id: `call_${id}_${round}`, name: "look", args: { parcel: id, depot } }];
      const messages = [say("system", system?.(round) ?? "You track parcels."), ...history];
      if (round >= from) writer.append(turnWith(messages, { reply: { text: "", toolCalls } }));
      const text = `Parcel ${id} is not in depot ${depot}.`;
      history.push({ role: "assistant", text: "", toolCalls }, { role: "tool", callId: toolCalls[0].id, text });
    });
  writer.close();
  return openStore(dir).open(writer.id);
}

test("a thousand clean conversations have no finding, and each turn follows its own", async () => {
  const run = await interleaved(1000);
  expect(run.findings()).toEqual([]);
  expect([1001, 2500, 4000].map((turn) => run.turn(turn).previous)).toEqual([1, 1500, 3000]);
});

test("also with a clock in the system prompt", async () => {
  const run = await interleaved(200, { system: (round) => `You track parcels. It is 10:0${round}.` });
  expect(run.findings()).toEqual([]);
  expect(run.turn(650).previous).toBe(450);
});

test("the one that loops is found among them", async () => {
  const run = await interleaved(200, {}, 7);
  expect(run.findings()).toMatchObject([{ kind: "loop", lastTurn: 608 }]);
});

test("conversations whose beginnings the log lacks are not taken for each other", async () => {
  const run = await interleaved(3, { from: 2 });
  expect([1, 2, 3, 4].map((turn) => run.turn(turn).previous)).toEqual([null, null, null, 1]);
  expect(run.findings()).toEqual([]);
});

test("a history with no ids, whose old results are cleared, is not taken for an earlier turn that ended alike", async () => {
  const dir = tempFolder();
  const writer = createRun("cleared", { source: "record", fidelity: "exact" }, { dir });
  const history = [say("user", "Compare the files.")];
  for (const path of "abab") {
    const toolCalls = [{ name: "read_file", args: { path } }];
    const cleared = history.map((message) => (message.role === "tool" ? { ...message, text: "[cleared]" } : message));
    writer.append(turnWith([...cleared.slice(0, -1), ...history.slice(-1)], { reply: { text: "", toolCalls } }));
    history.push({ role: "assistant", text: "", toolCalls }, { role: "tool", text: `All of ${path}.` });
  }
  writer.close();
  const run = await openStore(dir).open(writer.id);
  expect([2, 3, 4].map((turn) => run.turn(turn).previous)).toEqual([1, 2, 3]);
});
