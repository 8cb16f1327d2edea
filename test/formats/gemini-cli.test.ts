import { describe, expect, test } from "vitest";
import { geminiCall, user } from "./samples.ts";
import { read, sent } from "./support.ts";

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

  test("gives each call its own result when a resumed session lists them all under each", async () => {
    const result = ["a", "b"].map((id) => ({
      functionResponse: { id, name: "read", response: { output: `file ${id}` } },
    }));
    const toolCalls = ["a", "b"].map((id) => ({ ...geminiCall(id), result }));
    const { turns } = await read([{ id: "1", type: "gemini", content: "", toolCalls }]);
    expect(turns[0].outcome?.results.map(({ text }) => text)).toEqual(["file a", "file b"]);
  });

  test("joins the fragments of `stream-json`, up to each result", async () => {
    const fragment = (content: string) => ({ type: "message", role: "assistant", content, delta: true });
    const { turns, end } = await read([
      { type: "init", session_id: "s", model: "gemini" },
      { type: "message", ...user("Go") },
      ...[fragment("Read"), fragment("ing.")],
      { type: "tool_use", tool_name: "read", tool_id: "a", parameters: {} },
      { type: "tool_result", tool_id: "a", status: "success", output: "milk" },
      fragment("Milk."),
      { type: "result", status: "success", stats: { input_tokens: 30, output_tokens: 4, total_tokens: 40 } },
    ]);
    expect(turns.map(sent)).toEqual([["user: Go"], ["user: Go", "assistant: Reading. read()", "tool: milk"]]);
    expect(end).toMatchObject({ status: "done", usage: { input: 30, output: 10 } });
  });
});
