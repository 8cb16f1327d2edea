/** A file that holds no log is named for what it is, and soon. */
import { gzipSync } from "node:zlib";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { zipOf } from "./frameworks/zip.ts";
import { assistant, user } from "./samples.ts";
import { jsonl, read } from "./support.ts";

const database = (sql: string) => new Database(":memory:").exec(sql).serialize();

test.each([
  ["a number", "42", "it is JSON that holds no records"],
  ["a long list of words", JSON.stringify(Array(20_000).fill("a"), null, 1), "it is JSON that holds no records"],
  ["JSON in an unusual layout", '{"a":{"b":1}\n,"c":2}', "Its fields are: a, c"],
  ["YAML", "name: ci\non: [push]\n", "it is YAML, but not a VCR cassette"],
  ["YAML on one line", "{name: ci}\n", "it is plain text"],
  ["a damaged cassette", "interactions:\n- request: {\n", "a VCR cassette whose YAML is damaged"],
  ["a zip", zipOf({ "notes.txt": "milk" }), "a zip archive, but not an Inspect log"],
  ["a torn zip", zipOf({ "header.json": "{}" }).subarray(0, 50), "a damaged zip archive"],
  ["Playwright's trace", zipOf({ "trace.trace": "{}" }), "a Playwright trace"],
  ["a database", database("CREATE TABLE notes (text)"), "an SQLite database, but not opencode's"],
  ["AutoGen's database", database("CREATE TABLE chat_completions (invocation_id)"), "AutoGen's runtime log"],
  ["many headings", "# Notes  \n\n".repeat(100), "it is plain text"],
  ["a PDF", "%PDF-1.7\n", "(pdf)"],
  ["a table", "id,input\n1,hello\n", "a table (CSV or TSV)"],
  ["a pointer", "version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"],
  ["what Python prints", "[{'role': 'user'}]\n", "`json.dumps`"],
  ["Cline's Markdown", "**User:**\n\n<task>\nShop\n</task>\n", "api_conversation_history.json"],
  ["Cline's panel", '[{"ts":1,"type":"say","say":"text","text":"Shop"}]', "api_conversation_history.json"],
  ["AutoGen's console", "---------- TextMessage (user) ----------\nShop\n", "AutoGen's console"],
  ["aider's inputs", "\n# 2026-01-02 03:04:05.6\n+Shop\n", ".aider.chat.history.md"],
  ["a file of opencode's", '{"id":"msg_1","sessionID":"ses_1","role":"user"}', "give the whole storage folder"],
  ["a HAR", '{"log":{"creator":{},"entries":[]}}', "a HAR archive"],
  ["Langfuse's list", '{"htmlPath":"/t","input":"a","output":"b","observations":["o"]}', "without their observations"],
])("%s is named", async (_, content, words) => {
  await expect(read(content)).rejects.toMatchObject({ name: "UserError", message: expect.stringContaining(words) });
});

test.each([
  ["invalid lines", '{"a": b}\n'],
  ["words", "no\n"],
  ["numbers", "1\n"],
  ["blank lines", "\n"],
])("a file of nothing but %s is refused before its end", async (_, line) => {
  // A record at its very end would be found by a reader that went on.
  const ending = Buffer.from(jsonl([{ prompt: "a", response: "b" }]));
  await expect(read(gzipSync(Buffer.concat([Buffer.alloc(line.length << 21, line), ending])))).rejects.toThrow(
    "no trace",
  );
});

test("indented JSON in a fence is read, and the fence is skipped", async () => {
  const { turns, warnings } = await read(
    `\`\`\`json\n${JSON.stringify([user("Shop"), assistant("Milk.")], null, 2)}\n\`\`\``,
  );
  expect([turns.length, warnings.length]).toEqual([1, 2]);
});

test("JSON that was encoded twice, and zstd, are read", async () => {
  const text = JSON.stringify([user("Shop"), assistant("Milk.")]);
  // A frame of one block that is stored as it is.
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, text.length, 0, 0, 0]);
  header.writeUIntLE((text.length << 3) | 1, 6, 3);
  for (const content of [JSON.stringify(text), Buffer.concat([header, Buffer.from(text)])])
    expect((await read(content)).turns.map(({ reply }) => reply?.text)).toEqual(["Milk."]);
});
