import { type Command, Option } from "commander";
import { commandOnRun } from "../arguments.ts";

export function addTransferCommands(program: Command): void {
  commandOnRun(
    program,
    "import <file...>",
    "keep logs of other agents as runs in the trace folder",
    "import history.json session.jsonl.gz",
    "import calls.jsonl --map prompt=question,reply=answer",
  ).action(async (files, flags) => (await import("../import.ts")).importFiles(files, flags));

  commandOnRun(
    program,
    "export <run>",
    "write a run as a report, or for other tools",
    "export last --format html --out report.html",
    "export last --format otlp --endpoint http://localhost:4318",
  )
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
    .action(async (ref, flags) => (await import("../export.ts")).exportRun(ref, flags));
}
