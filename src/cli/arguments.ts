/** What the command declarations share. They load on every start, so they import nothing heavy. */
import { type Command, InvalidArgumentError } from "commander";

export type JsonFlag = { json?: boolean };

/** The flags that say how to open a RUN. */
export type RunFlags = JsonFlag & { run?: number; map?: Record<string, string> };

/** Declares a command, with `--json` and the examples that end its help. */
export function command(program: Command, usage: string, description: string, ...examples: string[]): Command {
  const lines = examples.map((example) => `  turnscope ${example}`);
  return program
    .command(usage)
    .description(description)
    .option("--json", "print one JSON document")
    .addHelpText("after", `\n${lines.length > 1 ? "Examples" : "Example"}:\n${lines.join("\n")}`);
}

/** Declares a command that takes a RUN. */
export function commandOnRun(program: Command, usage: string, description: string, ...examples: string[]): Command {
  return command(program, usage, description, ...examples)
    .option("--run <n>", "which run, in a file that holds several", wholeNumber)
    .option(
      "--map <role=field,...>",
      "the field names of a home-made log, such as prompt=q,reply=a.text",
      fieldMapping,
    );
}

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < 1) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(text);
}

/** For a flag that may be repeated, or given a comma list. */
export function listOf(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((item) => item.trim())].filter(Boolean);
}

export function fieldMapping(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = listOf(text).map((pair) => {
    const [, role, field] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
    if (!role || !field) throw new InvalidArgumentError("Give pairs such as prompt=question,reply=answer.");
    return [role, field];
  });
  return { ...earlier, ...Object.fromEntries(pairs) };
}
