import { describe, expect, test } from "vitest";
import { assistant, completion } from "../samples.ts";
import { callsOf, read, sent } from "../support.ts";
import { at, CHAINED, CHAT, chained, FILE, generation, smithCall, smithRun } from "./samples.ts";
import { faultsOf } from "./support.ts";

const STORY = [[["read", FILE]], []];

describe("LangSmith", () => {
  test("a patch completes its run, and a tool's run is the last call's result", async () => {
    const { outputs, ...post } = smithCall("a", 1) as Record<string, unknown>;
    const tool = smithRun("read", 2, "tool", { outputs: { output: "milk" } });
    const { turns, warnings } = await read([{ post: [post, tool], patch: [{ id: "a", outputs }] }]);
    expect(turns).toMatchObject([{ outcome: { results: [{ callId: "c1", text: "milk" }] } }]);
    expect(warnings).toEqual([]);
  });

  test("a patch without an id is known by its place in the trace", async () => {
    const { outputs, ...post } = smithCall("a", 1) as Record<string, unknown>;
    const { turns } = await read([{ post: [post], patch: [{ dotted_order: "20260102T03Zt.20260102T04Za", outputs }] }]);
    expect(turns.map(callsOf)).toEqual(STORY.slice(0, 1));
  });

  test("each trace is a run, unless they share a thread", async () => {
    const traces = (extra: object) =>
      ["t", "u"].flatMap((trace_id, at) =>
        [1, 3].map((length) =>
          smithCall(trace_id + length, length, { trace_id, extra, start_time: 2e9 + 9 * at + length }),
        ),
      );
    expect((await read(traces({}))).runs).toHaveLength(2);
    expect((await read(traces({ metadata: { thread_id: "one" } }))).runs).toHaveLength(1);
  });

  test("has the counts and the price", async () => {
    const usage_metadata = { input_tokens: 10, output_tokens: 2, input_token_details: { cache_read: 8 } };
    const outputs = { generations: [[{ message: chained("AI", { content: "Milk.", usage_metadata }) }]] };
    const { turns } = await read([smithCall("a", 1, { outputs, total_cost: "0.5" })]);
    expect(turns[0].usage).toEqual({ input: 10, output: 2, cached: 8, dollars: 0.5 });
  });

  test("a graph's run alone is read from its messages, and any other is refused with the cure", async () => {
    const { header, turns } = await read([smithRun("root", 0, "chain", { outputs: { messages: CHAINED } })]);
    expect([header.fidelity, turns.map(callsOf)]).toEqual(["reconstructed", STORY]);
    await expect(read([smithRun("root", 0, "chain")])).rejects.toThrow("export the child runs too");
  });
});

describe("Langfuse", () => {
  test("a generation around another is the same call, and may hold its reply", async () => {
    const inner = generation("inner", 1, { parentObservationId: "outer", output: "None" });
    const { turns } = await read([generation("outer", 1, { output: completion(CHAT[1]) }), inner, generation("b", 3)]);
    expect(turns.map(callsOf)).toEqual(STORY);
  });

  test("a reply that was not exported is taken from the next input", async () => {
    expect((await read([generation("a", 1, { output: null }), generation("b", 3)])).turns.map(callsOf)).toEqual(STORY);
  });

  test("without content, the tools that ran are the calls, and no two pass for the same", async () => {
    const run = await read(
      [1, 3, 5, 7].flatMap((second) => [
        generation(`g${second}`, second, { input: null, output: null }),
        { id: `t${second}`, traceId: "t", type: "TOOL", name: "read", startTime: at(second + 1) },
      ]),
    );
    expect(run.header.notReplayable).toMatch(/without their messages/);
    expect(run.turns.flatMap(callsOf)).toHaveLength(4);
    expect(faultsOf(run)).toEqual([]);
  });

  test("a reply of words alone has the tools that ran after it, unless the next input says otherwise", async () => {
    const metadata = JSON.stringify({ attributes: { "ai.toolCall.name": "read" } });
    const ran = { id: "x", traceId: "t", type: "TOOL", name: "ai.toolCall", startTime: at(2), metadata, input: FILE };
    const story = (input: unknown) =>
      read([generation("a", 1, { output: "Let me look." }), ran, generation("b", 3, { input })]);
    expect((await story(null)).turns.map(callsOf)).toEqual(STORY);
    expect((await story([CHAT[0]])).warnings).toEqual([expect.stringContaining("Left out 1 tool call")]);
  });

  test.each([
    [
      {
        finish_reason: "tool_use",
        message: JSON.stringify([{ toolUse: { toolUseId: "c1", name: "read", input: FILE } }]),
      },
    ],
    [[assistant([{ type: "function", id: "c1", function: { name: "read", arguments: FILE } }])]],
  ])("reads calls that stand among a reply's blocks", async (output) => {
    expect((await read([generation("a", 1, { output }), generation("b", 3)])).turns.map(callsOf)).toEqual(STORY);
  });

  test("calls in a shape that we do not know are reported", async () => {
    const { warnings } = await read([generation("a", 1, { output: assistant("CALL read") }), generation("b", 3)]);
    expect(warnings).toEqual(["Could not read the tool calls of 1 model reply, though results follow: a."]);
  });

  test("the input's count is the sum of its kinds, and listed tools are no messages", async () => {
    const input = [CHAT[0], { role: "tool", content: { function: { name: "read" } } }];
    const usageDetails = { input: 2, input_cache_read: 8, output: 2, total: 12 };
    const { turns } = await read([generation("a", 1, { input, usageDetails, totalCost: 0.5 })]);
    expect(turns[0]).toMatchObject({
      usage: { input: 10, cached: 8, dollars: 0.5 },
      input: { tools: [{ name: "read" }] },
    });
    expect(sent(turns[0])).toHaveLength(1);
  });
});
