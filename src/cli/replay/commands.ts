import type { Command } from "commander";
import { command, commandOnRun, wholeNumber } from "../arguments.ts";

const MODELS = "comma list of gemini[:ID], groq[:ID], openai:ID, offline[:VARIANT] (default: by keys)";

export function addReplayCommands(program: Command): void {
  commandOnRun(
    program,
    "replay <run>",
    "resend recorded inputs to models, to tell a context problem from a model's quirk",
    "replay last --model gemini,groq",
    "replay last --model gemini,groq --repair --yes",
    "replay calls.jsonl --model openai:llama3 --turns 3-9",
  )
    .option("--model <models>", MODELS)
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

  commandOnRun(
    program,
    "why <run>",
    "find the lines of a turn's input without which the model decides otherwise",
    "why last 12 --model gemini",
    "why calls.jsonl 4 --model groq --match 'out of stock' --yes",
  )
    .argument("<turn>", "the turn whose decision is in question", wholeNumber)
    .option("--model <models>", MODELS)
    .option("--match <text>", "count a reply that holds this text as the same answer")
    .option("--max-calls <n>", "stop after this many calls (default: 200 for each model)", wholeNumber)
    .option("-y, --yes", "send without asking")
    .action(async (ref, turn, flags) => (await import("./why.ts")).why(ref, turn, flags));

  commandOnRun(
    program,
    "pin <run>",
    "keep a turn as a regression test: its input, and the decision to avoid or to make",
    "pin last 12 --out cases/delivery.yaml",
    `pin last 12 --out cases/delivery.yaml --expect 'click {"ref":"e9"}'`,
  )
    .argument("<turn>", "the turn to keep", wholeNumber)
    .requiredOption("-o, --out <file>", "the case to write: YAML if it ends in .yaml or .yml, else JSON")
    .option("--expect <call>", "the call to make: a tool's name, then in JSON any arguments that matter")
    .option("--expect-text <text>", "text that the reply must hold")
    .option("--match <text>", "avoid any reply that holds this text")
    .action(async (ref, turn, flags) => (await import("./cases.ts")).pin(ref, turn, flags));

  command(
    program,
    "test <file...>",
    "sample pinned cases, or folders of them, and exit 1 if one fails",
    "test cases/*.yaml --model gemini --system prompt.txt --yes",
  )
    .option("--model <models>", MODELS)
    .option("--system <file>", "send this system prompt in place of each case's own")
    .option("--samples <n>", "how often to send each case to each model (default: 5)", wholeNumber)
    .option("--tolerate <n>", "how many samples may be wrong (default: one in five)", (n) =>
      n === "0" ? 0 : wholeNumber(n),
    )
    .option("-y, --yes", "send without asking")
    .action(async (files, flags) => (await import("./cases.ts")).test(files, flags));
}
