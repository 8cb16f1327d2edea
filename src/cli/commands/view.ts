import type { Command } from "commander";
import { commandOnRun, type RunFlags } from "../arguments.ts";

export function addViewCommands(program: Command): void {
  commandOnRun(
    program,
    "view [run]",
    "open a run, or the list of runs, in the terminal UI (the default)",
    "view last",
    "view logs/agent.jsonl",
  ).action(async (ref: string | undefined, flags: RunFlags) => (await import("../view.ts")).view(ref, flags));
}
