import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { writeBlob } from "../../src/trace/blobs.ts";
import { tempFolder } from "../support/folders.ts";
import {
  asks,
  assistant,
  browserStep,
  claudeLine,
  claudeSays,
  codexCall,
  codexItem,
  codexOutput,
  codexText,
  geminiCall,
  result,
  SAMPLES,
  TASK,
  toolResult,
  toolUse,
  user,
  v1Action,
  v1Message,
  v1Observation,
} from "./samples.ts";
import { callsOf, jsonl, read, readPath, sent } from "./support.ts";

describe("Claude Code", () => {
  const says = (id: string, text: string) => claudeSays(id, { type: "text", text });

  test("joins a reply that is split over lines, even around a result", async () => {
    const { turns } = await read([
      claudeLine("1", null, user("Go")),
      claudeLine("2", "1", says("m1", "Reading.")),
      claudeLine("3", "2", claudeSays("m1", toolUse("a"))),
      claudeLine("4", "3", toolResult("a")),
      claudeLine("5", "3", claudeSays("m1", toolUse("b"))),
      claudeLine("6", "5", toolResult("b")),
      claudeLine("7", "6", says("m2", "Done.")),
    ]);
    expect(turns[0].usage).toEqual({ input: 10, output: 2, cached: 9 });
    expect(sent(turns[1])).toEqual(["user: Go", "assistant: Reading. read() read()", "tool: milk", "tool: milk"]);
  });

  test("follows compaction and edits, and counts a failed request as an attempt", async () => {
    const { turns } = await read([
      claudeLine("1", null, user("Go")),
      claudeLine("2", "1", claudeSays("m1", toolUse("a"))),
      claudeLine("3", "2", toolResult("a")),
      { type: "system", subtype: "compact_boundary", uuid: "4", parentUuid: null },
      claudeLine("5", "4", user("Summary")),
      claudeLine(
        "6",
        "5",
        { ...says("x", "API Error: 529 Overloaded"), model: "<synthetic>" },
        { isApiErrorMessage: true },
      ),
      claudeLine("7", "6", says("m2", "One.")),
      claudeLine("8", "7", user("Typo")),
      claudeLine("9", "8", says("m3", "Two.")),
      claudeLine("10", "7", user("Fixed")),
      claudeLine("11", "10", says("m4", "Three.")),
    ]);
    expect(turns[0].outcome?.results).toEqual([{ callId: "a", name: "read", text: "milk" }]);
    expect(sent(turns[1])).toEqual(["user: Summary"]);
    expect(turns[1].attempts?.map(({ error }) => error?.status)).toEqual([529, undefined]);
    expect(sent(turns[3])).toEqual(["user: Summary", "assistant: One.", "user: Fixed"]);
  });

  test("keeps a sub-agent's conversation apart", async () => {
    const { turns } = await read([
      claudeLine("1", null, user("Go")),
      claudeLine("2", "1", claudeSays("m1", toolUse("a"))),
      claudeLine("3", null, user("Help"), { isSidechain: true }),
      claudeLine("4", "3", says("m2", "Helped."), { isSidechain: true }),
      claudeLine("5", "2", toolResult("a")),
      claudeLine("6", "5", says("m3", "Done.")),
    ]);
    expect(turns.map((turn) => [turn.previous, ...sent(turn)])).toEqual([
      [null, "user: Go"],
      [null, "user: Help"],
      [1, "user: Go", "assistant: read()", "tool: milk"],
    ]);
  });
});

describe("Codex", () => {
  const tokens = (input_tokens: number) => ({
    type: "event_msg",
    payload: { type: "token_count", info: { last_token_usage: { input_tokens } } },
  });

  test("makes one turn of the items up to an output, and applies a compaction", async () => {
    const { turns } = await read([
      ...SAMPLES.codex.slice(0, 2),
      { type: "turn_context", payload: { model: "gpt" } },
      ...[
        { type: "reasoning" },
        { type: "web_search_call" },
        codexCall("a"),
        { type: "custom_tool_call", call_id: "b", name: "patch", input: "*** Begin" },
      ].map(codexItem),
      tokens(5),
      ...[codexOutput("b"), codexOutput("a")].map(codexItem),
      tokens(5),
      { type: "event_msg", payload: { type: "agent_message", message: "Twice" } },
      { type: "compacted", payload: { message: "Summary" } },
      codexItem(codexText("assistant", "Done.")),
    ]);
    expect(callsOf(turns[0])).toEqual([
      ["read", { path: "notes.txt" }],
      ["patch", "*** Begin"],
    ]);
    expect(turns[0]).toMatchObject({
      model: "gpt",
      usage: { input: 5 },
      outcome: { results: [{ callId: "a" }, { callId: "b" }] },
    });
    expect(turns.slice(1).map(sent)).toEqual([["system: Be brief.", `user: ${TASK}`, "user: Summary"]]);
  });

  test("a call whose result was not logged is still answered", async () => {
    const { turns } = await read(
      [codexCall("a"), codexText("user", "Stop"), codexText("assistant", "Stopped.")].map(codexItem),
    );
    expect(turns[1].input.messages.map(({ role, callId }) => callId ?? role)).toEqual(["assistant", "a", "user"]);
  });
});

describe("Gemini CLI", () => {
  const start = { sessionId: "s", projectHash: "p" };
  const said = (id: string, type: string, content: string) => ({ id, type, content });

  test("keeps a call that was rewound, but not in later inputs", async () => {
    const { turns } = await read([
      start,
      said("1", "user", "Go"),
      said("2", "gemini", "One."),
      said("3", "user", "Undo me"),
      said("4", "gemini", "Two."),
      { $rewindTo: "3" },
      said("5", "user", "Again"),
      said("6", "gemini", "Three."),
    ]);
    expect(turns.map(({ reply }) => reply?.text)).toEqual(["One.", "Two.", "Three."]);
    expect(sent(turns[2])).toEqual(["user: Go", "assistant: One.", "user: Again"]);
  });

  test("does not count again the replies that `$set` rewrites under new ids", async () => {
    const rewrite = { $set: { messages: [said("a", "user", "Summary"), said("b", "gemini", "One.")] } };
    const { turns } = await read([
      start,
      said("1", "user", "Go"),
      said("2", "gemini", "One."),
      rewrite,
      said("3", "gemini", "One."),
    ]);
    expect(turns.map(sent)).toEqual([["user: Go"], ["user: Summary", "assistant: One."]]);
  });

  test("a cancelled call is an error, and thoughts count as output", async () => {
    const { turns } = await read([
      {
        ...start,
        messages: [
          {
            id: "1",
            type: "gemini",
            toolCalls: [{ ...geminiCall("a"), result: null, status: "cancelled" }],
            tokens: { output: 2, thoughts: 3 },
          },
        ],
      },
    ]);
    expect(turns[0]).toMatchObject({
      usage: { output: 5, reasoning: 3 },
      outcome: { results: [{ text: "cancelled", isError: true }] },
    });
  });
});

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
