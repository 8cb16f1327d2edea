import { createInterface } from "node:readline/promises";
import { printable } from "../trace/text.ts";

/** Whether there is a person to ask. */
export function canConfirm(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Asks on stderr. Anything but a yes is a no, Ctrl-C and Ctrl-D included. */
export async function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const answer = await Promise.race([terminal.question(`${printable(question)} [y/N] `).catch(() => ""), closed]);
  terminal.close();
  return /^y(?:es)?$/i.test(answer.trim());
}
