import { type Command, InvalidArgumentError, Option } from "commander";
import { command, commandOnRun, wholeNumber } from "../arguments.ts";
import { withScanFlags } from "../diagnose/commands.ts";

export function addReadCommands(program: Command): void {
  commandOnRun(
    program,
    "diff",
    "show how one turn's input differs from another's",
    "diff last 12",
    "diff last 3 9 --masked",
  )
    .argument("<run>")
    .argument("<n>", "a turn, from 1", wholeNumber)
    .argument("[m]", "the turn to compare it with (default: the next in its conversation)", wholeNumber)
    .option("--masked", "hide ids, clocks, step numbers and durations, and list what was hidden")
    .option("--context <lines>", "unchanged lines to show around each change, or `all`", lineCount, 3)
    .action(async (run, n, m, flags) => (await import("./diff.ts")).diff(run, n, m, flags));

  commandOnRun(
    program,
    "compare <run> <other>",
    "align two runs, and show where and why they diverge",
    "compare checkout-7f3a last",
  )
    .option("--other-run <n>", "which run of the second file, if not the same as --run", wholeNumber)
    .action(async (run, other, flags) => (await import("./compare.ts")).compare(run, other, flags));

  command(program, "ls", "list the stored runs, newest first", "ls").action(async (flags) =>
    (await import("./ls.ts")).ls(flags),
  );

  commandOnRun(program, "show", "print one turn: its whole input, the reply and what came of it", "show last 12")
    .argument("<run>")
    .argument("<turn>", "its number, from 1", wholeNumber)
    .option("--raw", "print the request body as it was sent, for a run made by `record`")
    .action(async (run, turn, flags) => (await import("./show.ts")).show(run, turn, flags));

  commandOnRun(
    program,
    "search <text> [run]",
    "find text in one run, or in all",
    'search "Delivery options" last',
  ).action(async (text, run, flags) => (await import("./show.ts")).search(text, run, flags));

  command(program, "rm <run...>", "delete runs from the trace folder", "rm last").action(async (runs, flags) =>
    (await import("./ls.ts")).rm(runs, flags),
  );

  command(program, "doctor", "check Node, SQLite, the browser, the keys and the default models", "doctor")
    .option("--model <models>", "check these models instead")
    .action(async (flags) => (await import("./doctor.ts")).doctor(flags));

  commandOnRun(
    program,
    "import <file...>",
    "keep logs of other agents as runs in the trace folder",
    "import history.json session.jsonl.gz",
    "import calls.jsonl --map prompt=question,reply=answer",
  ).action(async (files, flags) => (await import("./import.ts")).importFiles(files, flags));

  withScanFlags(
    commandOnRun(
      program,
      "export [run...]",
      "write a run, or a scan of many, as a report; or a run for other tools",
      "export last --format html --out report.html",
      "export results/ --out scan.html",
      "export last --format otlp --endpoint http://localhost:4318",
    ),
  )
    .option("--scan", "scan the runs, even those of one file; with no path, the stored ones")
    .addOption(
      new Option("--format <format>", "by default, what --out or --endpoint implies, else md").choices([
        "html",
        "md",
        "chat",
        "otlp",
      ]),
    )
    .option("--out <file>", "where to write it, instead of standard output")
    .option("--no-screenshots", "leave the pictures out of an html report")
    .option("--endpoint <url>", "send otlp to this collector")
    .action(async (paths, flags) => (await import("./export.ts")).exportRuns(paths, flags));
}

function lineCount(text: string): number {
  if (text === "all") return Number.MAX_SAFE_INTEGER;
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number, or `all`.");
  return Number(text);
}
