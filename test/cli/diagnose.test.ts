import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { chat, type Move } from "../analysis/scripts.ts";
import { workspace } from "../support/cli.ts";
import { fixture } from "../support/folders.ts";
import { writeRun } from "../support/traces.ts";

const log = (name: string) => fixture(`loops/${name}`);
const cases: { file: string; turns: number; findings: string[] }[] = JSON.parse(
  readFileSync(log("cases.json"), "utf8"),
);
const RAW_PAGE = log("logged-page-raw.jsonl");

describe("check", () => {
  it.each(cases)("gives $file exactly its findings", async ({ file, turns, findings }) => {
    const { json, code } = await workspace().json(["check", log(file)]);
    expect(json).toMatchObject({ format: "llm-calls", fidelity: "exact", turns, toolCalls: turns });
    expect(json.findings.map(({ kind }: { kind: string }) => kind).sort()).toEqual(findings.toSorted());
    expect(code).toBe(findings.includes("loop") ? 1 : 0);
  });

  it("names the cause in plain text", async () => {
    const { stdout } = await workspace().run(["check", RAW_PAGE]);
    expect(stdout).toContain("blind-spot  turns 1-8");
    expect(stdout).toContain('button "Delivery options" changed (aria-expanded false → true)');
    expect(stdout).toMatch(/masked +turns 1-8/);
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
