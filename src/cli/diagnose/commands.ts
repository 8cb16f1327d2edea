import type { Command } from "commander";
import { commandOnRun } from "../arguments.ts";

export function addDiagnoseCommands(program: Command): void {
  commandOnRun(
    program,
    "check <run>",
    "name what went wrong in a run, and why; exits 1 if there is a fault",
    "check last",
    "check logs/llm_calls.jsonl --json",
  )
    .option("--rules <file>", "a JavaScript module with rules of your own")
    .action(async (run, flags) => (await import("./check.ts")).check(run, flags));
}
