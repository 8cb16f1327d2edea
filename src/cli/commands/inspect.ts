import type { Command } from "commander";
import { command, commandOnRun, wholeNumber } from "../arguments.ts";

export function addInspectCommands(program: Command): void {
  command(program, "ls", "list the stored runs, newest first", "ls").action(async (flags) =>
    (await import("../ls.ts")).ls(flags),
  );

  commandOnRun(program, "show", "print one turn: its whole input, the reply and what came of it", "show last 12")
    .argument("<run>")
    .argument("<turn>", "its number, from 1", wholeNumber)
    .option("--raw", "print the request body as it was sent, for a run made by `record`")
    .action(async (run, turn, flags) => (await import("../show.ts")).show(run, turn, flags));

  commandOnRun(
    program,
    "search <text> [run]",
    "find text in one run, or in all",
    'search "Delivery options" last',
  ).action(async (text, run, flags) => (await import("../search.ts")).search(text, run, flags));

  command(program, "rm <run...>", "delete runs from the trace folder", "rm last").action(async (runs, flags) =>
    (await import("../rm.ts")).rm(runs, flags),
  );

  command(program, "doctor", "check Node, SQLite, the browser, the keys and the default models", "doctor")
    .option("--model <models>", "check these models instead")
    .action(async (flags) => (await import("../doctor.ts")).doctor(flags));
}
