import { setImmediate as nextTick } from "node:timers/promises";
import { expect, test } from "vitest";
import { resultOf } from "../../src/replay/result.ts";
import type { Message } from "../../src/trace/message.ts";
import { chatError } from "../support/providers-chat.ts";
import { geminiQuota } from "../support/providers-gemini.ts";
import { say } from "../support/traces.ts";
import { clicks, REPEAT, setUp } from "./loops.ts";

test("a replay is a run of its own, linked to its source, with a turn for each sample", async () => {
  const { replay, store, run } = await setUp(clicks());
  const progress: number[] = [];
  const result = await replay({}, { onProgress: (done) => progress.push(done) });
  const stored = await store.open(result.run);
  expect(stored.header).toMatchObject({ source: "replay", parent: { run: run.id, turn: 3 } });
  expect([stored.status, stored.turnCount, resultOf(stored.end)]).toEqual(["done", 10, result]);
  expect(stored.turn(10)).toMatchObject({
    replayOf: { turn: 3, variant: "recorded" },
    input: { messages: run.turn(3).input.messages },
  });
  expect(progress).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
});

test("an interrupted replay goes on without paying twice, and a finished one is not reused", async () => {
  const { replay, plan, gemini } = await setUp(clicks());
  const stop = new AbortController();
  const options = { spec: "gemini" };
  const first = await replay(options, { abort: stop.signal, onProgress: (done) => done === 1 && stop.abort() });
  expect([first.unsent, plan(options).calls, plan({ ...options, samples: 6 }).calls]).toEqual([4, 4, 6]);

  const second = await replay(options);
  expect([second.run, second.unsent, second.models[0]?.samples, gemini.requests.length]).toEqual([first.run, 0, 5, 5]);

  const third = await replay(options);
  expect([third.run === first.run, gemini.requests.length]).toEqual([false, 10]);
});

test("a replay in progress is not taken for an interrupted one", async () => {
  const { replay, plan } = await setUp(clicks());
  const pending: number[] = [];
  await replay({}, { onProgress: () => pending.push(plan().calls) });
  expect(new Set(pending)).toEqual(new Set([10]));
});

test("a spent quota costs one call, and the rest are made another day", async () => {
  const { replay, gemini, groq } = await setUp(clicks(), [geminiQuota("Day", "36s"), REPEAT]);
  expect(await replay()).toMatchObject({
    verdict: "inconclusive",
    unsent: 4,
    reason: expect.stringContaining("quota"),
  });
  expect(gemini.requests).toHaveLength(1);
  expect(await replay()).toMatchObject({ verdict: "context", unsent: 0 });
  expect([gemini.requests.length, groq.requests.length]).toEqual([6, 5]);
});

test("at most three calls go to a model at once, and a rate limit is waited out", async () => {
  let [open, most] = [0, 0];
  const { replay } = await setUp(clicks(), [REPEAT], async (_, count) => {
    most = Math.max(most, ++open);
    for (let ticks = 0; ticks < 50; ticks++) await nextTick();
    open--;
    return count === 2 ? chatError(429, "Slow down", {}, { "retry-after": "0.01" }) : REPEAT;
  });
  expect((await replay({ spec: "groq", samples: 20 })).models).toMatchObject([{ samples: 20, errors: 0 }]);
  expect(most).toBeLessThanOrEqual(3);
});

test("an image goes out with its bytes, which the trace keeps as a blob", async () => {
  const data = Buffer.from("\x89PNG image", "latin1").toString("base64");
  const input = { messages: [{ role: "user" as const, text: "See:", images: [{ mime: "image/png", data }] }] };
  const { replay, gemini } = await setUp([{ type: "turn", input }]);
  await replay({ spec: "gemini" });
  expect(gemini.requests[0]?.body.contents[0].parts[1]).toEqual({ inlineData: { mimeType: "image/png", data } });
});

test("only calls that cost something need consent", async () => {
  const { plan } = await setUp(clicks());
  const plans = [plan(), plan({ samples: 6 }), plan({ spec: "offline", samples: 50 })];
  expect(plans.map(({ needsConsent }) => needsConsent)).toEqual([false, true, false]);
  expect(plans[2]?.summary).toMatch(
    /^50 calls and about [\d.]+k input tokens: turn 3, 50 samples each, to offline \(stand-in\)\.$/,
  );
});

test("an agent that writes its actions in text is offered no tools, and is judged by what it writes", async () => {
  const text = 'Let me try.\n```json\n{"action": "click", "selector": "#ship"}\n```';
  const inText = ({ role, text: said }: Message) => (role === "assistant" ? say(role, text) : say("user", said));
  const turns = clicks().map((turn) => ({
    ...turn,
    input: { messages: turn.input.messages.map(inText) },
    reply: { text, toolCalls: [{ name: "parsed_click", args: { on: "#ship" } }] },
  }));
  const { replay, groq } = await setUp(turns, [{ text }], [{ text: text.replace("Let me try.", "Once more.") }]);
  expect(await replay()).toMatchObject({ verdict: "context", notes: [] });
  expect(groq.requests[0]?.body.tools).toBeUndefined();
});
