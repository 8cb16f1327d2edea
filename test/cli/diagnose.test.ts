import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, it } from "vitest";
import { chat, type Move, read } from "../analysis/scripts.ts";
import { workspace } from "../support/cli.ts";
import { fixture, tempFolder } from "../support/folders.ts";
import { writeRun } from "../support/traces.ts";

const log = (name: string) => fixture(`loops/${name}`);
const cases = JSON.parse(readFileSync(log("cases.json"), "utf8"));
const RAW_PAGE = log("logged-page-raw.jsonl");

const damage = (dir: string, sql: string) => new Sqlite(join(dir, "index.sqlite")).exec(sql).close();

function overwrite(dir: string, name: string) {
  const path = readdirSync(dir, { recursive: true, encoding: "utf8" }).find((each) => each.endsWith(name));
  writeFileSync(join(dir, path), "{\0\n");
}

describe("check", () => {
  it.each(cases)("gives $file its findings and its cause", async ({ file, turns, findings, causes, not = [] }) => {
    const { json, code } = await workspace().json(["check", log(file)]);
    expect(json).toMatchObject({ format: "llm-calls", fidelity: "exact", turns });
    const listed = json.findings.filter(({ kind, severity }) => severity === "fault" || findings.includes(kind));
    expect(listed.map(({ kind }) => kind).sort()).toEqual(findings.toSorted());
    expect(json.findings.filter(({ kind }) => not.includes(kind))).toEqual([]);
    expect(code).toBe(listed.some(({ severity }) => severity === "fault") ? 1 : 0);
    if (!causes) return;
    const { cause } = json.findings.find(({ kind }) => kind === "loop");
    expect(causes).toContain(cause.kind);
    expect(cause.quotes).not.toEqual([]);
    for (const { text } of cause.quotes) expect(readFileSync(log(file), "utf8")).toContain(text);
  });

  it("says how a failed run ended when no rule can say why", async () => {
    const { dir, run, json } = workspace();
    const turns = chat([read("a"), ["pay", {}, "Error: the card has expired"]], { answer: "I gave up." });
    writeRun(dir, [...turns, { type: "end", status: "failed", reason: "reward 0" }]);
    const { stdout, code } = await run(["check", "last"]);
    expect(code).toBe(0);
    expect(stdout).not.toContain("No faults found");
    expect((await json(["check", "last"])).json.ending.sentences).toEqual([
      "The run failed: reward 0.",
      "Answer: I gave up.",
      "Last error, at turn 2: Error: the card has expired",
      "Last progress, at turn 1: read_file a",
    ]);
    expect(stdout).toContain("Last progress, at turn 1");
  });

  it("runs a user's rules beside its own, and caches nothing that they find", async () => {
    const { dir, json } = workspace();
    writeRun(dir, chat([read("a"), ["edit", { path: "a" }, "ok"], ["edit", { path: "b" }, "ok"]]));
    const example = join(import.meta.dirname, "../../examples/rules.mjs");
    expect(await json(["check", "last"])).toMatchObject({ code: 0, json: { findings: [] } });
    expect(await json(["check", "last", "--rules", example])).toMatchObject({
      code: 1,
      json: {
        findings: [{ kind: "edit-before-read", severity: "fault", firstTurn: 3, signature: "edit-before-read: edit" }],
      },
    });
    expect(await json(["check", "last"])).toMatchObject({ code: 0, json: { findings: [] } });
  });

  it.each([
    ["export default {", "did not load"],
    ["export const rule = 1", "is not a rule"],
    ['export default { kind: "mine", severity: "bad", help: "", visit() {} }', "severity"],
    ['export default { kind: "loop", severity: "note", help: "", visit() {} }', "two rules named loop"],
    [
      'export default { kind: "mine", severity: "note", help: "", visit(turn) { turn.no.such } }',
      "mine failed at turn 1",
    ],
    ['export default { kind: "mine", severity: "note", help: "", visit(_, { report }) { report({}) } }', "no summary"],
  ])("refuses the rules %s", async (source, words) => {
    const file = join(tempFolder(), "rules.mjs");
    writeFileSync(file, source);
    expect(await workspace().run(["check", RAW_PAGE, "--rules", file])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(words),
    });
  });

  it.each<[string, (dir: string) => unknown]>([
    ["findings that are not JSON", (dir) => damage(dir, "UPDATE cache SET value = '[{'")],
    ["findings of another shape", (dir) => damage(dir, "UPDATE cache SET value = '7'")],
    ["a run's state", (dir) => damage(dir, "UPDATE runs SET state = 'null'")],
    ["a converted log", (dir) => overwrite(dir, "llm_calls.jsonl")],
    ["a conversion's manifest", (dir) => overwrite(dir, "conversion.json")],
  ])("gives the same answer after damage to its cache of %s", async (_, harm) => {
    const { dir, json } = workspace();
    const before = await json(["check", RAW_PAGE]);
    harm(dir);
    expect(await json(["check", RAW_PAGE])).toEqual(before);
  });

  it("names the cause in plain text", async () => {
    const { stdout } = await workspace().run(["check", RAW_PAGE]);
    expect(stdout).toContain("blind-spot  turns 1-8");
    expect(stdout).toContain('button "Delivery options" changed (aria-expanded false → true)');
    expect(stdout).toMatch(/masked +turns 1-8/);
  });

  it("prints one note of each problem, and says where the others are", async () => {
    const { dir, run } = workspace();
    const rules = join(tempFolder(), "rules.mjs");
    const rule = (kind: string, when: string) =>
      `{ kind: "${kind}", severity: "note", help: "Look.", visit: ({ turn }, { report }) => ${when} && report({ summary: "Seen." }) }`;
    writeFileSync(rules, `export default [${rule("often", "turn % 12 === 0")}, ${rule("late", "turn === 100")}];`);
    writeRun(dir, chat(Array.from({ length: 100 }, (_, at) => read(`file${at}`))));
    const { stdout } = await run(["check", "last", "--rules", rules]);
    expect(stdout.match(/^\w+ {2}turn \d+$/gm)).toEqual(["often  turn 12", "late  turn 100"]);
    expect(stdout).toContain("7 more findings, in full in --json\n  often  turns 24, 36, 48, 60, 72, 84, … (7 in all)");
  });

  it("keeps a trace from steering the terminal", async () => {
    const { dir, run } = workspace();
    writeRun(dir, chat(Array<Move>(3).fill(["ls\x1b[2J", {}, "\x1b]0;title\x07"])));
    for (const args of [
      ["check", "last"],
      ["diff", "last", "1"],
    ]) {
      const { stdout } = await run(args);
      expect(stdout).toContain("\\x1b");
      expect(stdout).not.toContain("\x1b");
    }
  });
});

describe("show", () => {
  it("counts a message's calls among its tokens", async () => {
    const { dir, run } = workspace();
    writeRun(dir, chat([["write", { text: "x".repeat(383) }, "ok"]]));
    expect((await run(["show", "last", "2"])).stdout).toContain("assistant (about 100 tokens)");
  });
});

describe("diff", () => {
  it("shows the blind spot, the changed line and the masks", async () => {
    const { run, json } = workspace();
    const { stdout } = await run(["diff", RAW_PAGE, "1"]);
    expect(stdout).toMatch(/IDENTICAL \(masked\).*\nBLIND SPOT.*\n.*aria-expanded false → true/);
    expect(stdout).toContain("- Step 1\n+ Step 2\n");
    expect((await run(["diff", RAW_PAGE, "1", "--masked"])).stdout).toMatch(/step +1, 2/);
    expect((await json(["diff", RAW_PAGE, "1", "3"])).json).toMatchObject({
      identical: "masked",
      world: { changed: false },
      changes: [{ section: "prompt" }],
    });
  });

  it.each([["8"], ["9"], ["1", "9"], ["0"], ["1", "--context", "few"]])(
    "refuses the arguments %s %s",
    async (...args) => {
      const { code, stderr } = await workspace().run(["diff", RAW_PAGE, ...args]);
      expect(code).toBe(2);
      expect(stderr.trim().split("\n")).toHaveLength(2);
    },
  );
});

describe("compare", () => {
  const step = (name: string, result = "ok"): Move => [name, {}, result];
  const base = [step("open"), step("read"), step("close")];

  it.each<[string, Move[], object]>([
    ["the same decisions", base, { divergesAt: null, cause: null, inputsDifferAt: null }],
    [
      "another decision",
      [step("open"), step("skip"), step("read"), step("close")],
      { divergesAt: 2, cause: "decision" },
    ],
    ["another input", [step("open", "locked"), step("unlock")], { divergesAt: 2, cause: "input", inputsDifferAt: 2 }],
  ])("finds %s", async (_, moves, expected) => {
    const { dir, json } = workspace();
    const ids = [base, moves].map((each) => writeRun(dir, chat(each)).id);
    expect((await json(["compare", ...ids])).json).toMatchObject({
      ...expected,
      runs: [{ turns: 4, tokens: 400 }, { turns: moves.length + 1 }],
    });
  });

  it("aligns the decisions of two runs", async () => {
    const { dir, run } = workspace();
    const ids = [base, base.toSpliced(1, 0, step("skip"))].map((each) => writeRun(dir, chat(each)).id);
    const { stdout } = await run(["compare", ...ids]);
    expect(stdout).toContain("diverge at turn 2: the models were given the same input");
    expect(stdout).toMatch(/> +2 {2}skip\n2 {2}read += +3 {2}read/);
  });

  it("finds where one run has ended", async () => {
    const { dir, json } = workspace();
    const ids = [chat(base), chat(base).slice(0, 2)].map((drafts) => writeRun(dir, drafts).id);
    expect((await json(["compare", ...ids])).json).toMatchObject({ divergesAt: 3, cause: "length" });
  });
});
