import { describe, expect, test } from "vitest";
import { asks, assistant, completion, result, toolCall, user } from "./samples.ts";
import { callsOf, read, sent } from "./support.ts";

const first = async (record: unknown) => (await read([record])).turns[0];

describe("field names", () => {
  test.each([
    { prompt: "Go", response: "Yes", dom_state: "<p>a</p>" },
    { input: "Go", output: "Yes", dom: "<p>a</p>" },
    { messages: [user("Go")], rawResponse: "Yes", domState: { html: "<p>a</p>" } },
    { Prompt: "Go", Completion: { text: "Yes" }, HTML: "<p>a</p>" },
    { event: "llm_call", data: { input: [user("Go")], output: assistant("Yes"), html: "<p>a</p>" } },
    {
      request: { url: "/v1", body: { messages: [user("Go")] } },
      response: completion(assistant("Yes")),
      dom: "<p>a</p>",
    },
  ])("reads %j", async (record) => {
    const turn = await first(record);
    expect([sent(turn), turn.reply?.text]).toEqual([["user: Go"], "Yes"]);
    expect(turn.world).toMatchObject({ kind: "html", content: "<p>a</p>" });
  });

  test.each([
    { tool_calls: [{ name: "click", args: { id: "ship" } }] },
    { toolCalls: [{ function: { name: "click", arguments: '{"id":"ship"}' } }] },
    { tool_calls: '[{"tool":"click","input":{"id":"ship"}}]' },
    { action: { type: "click", id: "ship" } },
    { action: { click: { id: "ship" } } },
    { parsed_action: "click", parsed_args: { id: "ship" }, error: false },
    { response: { text: "", functionCalls: [{ name: "click", args: { id: "ship" } }] } },
  ])("reads the call in %j", async (fields) => {
    expect(callsOf(await first({ prompt: "Go", ...fields }))).toEqual([["click", { id: "ship" }]]);
  });

  test("Gemini's own tools are known by their keys", async () => {
    const request = { contents: [{ role: "user", parts: [{ text: "Go" }] }], tools: [{ computerUse: {} }] };
    expect((await first({ request, response: "Yes" })).input.tools).toEqual([{ name: "computerUse" }]);
  });

  test("what stands beside the messages is kept apart from what was sent", async () => {
    const turn = await first({
      system_prompt: "Be brief.",
      messages: [user("Go")],
      tools: ["click"],
      temperature: 0.5,
      cost: 3,
      output: "Yes",
      input_tokens: 7,
      latency_sec: 1.5,
    });
    expect(sent(turn)).toEqual(["system: Be brief.", "user: Go"]);
    expect(turn).toMatchObject({ usage: { input: 7 }, latencyMs: 1500, input: { tools: [{ name: "click" }] } });
    expect(turn.input.params).toEqual({ temperature: 0.5 });
  });

  test("JSON that the model wrote stays its text", async () => {
    const action = { action: "type", text: "Oslo" };
    expect((await first({ prompt: "Go", response: action })).reply?.text).toBe(JSON.stringify(action));
    expect((await first({ prompt: "Go", response: '{"error":"lost"}' })).reply?.text).toBe('{"error":"lost"}');
  });
});

describe("a mapping", () => {
  const log = [{ q: "Go", a: { said: ["Yes"] }, input: "a label" }];

  test("is asked for with the fields that were found", async () => {
    await expect(read([{ q: "Go", a: { said: "Yes" } }])).rejects.toMatchObject({
      message: expect.stringContaining("q, a, a.said"),
      cure: expect.stringContaining("--map prompt=FIELD"),
    });
    expect((await read(log)).warnings).toEqual([expect.stringMatching(/no replies.*q, a, input.*--map/)]);
  });

  test("takes paths, and wins over the usual names", async () => {
    const { turns } = await read(log, { prompt: "q", response: "a.said[0]" });
    expect([sent(turns[0]), turns[0].reply?.text]).toEqual([["user: Go"], "Yes"]);
  });

  test("is checked", async () => {
    await expect(read(log, { prompt: "question" })).rejects.toThrow(/no field question.*q, a/);
    await expect(read(log, { colour: "q" })).rejects.toThrow("--map knows no role colour.");
  });
});

describe("failures", () => {
  test.each([
    [{ error: "Error code: 429 - slow down" }, { kind: "rate-limit", status: 429 }],
    [{ response: { error: { message: "Overloaded", code: 503 } } }, { kind: "server", status: 503 }],
    [{ response: { status: 401, body: "No key" } }, { kind: "auth", status: 401 }],
    [{ response: null, error: { message: "Request timed out" } }, { kind: "timeout" }],
  ])("%j is a failed call", async (fields, error) => {
    const turn = await first({ prompt: "Go", ...fields });
    expect(turn.error).toMatchObject(error);
    expect(turn.reply).toBeUndefined();
  });

  test("an error beside a reply is the action's", async () => {
    const failed = await first({ prompt: "Go", action: "click", error: "No such element" });
    expect(failed.error).toBeUndefined();
    expect(failed.outcome?.results).toEqual([{ name: "click", text: "No such element", isError: true }]);
    const unparsed = await first({ prompt: "Go", raw_response: "Hm", parsed_action: "wait", error: true });
    expect(unparsed.reply).toEqual({ text: "Hm", toolCalls: [], finish: "malformed" });
  });
});

describe("runs", () => {
  const calls = (ids: string[]) => ids.map((run_id, at) => ({ run_id, prompt: `${at}`, response: "ok" }));

  test("an id tells interleaved runs apart", async () => {
    const { runs } = await read(calls(["a", "b", "a", "b", "a"]));
    expect(runs.map(({ turns }) => turns.flatMap(sent).join())).toEqual(["user: 0,user: 2,user: 4", "user: 1,user: 3"]);
  });

  test("runs are numbered in the order that they start", async () => {
    const { runs } = await read(calls(["a", "b", "b", "a"]));
    expect(runs.map(({ header }) => header.task)).toEqual(["0", "1"]);
  });

  test("an id that never repeats is not a run's", async () => {
    expect((await read(calls(["a", "b", "c", "d"]))).runs).toHaveLength(1);
  });

  test("previews cannot be replayed", async () => {
    const { header } = await read([{ prompt_preview: "Go", input_tokens: 3 }]);
    expect(header).toMatchObject({ fidelity: "partial", notReplayable: expect.stringContaining("preview") });
  });
});

describe("a history that is sent again", () => {
  const history = [user("Go"), ...["a", "b", "c"].flatMap((id) => [asks(id), result(id)])];
  const logOf = (inputs: unknown[][]) => inputs.map((messages) => ({ messages, response: "ok" }));

  test("is passed on as only what is new", async () => {
    const { drafts } = await read(logOf([1, 3, 5].map((length) => history.slice(0, length))));
    expect(drafts.map((draft) => draft.type === "turn" && [draft.keep, draft.input.messages.length])).toEqual([
      [undefined, 1],
      [1, 2],
      [3, 2],
    ]);
  });

  test("is decoded once when a window slides over it", async () => {
    const { turns } = await read(logOf([history.slice(0, 5), [history[0], ...history.slice(3)]]));
    expect(turns[1].input.messages.map(({ callId }) => callId)).toEqual([undefined, undefined, "b", undefined, "c"]);
    expect(turns[1].input.messages[2]).toBe(turns[0].input.messages[4]);
  });

  test("shows an edit further up, and a changed system prompt", async () => {
    const edited = history.slice(0, 5).with(2, result("a", "[cut]"));
    const { turns } = await read([
      ...logOf([history.slice(0, 3), edited]),
      { system: "New", messages: [...edited, asks("c")], response: "ok" },
    ]);
    expect(sent(turns[1])[2]).toBe("tool: [cut]");
    expect(sent(turns[2])).toEqual(["system: New", ...sent(turns[1]), "assistant: read()"]);
  });

  test("gives the replies when only requests were logged", async () => {
    const { turns } = await read([1, 3, 5].map((length) => ({ messages: history.slice(0, length) })));
    expect(turns.map(({ reply }) => reply?.toolCalls[0].id)).toEqual(["a", "b", undefined]);
  });
});

test("reads LangChainGo's calls and results, and what a record says that it cost", async () => {
  const call = { type: "tool_call", tool_call: toolCall("a") };
  const answer = { type: "tool_response", tool_response: { tool_call_id: "a", name: "read", content: "milk" } };
  const asked = { role: "human", text: "Go" };
  const history = [asked, { role: "ai", parts: [call] }, { role: "tool", parts: [answer] }];
  const { turns, header, warnings } = await read([
    { task_id: 7, cost: 0.25, data: { prompt: [asked], response: "", tool_calls: [call] } },
    { task_id: 7, data: { prompt: history, response: completion(assistant("Milk."), "r2") } },
  ]);
  expect(callsOf(turns[0])).toEqual([["read", { path: "notes.txt" }]]);
  expect(sent(turns[1])).toEqual(["user: Go", "assistant: read()", "tool: milk"]);
  expect([header.taskId, turns[0].usage, turns[1].responseId, warnings]).toEqual(["7", { dollars: 0.25 }, "r2", []]);
});

test("a task id that changes within a run is not the run's", async () => {
  const { header } = await read(["plan", "work"].map((task_id) => ({ task_id, prompt: "Go", response: "Yes." })));
  expect(header.taskId).toBeUndefined();
});

test("reads a reply of Bedrock's Converse", async () => {
  const message = assistant([{ toolUse: { toolUseId: "a", name: "read", input: {} } }]);
  expect(callsOf(await first({ prompt: "Go", response: { output: { message }, stopReason: "tool_use" } }))).toEqual([
    ["read", {}],
  ]);
});

test("a request is known under any name, and a reply may be a list of one", async () => {
  const { turns, warnings } = await read([
    { sent_with: { model: "m", messages: [user("Go")] } },
    { outputs: [{ message: "Looking.", tool_calls: [{ name: "read", args: {} }] }] },
  ]);
  expect([turns, warnings]).toMatchObject([
    [{ model: "m", reply: { text: "Looking.", toolCalls: [{ name: "read" }] } }],
    [],
  ]);
});
