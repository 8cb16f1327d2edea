/** Pydantic AI, any-agent, AutoGen and Magentic-One. */
import { describe, expect, test } from "vitest";
import { assistant, user } from "../samples.ts";
import { callsOf, read, sent } from "../support.ts";
import { ANY_SPANS, anySpan, FILE, PYDANTIC_MESSAGES, request, response } from "./samples.ts";
import { faultsOf } from "./support.ts";

describe("Pydantic AI", () => {
  const prompt = (instructions: string) => request({ part_kind: "user-prompt", content: "Shop" }, { instructions });
  const answer = (more = {}) => response({ part_kind: "text", content: "Milk." }, more);

  test("only the latest instructions are sent", async () => {
    const { turns } = await read([prompt("Be brief."), answer(), prompt("Be kind."), answer()]);
    expect(sent(turns[1])).toEqual(["system: Be kind.", "user: Shop", "assistant: Milk.", "user: Shop"]);
  });

  test("a history whose first message is damaged is still one", async () => {
    const { header, warnings } = await read([{ messages: [{ ...prompt(""), kind: "requset" }, answer()] }]);
    expect([header.format, warnings.length]).toEqual(["pydantic-ai", 1]);
  });

  test("a retry is the call's failed result", async () => {
    const retry = request({
      part_kind: "retry-prompt",
      tool_name: "read",
      tool_call_id: "c1",
      content: [{ msg: "No" }],
    });
    const { turns } = await read(PYDANTIC_MESSAGES.with(2, retry));
    expect(turns[1].input.messages[2]).toMatchObject({ role: "tool", callId: "c1", isError: true });
  });

  test("a tool that the provider ran is no call, and one of an unknown kind is reported", async () => {
    const part = (part_kind: string) => response({ part_kind, tool_name: "search", args: {} });
    const { turns, warnings } = await read([prompt(""), part("builtin-tool-call"), part("new-call")]);
    expect(turns[0].reply).toMatchObject({ toolCalls: [], reasoning: expect.stringContaining("search") });
    expect(warnings).toEqual(["Could not read 1 tool call, at line 3."]);
  });

  test.each([
    [
      { request_tokens: 10, response_tokens: 2 },
      { input: 10, output: 2 },
    ],
    [
      { input_tokens: 10, cache_read_tokens: 8, cost: "0.5" },
      { input: 10, cached: 8, dollars: 0.5 },
    ],
    [{ input_tokens: 0, output_tokens: 0 }, undefined],
  ])("usage %j", async (usage, expected) => {
    expect((await read([prompt(""), answer({ usage })])).turns[0].usage).toEqual(expected);
  });
});

test("any-agent: a tool that ran is a call, even where the model's span lacks it", async () => {
  const extra = anySpan("execute_tool", {
    "tool.name": "list",
    "tool.args": JSON.stringify('{"path":"."}'),
    output: "a",
  });
  const { turns } = await read([{ spans: ANY_SPANS.toSpliced(2, 0, extra) }]);
  expect(callsOf(turns[0])).toEqual([
    ["read", FILE],
    ["list", { path: "." }],
  ]);
  expect(sent(turns[1]).slice(-2)).toEqual(["tool: milk", "tool: a"]);
});

describe("AutoGen's group chats", () => {
  const by = (name: string, content: string) => ({ ...user(content), name });
  const round = [
    by("Coder", "Try:\n```python\nprint(1)\n```"),
    by("Terminal", "exitcode: 0 (execution succeeded)\nCode output: 1"),
  ];

  test("an agent's message is a turn whatever its role, and code that ran is its call", async () => {
    const history = [{ ...assistant("Count"), name: "Boss" }, ...round, ...round, ...round];
    const run = await read([{ question: "Count", question_ID: "q1", is_correct: false, history }]);
    expect(run.header).toMatchObject({ format: "autogen", taskId: "q1" });
    expect(run.turns.map(callsOf)).toEqual(Array(3).fill([["run_code", { language: "python", code: "print(1)" }]]));
    expect(run.end).toMatchObject({ passed: false });
    expect(faultsOf(run)).toEqual(["loop 1-3"]);
  });

  test("a plain chat in which people have names is not one", async () => {
    const { header } = await read([by("Ann", "Hi"), { ...assistant("Hello"), name: "Bot" }, by("Ben", "Bye")]);
    expect(header.format).toBe("chat");
  });
});

test("Magentic-One: each of the orchestrator's calls is a turn, and its order a tool call", async () => {
  const thought = (content: string) => ({ role: "Orchestrator (thought)", content });
  const history = [
    { role: "human", content: "Shop" },
    thought("Initial plan: look"),
    thought("Updated Ledger: {}"),
    { role: "Orchestrator (-> WebSurfer)", content: "Open the list" },
    thought("Next speaker WebSurfer"),
    { role: "WebSurfer", content: "milk" },
    thought("Updated Ledger: {…}"),
    thought("Replan counter exceeded... Terminating."),
  ];
  const run = await read([{ history }]);
  expect(run.turns.map(callsOf)).toEqual([[], [["WebSurfer", { instruction: "Open the list" }]], []]);
  expect(sent(run.turns[2]).at(-1)).toBe("tool: milk");
  expect(run.end).toMatchObject({ status: "failed" });
  expect(faultsOf(run)).toEqual([]);
});

test("AutoGen: a call that has lost its name is still a call", async () => {
  const asking = { type: "ToolCallRequestEvent", source: "clerk", content: [{ id: "c1", arguments: "{}" }] };
  const { turns } = await read([{ type: "TextMessage", source: "user", content: "Shop" }, asking]);
  expect(turns.map(callsOf)).toEqual([[["", {}]]]);
});
