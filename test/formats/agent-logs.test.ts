import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { writeBlob } from "../../src/trace/blobs.ts";
import { tempFolder } from "../support/folders.ts";
import {
  asks,
  assistant,
  browserStep,
  completion,
  result,
  SAMPLES,
  TASK,
  user,
  v1Action,
  v1Message,
  v1Observation,
} from "./samples.ts";
import { callsOf, jsonl, read, readPath, sent } from "./support.ts";

describe("OpenHands", () => {
  test("groups the actions of one response, and drops what a condensation forgot", async () => {
    const condensation = (forgotten_event_ids: string[], summary: string) => ({
      kind: "Condensation",
      source: "environment",
      forgotten_event_ids,
      summary,
    });
    const { turns } = await read([
      v1Message("user", user("Go")),
      ...[v1Action("a", "r1"), v1Action("b", "r1"), v1Observation("a"), v1Observation("b")],
      ...[v1Action("c"), v1Observation("c"), condensation(["a", "b", "a-seen"], "First")],
      ...[v1Action("d"), v1Observation("d"), condensation(["c-seen"], "Second")],
      v1Action("e"),
    ]);
    expect(turns.map(({ reply }) => reply?.toolCalls.length)).toEqual([2, 1, 1, 1]);
    expect(sent(turns[2])).toEqual(["user: Go", "user: First", "assistant: read()", "tool: milk"]);
    expect(sent(turns[3])).toEqual(["user: Go", "user: Second", "assistant: read()", "tool: milk"]);
  });

  test("follows a branch back to its parent, and has the tools and exit codes that the model had", async () => {
    const failed = { content: "no rule", metadata: { exit_code: 2 } };
    const { turns } = await read([
      {
        kind: "SystemPromptEvent",
        source: "agent",
        id: "s",
        system_prompt: "Be brief.",
        tools: [{ kind: "FileEditorTool" }],
      },
      ...[v1Action("a"), { ...v1Observation("a"), observation: failed }, v1Action("b"), v1Observation("b")],
      { ...v1Action("c"), parent_id: "a-seen" },
    ]);
    expect(sent(turns[2])).toEqual([
      "system: Be brief.",
      "assistant: read()",
      "tool: no rule\n[Command finished with exit code 2]",
    ]);
    expect(turns[2]).toMatchObject({ responseId: "c", input: { tools: [{ name: "file_editor" }] } });
  });

  test("takes the task, the counts and the grade from an evaluation's record", async () => {
    const metrics = {
      accumulated_cost: 0.5,
      token_usages: [{ response_id: "a", prompt_tokens: 9, cache_read_tokens: 4 }],
    };
    const { header, turns, end } = await read([
      {
        instance_id: "bug-7",
        history: [v1Action("a")],
        metrics,
        report: { resolved: false },
        error: "Agent got stuck",
      },
    ]);
    expect([header.taskId, turns[0].usage]).toEqual(["bug-7", { input: 9, cached: 4 }]);
    expect(end).toMatchObject({ status: "stuck", passed: false, usage: { dollars: 0.5 } });
  });

  test("reads early pairs of action and observation, a run for each record", async () => {
    const pair = [
      { source: "agent", action: "run", args: { command: "make", thought: "Build." } },
      { source: "agent", observation: "run", content: "ERROR: no rule" },
    ];
    const { runs, turns } = await read([{ history: [pair] }, { history: [pair] }]);
    expect(runs).toHaveLength(2);
    expect(callsOf(turns[0])).toEqual([["run", { command: "make" }]]);
    expect(turns[0].outcome?.results).toMatchObject([{ text: "ERROR: no rule", isError: true }]);
  });
});

describe("SWE-agent", () => {
  test("counts rejected replies, but not a demonstration or the harness's exit", async () => {
    const { turns, end } = await read([
      {
        info: { exit_status: "exit_cost" },
        trajectory: [
          { action: "", response: "I forgot the fence.", observation: "" },
          { action: "open a.py 10\n", response: "Opening.", observation: "1: pass" },
          { action: "", response: "Exit due to cost limit", observation: "" },
        ],
        history: [
          { ...assistant("Demo"), is_demo: true },
          user("Go"),
          { ...assistant("Opening."), action: "open a.py 10\n" },
          user("1: pass"),
        ],
      },
    ]);
    expect(turns.map(callsOf)).toEqual([[], [["open", "a.py 10"]]]);
    expect(turns.map(sent)).toEqual([
      ["assistant: Demo", "user: Go"],
      ["assistant: Demo", "user: Go"],
    ]);
    expect(turns.map(({ outcome }) => outcome?.results[0].isError)).toEqual([true, undefined]);
    expect(end).toMatchObject({ status: "limit" });
  });

  test("makes up no reason for a last rejected reply, which would hide a loop", async () => {
    const rejected = (...query: unknown[]) => ({ action: "", response: "Hm", observation: "", query });
    const trajectory = [rejected(user("Go")), rejected(user("Go"), assistant("Hm"), user("Use a tool!"))];
    const { turns } = await read([{ trajectory }]);
    expect(turns.map(({ outcome }) => outcome?.results[0].text)).toEqual(["Use a tool!", undefined]);
  });

  test("takes the input from `query`, which also says why a reply was rejected", async () => {
    const queries = [[user("Go")], [user("Go"), assistant("Hm"), user("Use a tool!")]];
    const { turns } = await read([{ trajectory: queries.map((query) => ({ action: "", response: "Hm", query })) }]);
    expect(sent(turns[1])).toEqual(["user: Go", "assistant: Hm", "user: Use a tool!"]);
    expect(turns[0].outcome?.results[0].text).toBe("Use a tool!");
  });
});

test("mini-swe-agent: the one fenced command is the call, and the next message its result", async () => {
  const fence = "```bash\nls -a\n```";
  const output = "<returncode>0</returncode>";
  const { header, turns } = await read(
    JSON.stringify([user("Go"), assistant(fence), user(output), assistant(`${fence}\n${fence}`)]),
  );
  expect(header.format).toBe("mini-swe-agent");
  expect(turns.map(callsOf)).toEqual([[["bash", { command: "ls -a" }]], []]);
  expect(turns[0].outcome?.results).toEqual([{ name: "bash", text: output }]);
  expect(turns[1].input.messages[1].toolCalls).toBeUndefined();
});

test("SWE-agent: the step that stands for a forfeit is no turn, and the totals are kept", async () => {
  const { turns, warnings, end } = await read([
    {
      trajectory: [
        { action: "ls", response: "Looking.", observation: "notes.txt" },
        { action: "", response: "Exiting due to forfeit" },
      ],
      info: { exit_status: "exit_forfeit", model_stats: { tokens_sent: 90, tokens_received: 7, instance_cost: 0.1 } },
    },
  ]);
  expect(turns).toHaveLength(1);
  expect(warnings).toEqual([expect.stringContaining("gave up")]);
  expect(end).toMatchObject({ status: "failed", usage: { input: 90, output: 7, dollars: 0.1 } });
});

test("mini-swe-agent: a rejected reply is a turn, and stays out of the history", async () => {
  const extra = { interrupt_type: "FormatError", response: completion(assistant("No command."), "r1"), cost: 0.25 };
  const messages = [user("Go"), { ...user("Use the tool."), extra }, asks("a", "bash")];
  const { turns } = await read([{ trajectory_format: "mini-swe-agent-1.1", messages }]);
  expect(turns[0]).toMatchObject({ responseId: "r1", reply: { text: "No command." }, usage: { dollars: 0.25 } });
  expect(sent(turns[1])).toEqual(["user: Go", "user: Use the tool."]);
});

test("ATIF: a step that called no model is history, and no turn", async () => {
  const metrics = { prompt_tokens: "9", cost_usd: 0.25, extra: { cache_creation_input_tokens: 4 } };
  const steps = [
    { source: "agent", message: "Scripted.", llm_call_count: 0 },
    { source: "agent", message: "Done.", metrics },
  ];
  const { turns } = await read([{ schema_version: "ATIF-v1.7", steps }]);
  expect(turns.map(sent)).toEqual([["assistant: Scripted."]]);
  expect(turns[0].usage).toEqual({ input: 9, dollars: 0.25, cacheWrite: 4 });
});

test("browser-use: a screenshot is read beside the log, and only under browser-use's own name", async () => {
  const folder = tempFolder();
  mkdirSync(join(folder, "screenshots"));
  for (const name of ["screenshots/step_1.png", "private.png"]) writeFileSync(join(folder, name), name);
  const history = ["C:\\Temp\\screenshots\\step_1.png", join(folder, "private.png")].map((screenshot_path, at) =>
    browserStep(at + 1, [{ wait: {} }], { state: { screenshot_path } }),
  );
  const path = join(folder, "history.json");
  writeFileSync(path, JSON.stringify({ history }));
  const pictures = async (alone: boolean) =>
    (await readPath(path, { alone })).turns.map(({ world }) => world?.screenshot?.toString());
  expect(await pictures(false)).toEqual(["screenshots/step_1.png", undefined]);
  expect(await pictures(true)).toEqual([undefined, undefined]);
});

test("in a chat list with no tool calls, a `tool` message answers the reply's text", async () => {
  const { turns } = await read([
    user("Go"),
    assistant("Run: ls"),
    { role: "tool", content: "a.txt" },
    assistant("Done."),
  ]);
  expect(sent(turns[1])).toEqual(["user: Go", "assistant: Run: ls", "user: a.txt"]);
});

test("a chat list that gives each call a message has one reply, if the results follow", async () => {
  const split = await read([user("Go"), assistant("Reading."), asks("a"), asks("b"), result("a"), result("b")]);
  expect(split.turns.map(({ reply }) => reply?.toolCalls.length)).toEqual([2]);
  expect(split.warnings).toEqual([expect.stringContaining("as part of the reply")]);
  expect((await read([user("Go"), asks("a"), asks("b")])).turns).toHaveLength(2);
});

test("a chat list keeps a call unanswered, and pairs reused ids by position", async () => {
  const { turns } = await read([user("Go"), asks("a"), asks("a"), result("a", "one"), asks("a"), result("a", "two")]);
  expect(sent(turns[1])).toEqual(["user: Go", "assistant: read()"]);
  expect(turns[2].outcome?.results.map(({ text }) => text)).toEqual(["two"]);
});

describe("browser-use", () => {
  test("names the element, parts the message, and sees a failure among the content", async () => {
    const { turns } = await read([
      {
        history: [
          browserStep(1, [{ click: { index: 1 } }], {
            result: [{ extracted_content: "Element index 1 not available" }],
          }),
          browserStep(2, [], { model_output: null, result: [{ error: "429 RESOURCE_EXHAUSTED" }] }),
        ],
      },
    ]);
    expect(turns[0].reply?.toolCalls[0].target).toBe('a "Notes" at html/body/a');
    expect(turns[0].input.messages.map(({ section }) => section)).toEqual(["history", "task", "plan", "page"]);
    expect(turns[0].outcome?.results[0].isError).toBe(true);
    expect(turns[1].error).toMatchObject({ kind: "rate-limit", status: 429 });
  });

  test("an older history keeps its screenshots, and cannot be replayed", async () => {
    const step = {
      model_output: { current_state: { memory: "None" }, action: [{ done: {} }] },
      result: [{ is_done: true, extracted_content: "Milk." }],
      state: { screenshot: "AAEC" },
    };
    const { header, turns, end } = await read([{ history: [step] }]);
    expect(header.notReplayable).toMatch(/neither the page text nor the task/);
    expect(turns[0].world?.screenshot).toEqual(Buffer.from([0, 1, 2]));
    expect(end).toMatchObject({ status: "done", answer: "Milk." });
  });
});

test("ATIF: copied context and harness events are not turns, and one screen answers a batch", async () => {
  const tool_calls = ["a", "b"].map((tool_call_id) => ({ tool_call_id, function_name: "keys" }));
  const { turns } = await read([
    {
      schema_version: "ATIF-v1.7",
      steps: [
        { source: "system", message: "Be brief." },
        { source: "agent", message: "Earlier.", is_copied_context: true },
        { source: "agent", tool_calls, observation: { results: [{ content: "screen" }] } },
        { source: "system", message: "hook fired" },
        { source: "agent", message: "One." },
        {
          source: "system",
          extra: { context_management: { boundary: "replace" } },
          observation: { results: [{ content: "Summary" }] },
        },
        { source: "agent", message: "Two." },
      ],
    },
  ]);
  expect(turns.slice(1).map(sent)).toEqual([
    ["system: Be brief.", "assistant: Earlier.", "assistant: keys() keys()", "tool:", "tool: screen"],
    ["system: Be brief.", "user: Summary"],
  ]);
});

describe("our own trace", () => {
  test("keeps its source, and resolves its pointers", async () => {
    const { header, turns } = await read(SAMPLES.turnscope);
    expect(header.source).toBe("record");
    expect(sent(turns[1])).toEqual([`user: ${TASK}`, "tool: milk"]);
    expect(turns[1]).toMatchObject({ input: { tools: [{ name: "read" }] }, http: { request: "second body" } });
  });

  test("brings the blobs beside it, and nothing outside them", async () => {
    const folder = tempFolder();
    writeFileSync(join(folder, "private.txt"), "private");
    const turn = (number: number, blob: string) => ({
      type: "turn",
      turn: number,
      world: { kind: "text", blob },
      input: { messages: [] },
    });
    const records = [SAMPLES.turnscope[0], turn(1, writeBlob(folder, "page", "txt")), turn(2, "../private.txt")];
    writeFileSync(join(folder, "trace.gz"), gzipSync(jsonl(records)));
    const { turns } = await readPath(join(folder, "trace.gz"));
    expect(turns.map(({ world }) => world?.content)).toEqual(["page", undefined]);
  });

  test("from a newer version is refused by name", async () => {
    await expect(read([{ type: "run", version: 99 }])).rejects.toThrow("format version 99");
  });
});

test("tau-bench: the task is what the simulated user was told, which is the same in each trial", async () => {
  const messages = [user("Hi there!"), assistant("Hello.")];
  const first = await read([{ task_id: 1, traj: messages, info: { task: { instruction: "Book a flight" } } }]);
  const tasks = [{ id: "1", user_scenario: { instructions: { reason_for_call: "Book a flight" } } }];
  const second = await read([{ tasks, simulations: [{ task_id: "1", messages }] }]);
  expect([first.header.task, second.header.task]).toEqual(["Book a flight", "Book a flight"]);
});

test("a run that ended before any reply is mentioned, with its reason", async () => {
  const crashed = { task_id: 2, reward: 0, traj: [], info: { error: "No route to host" } };
  const said = "Left out a run that ended before the model answered (No route to host)";
  expect((await read([{ task_id: 1, traj: [user("Hi"), assistant("Hello.")] }, crashed])).warnings).toEqual([
    `${said}, at line 2.`,
  ]);
  await expect(read([crashed])).rejects.toThrow(said);
});

test("in a chat list, a call may hold its own result, and messages with one id are one reply", async () => {
  const asking = (id: string) => ({
    ...assistant([{ type: "tool_use", id, name: "read", result: { output: id } }]),
    id: "m",
  });
  const { turns } = await read([user("Go"), asking("a"), asking("b"), { ...assistant("Done."), id: "n" }]);
  expect(turns.slice(1).map(sent)).toEqual([["user: Go", "assistant: read() read()", "tool: a", "tool: b"]]);

  const gap = assistant([...asking("a").content, { type: "tool_use", id: "b", name: "read" }]);
  const partly = await read([user("Go"), gap, assistant("Done.")]);
  expect(partly.turns[1].input.messages.map(({ callId }) => callId)).toEqual([undefined, undefined, "a", "b"]);
});

test.each([
  [" SUBMITTED.", "done", []],
  ["submitted (exit_cost)", "limit", []],
  ["RateLimitError", "failed", []],
  ["Sumbitted", "failed", ['Took the unknown status "Sumbitted" for a failure, at line 1.']],
])("the exit status %j is read as %s", async (exit_status, status, said) => {
  const messages = [user("Go"), assistant("Done.")];
  const { end, warnings } = await read([{ trajectory_format: "mini-swe-agent-1", info: { exit_status }, messages }]);
  expect([end, warnings]).toMatchObject([{ status }, said]);
});
