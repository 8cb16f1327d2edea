import { type Command, InvalidArgumentError, Option } from "commander";
import { command, wholeNumber } from "../arguments.ts";
import type { RecordFlags } from "./session.ts";

export function addRecordCommands(program: Command): void {
  // Copied before `.env` is read: those settings are ours, and the agent should run as it would without us.
  const shellEnv = { ...process.env };

  withRecordFlags(
    command(
      program,
      "record <command...>",
      "run any agent, and record its model calls",
      "record -- python my_agent.py",
      "record -- codex",
      "record --browser http://localhost:9222 -- node agent.js",
      "record --playback last -- python my_agent.py",
    ),
  )
    .usage("[options] -- <command...>")
    .passThroughOptions()
    .action(async (words: string[], flags: RecordFlags) =>
      (await import("./record.ts")).record(words, shellEnv, flags),
    );

  withRecordFlags(
    command(program, "proxy", "record the model calls of programs that you start yourself", "proxy --port 4141"),
  ).action(async (flags: RecordFlags) => (await import("./record.ts")).proxy(shellEnv, flags));
}

function withRecordFlags(declared: Command): Command {
  return declared
    .option("--browser <cdp-url>", "observe the agent's Chromium, to find its blind spots", cdpUrl)
    .option("--playback <run>", "answer from this recording, with no network")
    .option("--masked", "with --playback: overlook ids, clocks, step numbers and durations")
    .addOption(
      new Option("--loose", "with --playback: answer in order whatever the prompts, and store the run").conflicts(
        "masked",
      ),
    )
    .option("--live-from <turn>", "with --playback: forward the calls from this turn on", wholeNumber)
    .option("--port <port>", "where the proxy listens (default: a free port)", port);
}

function cdpUrl(text: string): string {
  if (/^(?:http|ws)s?:\/\//.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError("Give the browser's debugging address, such as http://localhost:9222.");
}

function port(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Give a number from 0 to 65535.");
}
