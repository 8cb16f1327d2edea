import { expect, it } from "vitest";
import { MENDS } from "../../src/analysis/mend/context.ts";
import type { Draft } from "../../src/trace/draft.ts";
import { estimateTokens } from "../../src/trace/message.ts";
import { chat, type Move, read, stored, times, withEach } from "./scripts.ts";

const moves = [read("a"), read("b"), read("c")];
const whole = chat(moves)[3].input.messages;
const mended = async (kind: string, drafts: Draft[]) => MENDS.get(kind)(await stored(drafts), 4).input;

it.each([
  ["lost-instructions", (all, turn) => (turn > 2 ? all.slice(1) : all)],
  ["lost-instructions", (all, turn) => (turn > 2 ? all.toSpliced(1, 1) : all)],
  ["lost-instructions", (all, turn) => (turn > 2 ? all.slice(2) : all)],
  ["duplicate-message", (all) => all.toSpliced(1, 0, all[1])],
])("undoes %s", async (kind, edit) => {
  expect((await mended(kind, chat(moves, { edit }))).messages).toEqual(whole);
});

it("puts back the results that were recorded", async () => {
  const edit = (all) => all.map((each) => (each.role === "tool" ? { ...each, text: "[omitted]" } : each));
  const drafts = chat(moves, { edit }).flatMap((turn, at): Draft[] => [
    turn,
    { type: "outcome", results: [{ callId: `call_${at + 1}`, text: moves[at]?.[2] ?? "" }] },
  ]);
  expect((await mended("lost-result", drafts)).messages).toEqual(whole);
});

it("gives a cut reply room to finish", async () => {
  const turns = withEach(chat(moves), ({ reply }) => ({
    reply: { ...reply, finish: "length" },
    usage: { output: 64 },
  }));
  expect((await mended("cut-reply", turns)).params).toEqual({ maxOutputTokens: 256 });
});

it("fits an input into the server's window, and keeps the task and the newest result", async () => {
  const long = times(3, (at): Move[] => [["read_file", { at }, `${at} ${"word ".repeat(800)}`]]);
  const input = await mended(
    "cut-input",
    withEach(chat(long), () => ({ usage: { input: 2048 } })),
  );
  expect(estimateTokens(JSON.stringify(input))).toBeLessThan(2048);
  expect([input.messages[1].text, input.messages.at(-1).text]).toEqual(["Do the task.", long[2][2]]);
});
