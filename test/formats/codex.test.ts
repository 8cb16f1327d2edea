import { describe, expect, test } from "vitest";
import { codexCall, codexItem, codexOutput, codexText, SAMPLES, TASK } from "./samples.ts";
import { callsOf, read, sent } from "./support.ts";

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

  const counted = (input_tokens: number, total: number) => ({
    type: "event_msg",
    payload: {
      type: "token_count",
      info: { last_token_usage: { input_tokens }, total_token_usage: { input_tokens: total } },
    },
  });
  const [a, b] = ["a", "b"].map((id) => [codexCall(id), codexOutput(id)].map(codexItem));

  test.each([
    ["after each call, and again later", [a[0], counted(5, 5), a[1], counted(5, 5), b[0], counted(7, 12), b[1]]],
    ["before each call", [counted(5, 5), ...a, counted(7, 12), ...b]],
    ["after one that the session inherited", [counted(3, 90), ...a, counted(5, 95), ...b, counted(7, 102)]],
  ])("gives each call its own counts when they come %s", async (_, lines) => {
    const { turns } = await read(lines);
    expect(turns.map(({ usage, alsoBilled }) => [usage?.input, alsoBilled])).toEqual([
      [5, undefined],
      [7, undefined],
    ]);
  });

  test("bills a call that wrote no items beside the one before it", async () => {
    const spent = (response_id: string, input_tokens: number) => ({
      type: "token_usage_record",
      payload: { response_id, usage: { input_tokens } },
    });
    const { turns } = await read([a[0], spent("r1", 5), a[1], counted(5, 5), spent("r2", 9)]);
    expect(turns).toMatchObject([{ responseId: "r1", usage: { input: 5 }, alsoBilled: [{ usage: { input: 9 } }] }]);
  });

  test("has the system prompt once, and forgets what the user took back", async () => {
    const { turns } = await read([
      { type: "session_meta", payload: { base_instructions: { text: "Be brief." } } },
      ...[codexText("developer", "Be brief."), codexText("user", "Typo"), codexText("assistant", "What?")].map(
        codexItem,
      ),
      { type: "event_msg", payload: { type: "thread_rolled_back", num_turns: 1 } },
      ...[codexText("user", "Fixed"), codexText("assistant", "Done.")].map(codexItem),
    ]);
    expect(sent(turns[1])).toEqual(["system: Be brief.", "user: Fixed"]);
  });

  test("a message from another agent is input, and ends the reply before it", async () => {
    const peer = {
      type: "agent_message",
      author: "/root/helper",
      content: [{ type: "input_text", text: "Found it." }],
    };
    const { turns } = await read(
      [codexText("assistant", "Waiting."), peer, codexText("assistant", "Done.")].map(codexItem),
    );
    expect(turns.map(sent)).toEqual([[], ["assistant: Waiting.", "user: Found it."]]);
  });

  test("reads what `codex exec --json` prints", async () => {
    const command = { id: "1", type: "command_execution", command: "make" };
    const { turns, header, end } = await read([
      { type: "thread.started", thread_id: "t" },
      { type: "item.completed", item: { id: "0", type: "agent_message", text: "Building." } },
      { type: "item.started", item: { ...command, status: "in_progress" } },
      { type: "item.completed", item: { ...command, aggregated_output: "no rule", exit_code: 2, status: "failed" } },
      { type: "item.completed", item: { id: "2", type: "agent_message", text: "It fails." } },
      { type: "turn.completed", usage: { input_tokens: 30, cached_input_tokens: 10, output_tokens: 4 } },
    ]);
    expect(turns.map(callsOf)).toEqual([[["command_execution", { command: "make" }]], []]);
    expect(turns[1].input.messages[1]).toMatchObject({ text: "no rule\nExit code 2", isError: true });
    expect(header).toMatchObject({ format: "codex", fidelity: "partial" });
    expect(end).toMatchObject({ status: "done", usage: { input: 30, cached: 10, output: 4 } });
  });
});

test("the calls that a fork copies have the ids that they have in its parent, and its own have new ones", async () => {
  const header = (id: string) => ({ type: "session_meta", payload: { id } });
  const answer = (total: number) => [
    codexItem(codexText("user", "Go")),
    codexItem(codexText("assistant", "Done.")),
    {
      type: "event_msg",
      payload: {
        type: "token_count",
        info: { last_token_usage: { input_tokens: 5 }, total_token_usage: { input_tokens: total } },
      },
    },
  ];
  const idsIn = async (records: unknown[]) => (await read(records)).turns.map(({ responseId }) => responseId);
  const parent = [header("parent"), ...answer(5)];
  const [[original], [copy, own], [stranger]] = await Promise.all(
    [parent, [header("fork"), ...parent, ...answer(10)], [header("other"), ...answer(5)]].map(idsIn),
  );
  expect(copy).toBe(original);
  expect(new Set([original, own, stranger, undefined]).size).toBe(4);
});
