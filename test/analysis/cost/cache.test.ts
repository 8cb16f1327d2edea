import { expect, it } from "vitest";
import { costOf } from "../../../src/runs/scan/cost.ts";
import type { TurnDraft } from "../../../src/trace/draft.ts";
import type { Message } from "../../../src/trace/message.ts";
import { say } from "../../support/traces.ts";
import { chat, type Move, offering, stored, times, withEach } from "../scripts.ts";

const TOOLS = ["read_file", "write_file"].map((name) => ({ name }));
const moves = times(3, (at): Move[] => [["read_file", { path: `${at}.md` }, `Page ${at}. ${"word ".repeat(8000)}`]]);
const minute = (count: number) => new Date(Date.UTC(2026, 2, 2, 10, count)).toISOString();

/** Four turns that each add 10,000 tokens, and read all the earlier ones from the cache. */
const WARM = withEach(offering(chat(moves), ...TOOLS), (_, at) => ({
  model: "claude-sonnet-4-5",
  timestamp: minute(at),
  usage: { input: 10_000 * (at + 1), cached: 10_000 * at, cacheWrite: 10_000, output: 10 },
}));
const LAST = WARM[3];
const COLD = { input: 40_000, cached: 0, cacheWrite: 40_000, output: 10 };

const sending = (edit: (messages: Message[]) => Message[]) => ({
  input: { ...LAST.input, messages: edit(LAST.input.messages) },
});

async function breaksIn(turns: TurnDraft[]) {
  const run = await stored(turns);
  const { cacheBreaks } = costOf(run);
  const notes = run.findings().filter(({ kind }) => kind === "cache-break");
  expect(new Set(notes.map(({ signature }) => signature))).toEqual(
    new Set(cacheBreaks.map(({ cause }) => `cache-break: ${cause}`)),
  );
  return cacheBreaks;
}

const ending = (last: Partial<TurnDraft>) => breaksIn([...WARM.slice(0, 3), { ...LAST, usage: COLD, ...last }]);

it("finds no break while the cache is read, even after a pause", async () => {
  expect(await ending({ usage: LAST.usage, timestamp: minute(30) })).toEqual([]);
});

it("finds none where nothing was ever cached", async () => {
  expect(await breaksIn(withEach(WARM, ({ usage }) => ({ usage: { input: usage?.input, cached: 0 } })))).toEqual([]);
});

it("counts only what had been cached, at the price over reading it", async () => {
  const dollars = expect.closeTo((30_000 * (3.75 - 0.3)) / 1e6, 9);
  expect(await ending({ timestamp: minute(12) })).toMatchObject([{ turn: 4, cause: "idle", tokens: 30_000, dollars }]);
});

it.each<[string, Partial<TurnDraft>, string]>([
  [
    "system-changed",
    sending((all) => all.with(0, say("system", "You use tools. Be brief."))),
    '"You use tools." became "You use tools. Be brief."',
  ],
  ["tools-reordered", { input: { ...LAST.input, tools: TOOLS.toReversed() } }, "write_file stands where read_file did"],
  ["tools-changed", { input: { ...LAST.input, tools: [...TOOLS, { name: "grep" }] } }, "grep was added"],
  ["message-edited", sending((all) => all.with(3, { ...all[3], text: "[cleared]" })), 'became "[cleared]"'],
  ["history-trimmed", sending((all) => all.toSpliced(2, 2)), "from message 3"],
  ["history-trimmed", { usage: { ...COLD, input: 20_000, cacheWrite: 20_000 } }, "fell from 30k to 20k"],
  ["model-changed", { model: "claude-haiku-4-5" }, "from claude-sonnet-4-5 to claude-haiku-4-5"],
  ["idle", { timestamp: minute(12) }, "10 minutes passed"],
  ["unknown", { usage: { ...COLD, cached: 5000, cacheWrite: 35_000 } }, "only the first 5"],
  [
    "compaction",
    {
      ...sending(([system]) => [system, say("user", "A summary of it all.")]),
      previous: 3,
      usage: { ...COLD, input: 9000, cacheWrite: 9000 },
    },
    "6 messages became 2",
  ],
])("names the cause %s", async (cause, last, words) => {
  expect(await ending(last)).toMatchObject([{ turn: 4, cause, summary: expect.stringContaining(words) }]);
});

it("does not blame a pause that a cache of an hour outlives", async () => {
  const usage = { ...COLD, cacheWriteHour: 40_000 };
  expect(await ending({ timestamp: minute(12), usage })).toMatchObject([{ cause: "unknown" }]);
});

it("names a clock in the system prompt, with which nothing is ever read from the cache", async () => {
  const turns = withEach(WARM, ({ input, usage }, at) => ({
    input: { ...input, messages: input.messages.with(0, say("system", `It is 10:0${at}:00. You use tools.`)) },
    usage: { input: usage?.input, cached: 0 },
  }));
  const breaks = await breaksIn(turns);
  expect(breaks.map(({ turn, cause }) => `${turn} ${cause}`)).toEqual([
    "2 system-clock",
    "3 system-clock",
    "4 system-clock",
  ]);
  expect(breaks[0].summary).toContain('became "It is 10:01:00');
});

it("suspects the provider when a cache that it keeps by itself misses an input that only grew", async () => {
  const turns = withEach(WARM, ({ usage }, at) => ({
    usage: { input: usage?.input, cached: at < 3 ? usage?.cached : 0 },
  }));
  expect(await breaksIn(turns)).toMatchObject([{ turn: 4, cause: "provider-missed", tokens: 20_000 }]);
});
