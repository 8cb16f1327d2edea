import type { Command } from "commander";
import { commandOnRun, wholeNumber } from "../arguments.ts";

export function addReplayCommands(program: Command): void {
  commandOnRun(
    program,
    "replay <run>",
    "resend recorded inputs to models, to tell a context problem from a model's quirk",
    "replay last --model gemini,groq",
    "replay last --model gemini,groq --repair --yes",
    "replay calls.jsonl --model openai:llama3 --turns 3-9",
  )
    .option("--model <models>", "comma list of gemini[:ID], groq[:ID], openai:ID, offline[:VARIANT] (default: by keys)")
    .option("--turns <range>", "compare decisions turn by turn: N, A-B or all (default: the loop's turn, else all)")
    .option("--samples <n>", "how often to send each input (default: 5 for a loop, else 1)", wholeNumber)
    .option("--repair", "also send the turn with the lost fact restored, and with a harmless edit")
    .option("--pruner <name|file>", "the pruner that --repair uses (default: state); implies --repair")
    .option("--edit", "also send the turn as you change it in $EDITOR")
    .option("--system <file>", "also send the turns with this system prompt")
    .option("--recorded <model>", "which of the models made the recording, if the trace does not say")
    .option("--dry-run", "print the translated requests, and send nothing")
    .option("-y, --yes", "send without asking")
    .action(async (ref, flags) => (await import("./replay.ts")).replay(ref, flags));
}
