import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { tempFolder } from "../../support/folders.ts";
import { TASK } from "../samples.ts";
import { callsOf, read, readPath, saved, sent } from "../support.ts";
import { FILE, OPENCODE_MESSAGES, openMessage, openTool, text } from "./samples.ts";
import { faultsOf, folderOf } from "./support.ts";

const exported = (...messages: unknown[]) => read([{ info: { id: "ses_1" }, messages }]);
const [ASKED, CALLED, ANSWERED] = OPENCODE_MESSAGES;

function databaseOf(tables: Record<string, Record<string, unknown>[]>) {
  const path = join(tempFolder(), "opencode.db");
  const db = new Database(path);
  db.pragma("journal_mode = WAL");
  for (const [table, rows] of Object.entries(tables)) {
    const columns = Object.keys(rows[0]);
    db.exec(`CREATE TABLE ${table} (${columns})`);
    const insert = db.prepare(`INSERT INTO ${table} VALUES (${columns.map(() => "?")})`);
    for (const row of rows)
      insert.run(Object.values(row).map((value) => (typeof value === "object" ? JSON.stringify(value) : value)));
  }
  db.close();
  return path;
}

const session = [{ id: "ses_1", time_created: 1 }];
const PARTS = OPENCODE_MESSAGES.flatMap(({ info, parts }) =>
  parts.map((data, at) => ({ id: `prt_${at}`, message_id: info.id, data })),
);
const current = () =>
  databaseOf({
    session,
    message: OPENCODE_MESSAGES.map(({ info }, at) => ({
      id: info.id,
      session_id: "ses_1",
      time_created: at,
      data: info,
    })),
    part: PARTS,
  });

const filesOf = (messages: string, parts: string) =>
  Object.fromEntries([
    ...OPENCODE_MESSAGES.map(({ info }) => [`${messages}/ses_1/${info.id}.json`, info]),
    ...PARTS.map(({ id, message_id, data }) => [`${parts}/${message_id}/${id}.json`, data]),
  ]);

const goRow = (id: number, role: string, type: string, data: object) => ({
  id: `${id}`,
  session_id: "s",
  role,
  created_at: 1,
  parts: [{ type, data }],
});

const STORES: Record<string, () => string> = {
  "its database": current,
  "its database, gzipped": () => saved(gzipSync(readFileSync(current()))),
  "its table of typed messages": () =>
    databaseOf({
      session,
      session_message: Object.entries({
        1: { text: TASK },
        2: {
          content: [
            {
              type: "tool",
              id: "c1",
              name: "read",
              state: { status: "completed", input: FILE, content: [text("milk")] },
            },
          ],
        },
        3: { content: [text("Milk.")] },
      }).map(([id, data]) => ({ id, session_id: "ses_1", type: id === "1" ? "user" : "assistant", data })),
    }),
  "the database of its Go version": () =>
    databaseOf({
      sessions: [{ id: "s", message_count: 4, created_at: 1 }],
      messages: [
        goRow(1, "user", "text", { text: TASK }),
        goRow(2, "assistant", "tool_call", { id: "c1", name: "read", input: JSON.stringify(FILE) }),
        goRow(3, "tool", "tool_result", { tool_call_id: "c1", content: "milk" }),
        goRow(4, "assistant", "text", { text: "Milk." }),
      ],
    }),
  "its storage folder": () => folderOf({ "session/p/ses_1.json": {}, ...filesOf("message", "part") }),
  "a project's storage folder": () =>
    folderOf({ "session/info/ses_1.json": {}, ...filesOf("session/message", "session/part/ses_1") }),
  "messages that hold their parts": () =>
    folderOf({
      "session/info/ses_1.json": {},
      "session/message/ses_1/msg_1.json": { role: "user", parts: [text(TASK)] },
      "session/message/ses_1/msg_2.json": {
        role: "assistant",
        parts: [
          { type: "step-start" },
          {
            type: "tool-invocation",
            toolInvocation: { state: "result", toolCallId: "c1", toolName: "read", args: FILE, result: "milk" },
          },
          { type: "step-start" },
          text("Milk."),
        ],
      },
    }),
  "a transcript": () =>
    saved(
      [
        "# Notes\n\n**Session ID:** ses_1",
        `## User\n\n${TASK}`,
        `## Assistant (Build · M · 1.0s)\n\n**Tool: read**\n\n**Input:**\n\`\`\`json\n${JSON.stringify(FILE)}\n\`\`\`\n\n**Output:**\n\`\`\`\nmilk\n\`\`\``,
        "## Assistant\n\nMilk.",
        "",
      ].join("\n\n---\n\n"),
    ),
};

test.each(Object.entries(STORES))("reads %s", async (_, store) => {
  const { header, turns, warnings } = await readPath(store());
  expect(header).toMatchObject({ format: "opencode", task: TASK });
  expect(turns.map(callsOf)).toEqual([[["read", FILE]], []]);
  expect(sent(turns[1])).toEqual([`user: ${TASK}`, "assistant: read()", "tool: milk"]);
  expect(turns[1].reply?.text).toBe("Milk.");
  expect(warnings).toEqual([]);
});

test("calls in a transcript without their arguments do not pass for one call", async () => {
  const reply = "---\n\n## Assistant\n\n**Tool: read**\n\n";
  const run = await read(`# Notes\n\n**Session ID:** ses_1\n\n${reply.repeat(4)}`);
  expect(run.turns).toHaveLength(4);
  expect(faultsOf(run)).toEqual([]);
});

test("the events that a run prints are turns, its errors too, and opencode's own prompts are not", async () => {
  const event = (more: object) => ({ type: "text", sessionID: "ses_1", timestamp: 1_767_000_000_000, ...more });
  const { header, turns } = await read([
    event({ part: { ...openTool("c1"), messageID: "a" } }),
    event({ part: { ...text("Continue."), messageID: "b", synthetic: true } }),
    event({ type: "error", error: { name: "APIError", data: { message: "Slow down", statusCode: 429 } } }),
  ]);
  expect(header.notReplayable).toMatch(/holds no prompts/);
  expect(turns.map(({ error }) => error?.status)).toEqual([undefined, 429]);
  expect(sent(turns[1])).toEqual(["assistant: read()", "tool: milk", "user: Continue."]);
});

describe("an export", () => {
  test("counts the cache's and the reasoning's tokens in", async () => {
    const tokens = { total: 120, input: 10, output: 15, reasoning: 5, cache: { read: 60, write: 30 } };
    const { turns } = await exported(ASKED, openMessage("2", "assistant", [text("Milk.")], { tokens, cost: 0.5 }));
    expect(turns[0].usage).toEqual({ input: 100, output: 20, reasoning: 5, cached: 60, cacheWrite: 30, dollars: 0.5 });
  });

  test("follows a compaction", async () => {
    const asks = openMessage("3", "user", [{ type: "compaction" }]);
    const summary = openMessage("4", "assistant", [text("So far.")], { summary: true });
    const { turns } = await exported(ASKED, CALLED, asks, summary, ANSWERED);
    expect(sent(turns[2])).toEqual(["user: What did we do so far?", "assistant: So far."]);
  });

  test("clears a result from the time that opencode did", async () => {
    const at = (created: number) => openMessage("x", "assistant", [text("Hm.")], { time: { created } });
    const called = openMessage("2", "assistant", [openTool("c1", { time: { compacted: 2e12 } })]);
    const { turns } = await exported(ASKED, called, at(1.9e12), at(2.1e12));
    expect(turns.map((turn) => sent(turn)[2])).toEqual([
      undefined,
      "tool: milk",
      "tool: [Old tool result content cleared]",
    ]);
  });

  test("loses only the part that is damaged, and says so", async () => {
    const { turns, warnings } = await exported(ASKED, openMessage("2", "assistant", [{}, text("Milk.")]));
    expect(turns[0].reply?.text).toBe("Milk.");
    expect(warnings).toEqual(["Skipped message 2, part 1 of the record at line 1: it has no type."]);
  });
});

test("a result is kept whatever its status is called", async () => {
  const { turns } = await exported(
    ASKED,
    JSON.parse(JSON.stringify(CALLED).replace('"completed"', '"Done"')),
    ANSWERED,
  );
  expect(sent(turns[1]).at(-1)).toBe("tool: milk");
});
