import { describe, expect, test } from "vitest";
import { claudeLine, claudeSays, toolResult, toolUse, user } from "./samples.ts";
import { read, sent } from "./support.ts";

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

  const attached = (uuid: string, attachment: object, words?: string) => ({
    type: "attachment",
    uuid,
    attachment,
    rendered: words && [{ content: words }],
  });

  test("takes the system prompt, the tools and the reminders from attachments", async () => {
    const snapshot = { type: "prompt_snapshot", systemPrompt: ["Be brief.", "Be kind."] };
    const tools = [{ name: "read", schema: { name: "read", input_schema: { type: "object" } } }];
    const { turns, header, warnings } = await read([
      claudeLine("1", null, user("Go")),
      attached("2", { type: "date" }, "<system-reminder>Monday</system-reminder>"),
      attached("3", snapshot),
      { type: "api-request-blob", message: user("Go") },
      claudeLine("4", "3", claudeSays("m1", toolUse("a"))),
      claudeLine("5", "4", toolResult("a")),
      attached("6", { ...snapshot, tools }),
      attached("7", { type: "queued_command", prompt: "Hurry" }),
      { type: "system", subtype: "away_summary", uuid: "8", content: "For the user's eyes." },
      claudeLine("9", "8", says("m2", "Done.")),
    ]);
    const opening = ["system: Be brief.\n\nBe kind.", "user: Go", "user: <system-reminder>Monday</system-reminder>"];
    expect(sent(turns[1])).toEqual([...opening, "assistant: read()", "tool: milk", "user: Hurry"]);
    expect(turns[0]).toMatchObject({ responseId: "m1", input: { tools: [{ name: "read" }] } });
    expect([header.task, warnings]).toEqual(["Go", []]);
  });

  test.each([
    { preservedMessages: { anchorUuid: "6", uuids: ["2", "3", "4"] } },
    { preservedSegment: { anchorUuid: "6", headUuid: "2", tailUuid: "4" } },
  ])("puts what a compaction preserves after its summary", async (compactMetadata) => {
    const { turns } = await read([
      claudeLine("1", null, user("Go")),
      claudeLine("2", "1", says("m1", "Reading.")),
      claudeLine("3", "2", claudeSays("m1", toolUse("a"))),
      claudeLine("4", "3", toolResult("a")),
      { type: "system", subtype: "compact_boundary", uuid: "5", compactMetadata },
      claudeLine("6", "5", user("Summary"), { isCompactSummary: true }),
      claudeLine("7", "6", says("m2", "Done.")),
    ]);
    expect(sent(turns[1])).toEqual(["user: Summary", "assistant: Reading. read()", "tool: milk"]);
  });

  test("clears the results that a micro-compaction names", async () => {
    const { turns } = await read([
      claudeLine("1", null, claudeSays("m1", toolUse("a"))),
      claudeLine("2", "1", toolResult("a")),
      claudeLine("3", "2", claudeSays("m2", toolUse("b"))),
      claudeLine("4", "3", toolResult("b")),
      { type: "system", subtype: "microcompact_boundary", microcompactMetadata: { compactedToolIds: ["a"] } },
      claudeLine("5", "4", says("m3", "Done.")),
    ]);
    expect(sent(turns[2]).filter((line) => line.startsWith("tool"))).toEqual([
      "tool: [Old tool result content cleared]",
      "tool: milk",
    ]);
  });

  test("bills the echoes of a sub-agent once, and says that they are not turns", async () => {
    const echo = (message: unknown) => ({ type: "progress", data: { type: "agent_progress", message: { message } } });
    const { turns, warnings } = await read([
      claudeLine("1", null, claudeSays("m1", toolUse("a"))),
      ...[claudeSays("s1", toolUse("x")), claudeSays("s1", toolUse("y")), toolResult("x")].map(echo),
    ]);
    expect(turns).toMatchObject([{ alsoBilled: [{ responseId: "s1", usage: { input: 10 } }] }]);
    expect(warnings).toEqual([
      expect.stringMatching(/2 tool calls, 1 tool result of sub-agents.* line 2, line 3, line 4/),
    ]);
  });

  test("in stream-json, a sub-agent does not split the reply that started it, and the last line has the totals", async () => {
    const counts = { inputTokens: 5, outputTokens: 70, cacheReadInputTokens: 20, costUSD: 0.25 };
    const { turns, header, end } = await read([
      { type: "system", subtype: "init" },
      claudeLine("1", null, claudeSays("m1", toolUse("a"))),
      claudeLine("2", null, says("s1", "Helped."), { parent_tool_use_id: "a" }),
      claudeLine("3", null, claudeSays("m1", toolUse("b"))),
      claudeLine("4", null, says("m2", "Done.")),
      { type: "result", subtype: "error_max_turns", modelUsage: { claude: counts } },
    ]);
    expect(turns.map(({ responseId }) => responseId)).toEqual(["m1", "s1", "m2"]);
    expect(header.fidelity).toBe("partial");
    expect(end).toMatchObject({ status: "limit", usage: { input: 25, output: 70, cached: 20, dollars: 0.25 } });
  });
});
