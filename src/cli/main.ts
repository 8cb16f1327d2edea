#!/usr/bin/env node
import { existsSync, statSync } from "node:fs";
import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { codeOf, messageOf, UserError } from "../trace/errors.ts";
import { addDiagnoseCommands } from "./diagnose/commands.ts";
import { addDriveCommands } from "./drive/commands.ts";
import { note, printJson, styled, writeOutput } from "./output.ts";
import { addReadCommands } from "./read/commands.ts";
import { addRecordCommands } from "./record/commands.ts";
import { addReplayCommands } from "./replay/commands.ts";
import { addViewCommands } from "./view/commands.ts";

const program = new Command("turnscope")
  .description("Find why an LLM agent failed, prove the cause, and keep it fixed.")
  .version(manifest.version)
  .enablePositionalOptions()
  .exitOverride()
  .configureOutput({ writeOut: writeOutput, outputError: () => {} })
  .addHelpText(
    "after",
    "\nRUN is an id, a unique prefix, `last`, the path of any trace or log, or - for standard input.",
  );

addViewCommands(program);
addDiagnoseCommands(program);
addReplayCommands(program);
addRecordCommands(program);
addDriveCommands(program);
addReadCommands(program);

async function loadDotEnv(): Promise<void> {
  // `.env` is also a common name for a Python environment's folder.
  if (existsSync(".env") && statSync(".env").isFile()) (await import("./dot-env.ts")).readDotEnv(".env");
}

function explain(error: unknown): { error: string; cure?: string } {
  if (error instanceof UserError) return { error: error.message, cure: error.cure, ...error.details };
  if (error instanceof CommanderError) {
    const name = program.commands.find((known) => known.name() === program.args[0])?.name();
    const cure = `See \`turnscope ${name ? `${name} ` : ""}--help\`.`;
    return { error: error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase()), cure };
  }
  if (process.env.TURNSCOPE_DEBUG) throw error;
  return { error: messageOf(error), cure: "Set TURNSCOPE_DEBUG=1 to see where this came from." };
}

let isOutputCut = false;

// The command goes on, so that a run which is being recorded is not lost as well.
process.stdout.on("error", (error) => {
  // A reader that stops early, such as `head`, is no error.
  if (codeOf(error) === "EPIPE" || isOutputCut) return;
  isOutputCut = true;
  note(
    styled("red", `Cannot write the output: ${messageOf(error)}.`),
    "\nIt is incomplete. Send it to a disk that has room.",
  );
});
// There is nowhere left to report this one.
process.stderr.on("error", () => {});
process.on("exit", () => {
  if (isOutputCut) process.exitCode = 2;
});

async function main(): Promise<void> {
  try {
    await loadDotEnv();
    await program.parseAsync(process.argv.length > 2 ? process.argv : [...process.argv, "view"]);
  } catch (error) {
    if (!(error instanceof CommanderError && error.exitCode === 0)) {
      const problem = explain(error);
      note(styled("red", problem.error), problem.cure ? `\n${problem.cure}` : "");
      // What follows `--` belongs to a recorded program.
      if (process.argv.find((word) => word === "--json" || word === "--") === "--json") printJson(problem);
      process.exitCode = 2;
    }
  }
}

void main();
