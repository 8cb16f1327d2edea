import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { chatLog, denied, fine, folderOf, many, scanned, stringified } from "./logs.ts";

describe("a table of outcomes", () => {
  const logs = folderOf({ "run-1.json": chatLog(fine(1)), "run-2.traj.json": chatLog(fine(2)) });
  const judged = (table: unknown) => scanned(logs, { outcomes: join(folderOf({ table }), "table") });

  it.each(
    Object.entries({
      "plain CSV": "run,passed\nrun-1,true\nrun-2,false\n",
      "Excel's, with a mark, semicolons and CRLF":
        "\uFEFFsep=;\r\nFile;Passed\r\nrun-1.json;WAHR\r\nrun-2.traj.json;FALSCH\r\n;\r\n",
      "UTF-16 with tabs": Buffer.from("\uFEFFRun ID\tResult\r\nrun-1\tPASS\r\nrun-2\tFail\r\n", "utf16le"),
      "a title above and a total below": "Nightly results\n\nid,resolved\nrun-1,1\nrun-2,0\nTotal,1\n",
      "pandas, with its index": ",instance_id,reward\n0,run-1,1.0\n1,run-2,0.0\n",
      "no header": "run-1,pass\nrun-2,fail",
      "a column of failures": "run,failed\nrun-1,no\nrun-2,yes",
      "a status beside the grade": "run,status,resolved\nrun-1,Submitted,True\nrun-2,Submitted,False",
      "a Markdown table": "| run | passed |\n|---|---|\n| run-1 | ✅ |\n| run-2 | ❌ |",
      "a JSON map": { "run-1": true, "run-2": false },
      "a map of objects": { "run-1": { resolved: true }, "run-2": { resolved: false } },
      "rows under a field": {
        total: 2,
        passed: 1,
        tasks: [
          { id: "run-1", passed: true },
          { id: "run-2", passed: false },
        ],
      },
      "JSON lines": '{"path": "./run-1.json", "score": 1}\n{"path": "./run-2.traj.json", "score": 0}\n',
      "SWE-bench's report": { total_instances: 2, resolved_ids: ["run-1"], unresolved_ids: ["run-2"], error_ids: [] },
      "paths from another machine": "file,passed\nC:\\evals\\out\\run-1.json,yes\n/ci/out/run-2.traj.json,no",
    }),
  )("is read as %s", async (_, table) => {
    const { runs, warnings } = await judged(table);
    expect([runs.map(({ passed }) => passed), warnings]).toEqual([[true, false], []]);
  });

  it.each([
    ["run,passed\nrun-1,true\nrun-2,maybe", 'line 3 has "maybe"'],
    ["run,score\nrun-1,87\nrun-2,12", 'line 2 has "87"'],
    ["run,passed\nother,true", "No row of"],
    ["run,colour\nrun-1,red", "no rows with the columns"],
    ["", "it is empty"],
  ])("is refused with the cause: %j", (table, message) => expect(judged(table)).rejects.toThrow(message));

  it.each([
    ["run,passed\nrun-1,true\nrun-2,", [true, undefined], "no outcome for 1 run"],
    ["run,passed\nrun-1,true\nrun-2,true\nrun-2,false", [true, undefined], "disagree about 1 run"],
    ['{"no_logs": [], "resolved": ["run-1"]}', [true, false], "lists only passes"],
    ["run,reward\nrun-1,1\nrun-2,0.9", [true, false], "Only 1 counts as a pass"],
  ])("is used with a warning: %j", async (table, passed, warning) => {
    const { runs, warnings } = await judged(table);
    expect([runs.map((run) => run.passed), warnings]).toEqual([passed, [expect.stringContaining(warning)]]);
  });

  it("is pointed out when it lies among the runs, and is not listed once it is given", async () => {
    const folder = folderOf({
      "a.json": chatLog(fine()),
      "b.json": chatLog(fine()),
      "scores.csv": "id,passed\na,1\nb,0",
    });
    expect((await scanned(folder)).warnings).toEqual([expect.stringMatching(/scores\.csv.*--outcomes/)]);
    expect(await scanned(folder, { outcomes: join(folder, "scores.csv") })).toMatchObject({
      skipped: [],
      warnings: [],
    });
  });
});

describe("an outcome beside a log", () => {
  const log = chatLog(fine());

  it.each([
    ["t/result.json", { task_id: "t", passed: false }],
    ["t/result.json", { agent_result: { success: true }, verifier_result: { rewards: { reward: 0 } } }],
    ["t/report.json", { "django-1": { resolved: false } }],
    ["t/verifier/reward.txt", "0\n"],
    ["t/agent/log.result.json", { success: false }],
  ])("is found in %s", async (name, content) => {
    const { runs, skipped } = await scanned(folderOf({ "t/agent/log.json": log, "u/log.json": log, [name]: content }));
    expect([runs.map(({ passed }) => passed), skipped]).toEqual([[false, undefined], []]);
  });

  it("makes the harness's own summary no loss to report", async () => {
    const files = { "t/log.json": log, "t/result.json": { passed: true }, "results.json": { t: true, u: false } };
    expect(await scanned(folderOf(files))).toMatchObject({ skipped: [], warnings: [] });
  });

  it("is not taken from a folder of several runs", async () => {
    const { totals } = await scanned(folderOf({ "a.json": log, "b.json": log, "result.json": { passed: true } }));
    expect(totals.judgedBy).toBeUndefined();
  });
});

describe("the groups of graded runs", () => {
  const graded = (name: string, log: unknown, passed: boolean) => ({
    [`${name}/log.json`]: log,
    [`${name}/result.json`]: { passed },
  });

  it("put a rare deadly problem above a common harmless one", async () => {
    const { groups } = await scanned(
      folderOf({
        ...many(20, (at) => graded(`habit-${at}`, chatLog(denied(at)), true)),
        ...many(6, (at) => graded(`deadly-${at}`, chatLog(stringified(at)), false)),
        ...many(10, (at) => graded(`fine-${at}`, chatLog(fine(at)), at > 1)),
      }),
    );
    expect(groups.map(({ kind, failed, passed, risk }) => [kind, failed, passed, risk?.verdict])).toEqual([
      ["lost-result", 6, 0, "worse"],
      ["ending", 2, 0, undefined],
      ["loop", 0, 20, "better"],
    ]);
    expect(groups[0].risk).toMatchObject({
      with: { interval: [expect.closeTo(0.61, 2), 1] },
      without: { hits: 2, of: 30 },
    });
  });

  it("put a problem that fails among passing runs above one that only came with a bad batch", async () => {
    const { groups } = await scanned(
      folderOf({
        ...many(24, (at) => graded(`outage/${at}`, chatLog(at < 12 ? denied(at) : fine(at)), false)),
        ...many(40, (at) => graded(`usual/${at}`, chatLog(at < 6 ? stringified(at) : fine(at)), at >= 6)),
      }),
    );
    expect(groups.slice(0, 2).map(({ kind, failed }) => `${kind} ${failed}`)).toEqual(["lost-result 6", "loop 12"]);
  });

  it("sort failures with no finding by how they ended, and count the false claims", async () => {
    const answers = ["The order was placed successfully.", "All done. I have booked it.", "I could not find it."];
    const { groups, totals } = await scanned(
      folderOf(many(3, (at) => graded(`${at}`, chatLog(fine(), { answer: answers[at] }), false))),
    );
    expect(totals).toMatchObject({ failed: 3, falseClaims: 2, unexplained: 3 });
    expect(groups.map(({ signature, runs }) => [signature, runs.length])).toEqual([
      ["ending: claimed-success", 2],
      ["ending: answered", 1],
    ]);
  });

  it("take a reward in the log for the grader's word, and not for an error", async () => {
    const traj = chatLog(fine(), { answer: "Your flight has been changed." }).messages;
    const { groups, runs } = await scanned(folderOf({ "tau.json": [{ task_id: 3, reward: 0, traj }] }));
    expect(runs).toMatchObject([{ passed: false, verdict: "reward 0" }]);
    expect(groups).toMatchObject([{ signature: "ending: claimed-success" }]);
  });

  it("do not take a bare failing grade for the agent's giving up", async () => {
    const { messages } = chatLog(fine(), { answer: "The bug has been fixed." });
    const { groups } = await scanned(folderOf({ "run.json": { resolved: false, messages } }));
    expect(groups).toMatchObject([{ signature: "ending: claimed-success" }]);
  });
});
