import type { Command } from "commander";
import { command, commandOnRun, fieldMapping, listOf } from "../arguments.ts";

const PRICES = ["--prices <file>", "your own prices, in dollars for a million tokens (JSON or CSV)"] as const;

export function addDiagnoseCommands(program: Command): void {
  withGate(
    commandOnRun(
      program,
      "check <run>",
      "name what went wrong in a run, and why; exits 1 if there is a fault",
      "check last",
      "check logs/llm_calls.jsonl --json",
    ),
  ).action(async (run, flags) => (await import("./check.ts")).check(run, flags));

  withScanFlags(
    withGate(
      command(
        program,
        "scan [paths...]",
        "rank what goes wrong across many runs; exits 1 if one has a fault",
        "scan --local --since 7d",
        "scan results/ --outcomes results.csv",
        "scan after/ --against before/",
      ),
    ),
  )
    .option("--map <role=field,...>", "the field names of home-made logs", fieldMapping)
    .option("--all", "show every problem in full, and every file that was not read")
    .action(async (paths, flags) => (await import("./scan.ts")).scan(paths, flags));

  commandOnRun(
    program,
    "cost <run>",
    "show where a run's tokens and money went, and what broke its prompt cache",
    "cost last",
  )
    .option(...PRICES)
    .action(async (run, flags) => (await import("./cost.ts")).cost(run, flags));
}

function withGate(declared: Command): Command {
  return declared
    .option("--rules <file>", "a JavaScript module with rules of your own")
    .option("--fail-on <kinds>", "the findings that make it exit 1: kinds, or fault, note, any or none", listOf)
    .option("--junit <file>", "also write a JUnit report, with a test case for each run");
}

/** Other commands show a scan too. */
export function withScanFlags(declared: Command): Command {
  return declared
    .option("--local", "the sessions of Claude Code, Codex, Gemini CLI and opencode in your home")
    .option("--since <time>", "only runs since an age such as 7d, or a date such as 2026-01-31")
    .option("--outcomes <file>", "which runs passed (CSV or JSON)")
    .option("--against <path>", "the runs from before a change, to compare with", (path, paths: string[] = []) => [
      ...paths,
      path,
    ])
    .option("--against-outcomes <file>", "which of those passed")
    .option(...PRICES);
}
