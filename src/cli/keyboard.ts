import { createInterface } from "node:readline/promises";
import { UserError } from "../trace/errors.ts";
import { counted, printable } from "../trace/text.ts";
import { note, styled } from "./output.ts";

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

/** Warns that recorded actions are about to have their effects again, and throws if the person says no. */
export async function askToRedo(actions: number, url: string, isAgreed = false): Promise<void> {
  if (actions === 0) return;
  note(styled("yellow", `This redoes ${counted(actions, "recorded action")} for real, starting at ${url}.`));
  note(styled("yellow", "Whatever they did then, such as sending a form, they will do again."));
  if (!isAgreed && canConfirm() && !(await confirm("Go on?"))) throw new UserError("Nothing was redone.");
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

// `npm start` passes on a Ctrl-C that the terminal has already delivered.
const ECHO_MS = 500;

/** Calls `stop` on the first Ctrl-C or termination, and exits on a second. Gives a function that stops listening. */
export function onInterrupt(stop: () => void): () => void {
  let firstAt: number | undefined;
  function handle(): void {
    firstAt ??= Date.now();
    if (Date.now() - firstAt > ECHO_MS) process.exit(130);
    stop();
  }
  for (const signal of SIGNALS) process.on(signal, handle);
  return () => {
    for (const signal of SIGNALS) process.off(signal, handle);
  };
}
