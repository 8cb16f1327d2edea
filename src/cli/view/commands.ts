import type { Command } from "commander";
import { commandOnRun, wholeNumber } from "../arguments.ts";
import { withScanFlags } from "../diagnose/commands.ts";
import type { ServeFlags } from "./serve.ts";

export function addViewCommands(program: Command): void {
  withScanFlags(
    commandOnRun(
      program,
      "view [run...]",
      "open a run, the problems of many, or the list of runs, in the terminal UI (the default)",
      "view last",
      "view logs/agent.jsonl",
      "view results/ --outcomes results.csv",
    ),
  ).action(async (paths: string[], flags) => (await import("./view.ts")).view(paths, flags));

  withScanFlags(
    commandOnRun(
      program,
      "serve [run...]",
      "start tasks, watch them live, and read runs or a scan of many, in your browser",
      "serve",
      "serve last",
      "serve their-log.jsonl --port 4000",
      "serve results/ --outcomes results.csv",
    ),
  )
    .option("--port <n>", "listen on this port of 127.0.0.1 (default: a free one)", wholeNumber)
    .action(async (paths: string[], flags: ServeFlags) => (await import("./serve.ts")).serve(paths, flags));

  program
    .command("mcp [folders...]")
    .description("serve the analysis of the logs in these folders to a coding assistant")
    .addHelpText("after", "\nExample:\n  turnscope mcp logs traces")
    .action(async (folders: string[]) => (await import("./mcp.ts")).mcp(folders));
}
