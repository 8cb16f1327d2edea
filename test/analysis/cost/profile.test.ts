import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { type CostProfile, totalOf } from "../../../src/analysis/cost/profile.ts";
import { costOf, readPrices } from "../../../src/runs/scan/cost.ts";
import type { Draft } from "../../../src/trace/draft.ts";
import type { Usage } from "../../../src/trace/message.ts";
import { folderOf } from "../../runs/scan/logs.ts";
import { chat, offering, read, stored, withEach } from "../scripts.ts";

const SONNET = "claude-sonnet-4-5-20250929";

const profileOf = async (drafts: Draft[], prices?: unknown) =>
  costOf(await stored(drafts), prices ? readPrices(join(folderOf({ prices }), "prices")) : undefined);
const oneCall = (model: string, usage: Usage) => withEach(chat([]), () => ({ model, usage }));
const tokensIn = ({ parts }: CostProfile, name: string) => parts.find((part) => part.name === name)?.tokens;
const sumOf = ({ parts }: CostProfile) => parts.reduce((sum, { tokens }) => sum + tokens, 0);

describe("the parts", () => {
  const turns = offering(
    chat([["dump", { table: "orders" }, "x".repeat(4000)], read("a"), read("b")]),
    ...["dump", "read_file", "deploy"].map((name) => ({ name, description: `The tool ${name}.` })),
  );

  it("count each piece every time that it was sent", async () => {
    const profile = await profileOf(withEach(turns, () => ({ usage: undefined })));
    expect(tokensIn(profile, "dump results")).toBe(3000);
    expect(profile.largest[0]).toMatchObject({ text: "dump orders", turn: 2, size: 1000, times: 3 });
    expect(profile).toMatchObject({ estimated: true, unusedTools: ["deploy"], growth: { length: 4 } });
  });

  it("add up to the reported counts", async () => {
    const profile = await profileOf(withEach(turns, (_, at) => ({ usage: { input: 5000 * (at + 1), output: 40 } })));
    expect(profile).toMatchObject({ estimated: false, tokens: { input: 50_000, output: 160 } });
    expect(Math.abs(sumOf(profile) - 50_160)).toBeLessThan(profile.parts.length);
  });

  it("give way to totals that the log states for the whole run", async () => {
    const end: Draft = {
      type: "end",
      status: "done",
      usage: { input: 90_000, cached: 60_000, output: 700, dollars: 2 },
    };
    const profile = await profileOf([...withEach(turns, () => ({ usage: undefined })), end]);
    expect(profile.tokens).toEqual({ input: 30_000, output: 700, cacheRead: 60_000, cacheWrite: 0 });
    expect(profile).toMatchObject({ estimated: false, dollars: expect.closeTo(2) });
    expect(Math.abs(sumOf(profile) - 90_700)).toBeLessThan(profile.parts.length);
  });

  it("take in calls that are billed and have no turn", async () => {
    const profile = await profileOf(withEach(chat([]), () => ({ alsoBilled: [{ usage: { input: 400, output: 5 } }] })));
    expect([totalOf(profile.tokens), profile.parts[0].tokens, profile.growth.length]).toEqual([505, 405, 1]);
  });
});

describe("the price", () => {
  it("has a rate for each kind of token, and the input leaves out the cached ones", async () => {
    const usage = { input: 70_000, cached: 40_000, cacheWrite: 20_000, cacheWriteHour: 5000, output: 1000 };
    const { tokens, dollars } = await profileOf(oneCall(SONNET, usage));
    expect(tokens).toEqual({ input: 10_000, output: 1000, cacheRead: 40_000, cacheWrite: 20_000 });
    expect(dollars).toBeCloseTo(0.03 + 0.015 + 0.012 + 0.05625 + 0.03, 9);
  });

  it("is known under a router's name for the model", async () => {
    expect((await profileOf(oneCall("openai/gpt-4o", { input: 1e5, output: 0 }))).dollars).toBeCloseTo(0.25);
  });

  it("is absent for an unknown model", async () => {
    expect((await profileOf(oneCall("our-own-model", { input: 10, output: 1 }))).dollars).toBeUndefined();
  });

  it.each([
    [{ "Claude-Sonnet-4-5": { input: 1, output: 2, cacheRead: 0.5 } }],
    [{ [SONNET]: { input_cost_per_token: 1e-6, output_cost_per_token: 2e-6, cache_read_input_token_cost: 5e-7 } }],
    [`Model;Input ($/1M);Output ($/1M);Cache read\n${SONNET};$1,00;$2,00;0,50\n`],
  ])("is the user's own, from %j", async (prices) => {
    const usage = { input: 2e6, cached: 1e6, output: 1e6, dollars: 99 };
    expect((await profileOf(oneCall(SONNET, usage), prices)).dollars).toBeCloseTo(3.5);
  });

  it.each([
    ["model,input,output\nm,cheap,2", 'line 2 has "cheap" for input'],
    ["model,input,output\nm,1,", "no price for output"],
    ["model,input,output\nm,1,2\nm,3,4", "line 3 gives m a second price"],
  ])("is not guessed from %j", (prices, message) => expect(profileOf(chat([]), prices)).rejects.toThrow(message));
});
