import { expect, test } from "vitest";
import { faultsOf } from "./frameworks/support.ts";
import { genAi, part, span, spans } from "./samples.ts";
import { read, sent } from "./support.ts";

const call = (asked: string, answer = "Yes") => genAi([part("user", asked)], part("assistant", answer));

test("one call recorded three times is one turn, with all that the spans say", async () => {
  const { turns } = await read([
    spans(
      span("agent", [0, 9], { "gen_ai.operation.name": "invoke_agent", "gen_ai.request.model": "m" }),
      span("chain", [0, 9], { "openinference.span.kind": "CHAIN", "llm.model_name": "m" }),
      span("outer", [1, 8], call("Go")),
      span("middle", [2, 7], { "gen_ai.operation.name": "generate_content", "gen_ai.usage.input_tokens": 12 }),
      span("inner", [3, 6], { "gen_ai.operation.name": "chat", "gen_ai.request.model": "m" }),
    ),
  ]);
  expect(turns).toMatchObject([{ model: "m", usage: { input: 12 }, reply: { text: "Yes" }, latencyMs: 3000 }]);
  expect(sent(turns[0])).toEqual(["user: Go"]);
});

test("different calls made side by side both count", async () => {
  const { turns } = await read([spans(span("slow", [0, 9], call("A", "1")), span("quick", [1, 2], call("B", "2")))]);
  expect(turns.flatMap(sent)).toEqual(["user: A", "user: B"]);
});

test("a trace is a run, unless it is one call or goes on with another", async () => {
  let clock = 0;
  const inTrace = (traceId: string, attributes: Record<string, unknown>) =>
    span(`s${clock}`, [clock++, clock++], attributes, { traceId });
  const followUp = genAi([part("user", "A"), part("assistant", "Yes"), part("user", "More")], part("assistant", "No"));
  const { runs } = await read([
    spans(
      ...[inTrace("a", call("A")), inTrace("a", call("A")), inTrace("b", call("B")), inTrace("b", call("B"))],
      ...[inTrace("c", followUp), inTrace("d", call("D")), inTrace("e", call("E"))],
    ),
  ]);
  expect(runs.map(({ header, turns }) => [header.task, turns.length])).toEqual([
    ["A", 3],
    ["B", 2],
    ["D", 2],
  ]);
});

test("reads system instructions, a failed call, and the last call's result from its tool's span", async () => {
  const asks = { role: "assistant", parts: [{ type: "tool_call", id: "c", name: "read" }] };
  const { turns } = await read([
    spans(
      span(
        "a",
        [0, 1],
        { "gen_ai.operation.name": "chat", "gen_ai.input.messages": [part("user", "Go")] },
        { status: { code: 2, message: "Error code: 429" } },
      ),
      span("b", [2, 3], {
        ...genAi([part("user", "Go")], asks),
        "gen_ai.system_instructions": [{ type: "text", content: "Be brief." }],
      }),
      span("c", [4, 5], {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.call.id": "c",
        "gen_ai.tool.call.result": "milk",
      }),
    ),
  ]);
  expect(turns[0].error?.kind).toBe("rate-limit");
  expect(sent(turns[1])).toEqual(["system: Be brief.", "user: Go"]);
  expect(turns[1].outcome?.results).toEqual([{ callId: "c", name: "read", text: "milk" }]);
});

test("spans without content cannot be replayed", async () => {
  const { header } = await read([spans(span("a", [0, 1], { "gen_ai.operation.name": "chat" }))]);
  expect(header).toMatchObject({ fidelity: "partial", notReplayable: expect.stringContaining("content capture") });
});

test("reads Jaeger's export", async () => {
  const tags = Object.entries(call("Go")).map(([key, value]) => ({ key, value }));
  const { turns } = await read([
    { data: [{ traceID: "t", spans: [{ spanID: "a", startTime: 1767323045e6, duration: 5000, tags }] }] },
  ]);
  expect(turns).toMatchObject([{ timestamp: "2026-01-02T03:04:05.000Z", latencyMs: 5, reply: { text: "Yes" } }]);
});

const bare = { "gen_ai.operation.name": "chat" };
const tool = (more = {}) => ({ "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "read", ...more });

test("where no messages were captured, the tools' spans give each turn its calls and results", async () => {
  const ran = (page: number) => tool({ "gen_ai.tool.call.arguments": { page }, "gen_ai.tool.call.result": `p${page}` });
  const { turns, warnings } = await read([
    spans(span("a", [0, 1], bare), span("x", [2, 3], ran(1)), span("b", [4, 5], bare), span("y", [6, 7], ran(2))),
  ]);
  expect(turns.map(({ reply, outcome }) => [reply?.toolCalls[0].args, outcome?.results[0].text])).toEqual([
    [{ page: 1 }, "p1"],
    [{ page: 2 }, "p2"],
  ]);
  expect(warnings).toEqual([]);
});

test("says which tools' runs and which replies it could not place", async () => {
  const strange = { ...call("Go"), "gen_ai.operation.name": "chta" };
  const { turns, warnings } = await read([
    spans(span("a", [0, 1], call("Go")), span("x", [2, 3], tool()), span("b", [4, 5], strange)),
  ]);
  expect(turns.map(({ reply }) => reply?.toolCalls)).toEqual([[]]);
  expect(warnings).toEqual([
    'Left out 1 tool call that no captured reply asks for, first "read" in span x.',
    "Could not read 1 model reply, at span b of the record at line 1.",
  ]);
});

test("reads OpenInference's finish reason, and adds the cache to an input count that lacks it", async () => {
  const attributes = {
    "openinference.span.kind": "LLM",
    "llm.output_messages.0.message.content": "Half a",
    "llm.finish_reason": "length",
    "llm.token_count.prompt": 5,
    "llm.token_count.prompt_details.cache_read": 90,
    "llm.token_count.prompt_details.cache_write": 10,
  };
  const { turns } = await read([spans(span("a", [0, 1], attributes))]);
  expect(turns).toMatchObject([{ reply: { finish: "length" }, usage: { input: 105, cached: 90, cacheWrite: 10 } }]);
});

test("reads spans as Python's SDK prints them", async () => {
  const printed = {
    context: { trace_id: "0x1", span_id: "0x2" },
    start_time: "2026-01-02T03:04:05.000000Z",
    end_time: "2026-01-02T03:04:06.500000Z",
    attributes: call("Go"),
  };
  const { turns } = await read(JSON.stringify(printed, null, 4));
  expect(turns).toMatchObject([{ timestamp: "2026-01-02T03:04:05.000Z", latencyMs: 1500, reply: { text: "Yes" } }]);
});

const flat = (ids: object) => ({ ...ids, start_time: 2e18, end_time: 2e18 + 2e9, attributes: call("Go") });

test.each([
  ["a list", JSON.stringify([flat({ trace_id: "1", span_id: "2" })])],
  ["under `spans`, with numbers for ids", JSON.stringify({ spans: [flat({ context: { trace_id: 1, span_id: 2 } })] })],
  [
    "a list of strings",
    JSON.stringify(
      [{}, call("Go")].map((attributes, at) =>
        JSON.stringify({ ...flat({ traceId: "1", spanId: `${at}` }), attributes }),
      ),
      null,
      2,
    ),
  ],
])("reads spans with plain attributes: %s", async (_, text) => {
  const { turns, warnings } = await read(text);
  expect([turns, warnings]).toMatchObject([[{ latencyMs: 2000, reply: { text: "Yes" } }], []]);
});

test("a call that is quoted with the id of its item, and not its own, is no fault", async () => {
  const asked = { role: "user", parts: [{ type: "text", content: "Go" }] };
  const asking = (id: string) => ({
    role: "assistant",
    parts: [{ type: "tool_call", id, name: "read", arguments: {} }],
  });
  const answer = { role: "tool", parts: [{ type: "tool_call_response", id: "call_1", response: "milk" }] };
  const faultsWith = async (id: string) =>
    faultsOf(
      await read([
        spans(
          span("a", [0, 1], { ...call("Go"), "gen_ai.output.messages": JSON.stringify([asking("call_1")]) }),
          span("b", [2, 3], { ...call("Go"), "gen_ai.input.messages": JSON.stringify([asked, asking(id), answer]) }),
        ),
      ]),
    );
  expect(await faultsWith(`fc_${"0a".repeat(24)}`)).toEqual([]);
  expect(await faultsWith("call_2")).toContain("adapter-fault 2-2");
});
