import type { Command } from "commander";
import { commandOnRun, type RunFlags, wholeNumber } from "../arguments.ts";
import type { ServeFlags } from "./serve.ts";

export function addViewCommands(program: Command): void {
  commandOnRun(
    program,
    "view [run]",
    "open a run, or the list of runs, in the terminal UI (the default)",
    "view last",
    "view logs/agent.jsonl",
  ).action(async (ref: string | undefined, flags: RunFlags) => (await import("./view.ts")).view(ref, flags));

  commandOnRun(
    program,
    "serve [run]",
    "start tasks, watch them live and read runs, in your browser",
    "serve",
    "serve last",
    "serve their-log.jsonl --port 4000",
  )
    .option("--port <n>", "listen on this port of 127.0.0.1 (default: a free one)", wholeNumber)
    .action(async (ref: string | undefined, flags: ServeFlags) => (await import("./serve.ts")).serve(ref, flags));
}
