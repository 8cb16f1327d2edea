import { join } from "node:path";
import { expect, test } from "vitest";
import { assistant, toolUse, user } from "../samples.ts";
import { callsOf, read, readPath, sent } from "../support.ts";
import { clineTask, DETAILS, FILE, text } from "./samples.ts";
import { faultsOf, folderOf } from "./support.ts";

const READ = "<read_file>\n<path>notes.txt</path>\n</read_file>";
const details = (minute: number) =>
  text(`<environment_details>
# Current Time
1/2/2026, 3:0${minute}:00 PM (UTC, UTC+0:00)

# Current Cost
$${[3.68, 3.71, 3.78, 3.8][minute]}

# Context Window Usage
1${minute},500 / 200K tokens used (${minute}%)
</environment_details>`);
const answer = (body: string, minute = 0) =>
  user([text("[read_file for 'notes.txt'] Result:"), text(body), details(minute)]);

test.each([
  ["a call after words", `Let me look.\n${READ}`, [["read_file", FILE]]],
  ["only the first of two", `${READ}\n<list_files>\n<path>.</path>\n</list_files>`, [["read_file", FILE]]],
  [
    "none in its thinking",
    `<thinking>Perhaps <list_files><path>.</path></list_files></thinking>${READ}`,
    [["read_file", FILE]],
  ],
  [
    "markup as a value",
    "<write_to_file>\n<content>\n<content>a</content><think>b</think>\n</content>\n<path>a.xml</path>\n</write_to_file>",
    [["write_to_file", { content: "<content>a</content><think>b</think>", path: "a.xml" }]],
  ],
  ["none that was interrupted", "<read_file>\n<path>no\n\n[Response interrupted by user]", []],
  ["none that is only mentioned", "I could use `<read_file><path>` or <read_file> here.", []],
])("XML: %s", async (_, reply, calls) => {
  expect((await read([clineTask, assistant([text(reply)])])).turns.map(callsOf)).toEqual([calls]);
});

test("a native call that is answered in text has its result, and no fault", async () => {
  const run = await read([clineTask, assistant([toolUse("c1")]), answer("milk"), assistant("Milk.")]);
  expect(run.turns[1].input.messages.slice(-2)).toMatchObject([
    { role: "tool", callId: "c1", text: "[read_file for 'notes.txt'] Result:\nmilk" },
    { role: "user", text: details(0).text },
  ]);
  expect(faultsOf(run)).toEqual([]);
});

test.each([
  ["XML", () => text(READ)],
  ["native", (at: number) => toolUse(`c${at}`)],
])("a loop of %s calls is found, though the clock and the meters in each prompt move", async (_, call) => {
  const rounds = [1, 2, 3].flatMap((at) => [assistant([call(at)]), answer("milk", at)]);
  expect(faultsOf(await read([clineTask, ...rounds, assistant("Milk.")]))).toEqual(["loop 1-3"]);
});

test("Roo's summaries take the place of what came before", async () => {
  const summarised = (summary: object) =>
    read([
      clineTask,
      assistant(READ),
      answer("milk"),
      { ...summary, isSummary: true },
      user("Go on."),
      assistant("Milk."),
    ]);
  const older = await summarised(assistant("So far."));
  expect(older.turns.map(({ reply }) => reply?.text)).toEqual([READ, "So far.", "Milk."]);
  expect(sent(older.turns[2]).slice(1)).toEqual(["assistant: So far.", "user: Go on."]);
  expect(sent((await summarised(user("So far."))).turns[1])).toEqual(["user: So far.", "user: Go on."]);
});

const T = 1_767_000_000_000;
const started = (ts: number, receipt: object, more = {}) => ({
  ts,
  type: "say",
  say: "api_req_started",
  text: JSON.stringify({ tokensOut: 2, cacheReads: 90, cacheWrites: 0, cost: 0.5, ...receipt }),
  ...more,
});
const USAGE = { input: 100, output: 2, cached: 90, cacheWrite: 0, dollars: 0.5 };

test.each([
  ["Cline", undefined, started(T, { tokensIn: 10 }, { conversationHistoryIndex: -1 })],
  ["Roo", T + 9, started(T, { tokensIn: 100, apiProtocol: "anthropic" })],
])("%s's counts and prices come from the panel's file", async (_, ts, request) => {
  const folder = folderOf({
    "api_conversation_history.json": [clineTask, { ...assistant("Milk."), ts }],
    "task_metadata.json": { files_in_context: [] },
    "ui_messages.json": [started(T - 9, { tokensIn: 10 }), request],
  });
  for (const path of [folder, join(folder, "api_conversation_history.json")]) {
    const { turns, warnings } = await readPath(path);
    expect(turns).toMatchObject([{ usage: USAGE, alsoBilled: [{ usage: USAGE }] }]);
    expect(warnings).toEqual([]);
  }
});

test("a damaged role is reported", async () => {
  const { warnings } = await read([
    clineTask,
    { ...assistant("a"), role: "asistant" },
    user([DETAILS]),
    assistant("b"),
  ]);
  expect(warnings).toEqual([expect.stringMatching(/^Skipped line 2: its role cannot be "asistant"/)]);
});

test("histories that each stand on a line are a run each, with their XML calls", async () => {
  const { runs } = await read(
    `{"note":"Two tasks"}\n${`${JSON.stringify([clineTask, assistant([text(READ)])])}\n`.repeat(2)}`,
  );
  expect(runs.map(({ turns }) => turns.map(callsOf))).toEqual(Array(2).fill([[["read_file", FILE]]]));
});
