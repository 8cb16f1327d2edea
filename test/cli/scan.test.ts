import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { chatLog, denied, fine, folderOf, many, session } from "../runs/scan/logs.ts";
import { workspace } from "../support/cli.ts";

const { cwd, run, json } = workspace();
folderOf(
  {
    "logs/good.json": chatLog(fine()),
    "logs/bad & worse.json": chatLog(denied().map(([name, args, error]) => [name, args, `${error} <\x1b[2J>`])),
    "logs/broken.json": "{",
    "idle.jsonl": session("s", [
      [10, 100, 0, 20_000],
      [10, 100, 0, 21_000],
    ]).replaceAll("T10:01", "T10:31"),
  },
  cwd,
);

describe("scan", () => {
  it("prints problems with the command that opens each, and what it could not read", async () => {
    const { stdout, code } = await run(["scan", "logs"]);
    expect(code).toBe(1);
    expect(stdout).toMatch(/^2 runs, 7 turns.*\n\n1\. loop: error: write_file Error: permission denied/);
    expect(stdout).toContain(`turnscope check '${join("logs", "bad & worse.json")}'`);
    expect(stdout).toMatch(/Not read: 1 file\n.*broken\.json/);
    expect(stdout).not.toContain("\x1b");
  });

  it("is where check sends a folder of runs", async () => {
    expect(await run(["check", "logs"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("turnscope scan logs"),
    });
  });

  it("finds the sessions in a home with --local", async () => {
    const home = folderOf({
      ".claude/projects/app/s.jsonl": session("s", [[1, 1, 0, 0]]),
      "other.json": chatLog(fine()),
    });
    const unset = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];
    const env = { HOME: home, USERPROFILE: home, ...Object.fromEntries(unset.map((name) => [name, ""])) };
    expect((await json(["scan", "--local"], { env })).json.runs).toMatchObject([{ format: "claude-code" }]);
  });

  it.runIf(availableParallelism() > 1)("reads large sets on threads, with the user's rules", async () => {
    const rule = `import { isMainThread } from "node:worker_threads";
      export default { kind: "where", severity: "note", help: "Where it ran",
        visit: (turn, { report }) => report({ subject: isMainThread ? "main" : "thread", summary: "Here" }) };`;
    const padded = `${session("s", [[1e5, 0, 0, 0]])}${" ".repeat(5 << 20)}\n`;
    const folder = folderOf({ ...many(2, (at) => ({ [`${at}.jsonl`]: padded })), "rule.mjs": rule });
    const { groups, totals } = (await json(["scan", folder, "--rules", join(folder, "rule.mjs")])).json;
    expect(groups).toMatchObject([{ signature: "where: thread", runs: { length: 2 } }]);
    expect(totals.dollars).toBeCloseTo(0.3);
  });
});

describe("--fail-on and --junit", () => {
  it.each([
    [["scan", "logs", "--fail-on", "lost-result,cut-reply"], 0],
    [["scan", "logs", "--fail-on", "loop"], 1],
    [["check", "idle.jsonl"], 0],
    [["check", "idle.jsonl", "--fail-on", "cache-break"], 1],
    [["check", "idle.jsonl", "--fail-on", "lopp"], 2],
  ])("%j exits %i", async (args, code) => expect((await run(args)).code).toBe(code));

  it("writes a case for each run, with the trace's text escaped", async () => {
    await run(["scan", "logs", "--junit", "reports/scan.xml"]);
    const xml = readFileSync(join(cwd, "reports/scan.xml"), "utf8");
    expect(xml).toContain('<testsuite name="turnscope" tests="3" failures="1" errors="0" skipped="1">');
    expect(xml).toMatch(/bad &amp; worse\.json"><failure type="loop" message="[^"<]*&lt;/);
    expect(xml).not.toContain("\x1b");
  });
});

it("cost prints the bill, the parts, a chart and the breaks", async () => {
  const { stdout } = await run(["cost", "idle.jsonl"]);
  expect(stdout).toMatch(
    /2 turns, 41k tokens, \$0\.16.*Where the tokens went.*█.*1 cache break: 20k tokens.*31 minutes/s,
  );
  expect((await json(["cost", "idle.jsonl"])).json).toMatchObject({
    tokens: { input: 20, output: 200, cacheRead: 0, cacheWrite: 41_000 },
    cacheBreaks: [{ turn: 2, cause: "idle", tokens: 20_000 }],
    unusedTools: [],
  });
});
