import { onTestFinished } from "vitest";
import { BIN, workspace } from "../support/cli.ts";
import { openTerminal } from "../support/terminal.ts";

type Options = Omit<NonNullable<Parameters<typeof openTerminal>[1]>, "cwd">;

/** A workspace in which the built program can also be opened in a terminal. */
export function tuiWorkspace() {
  const space = workspace();
  function terminal(command: string[], options?: Options) {
    const opened = openTerminal(command, { cwd: space.cwd, ...options });
    onTestFinished(opened.close);
    return opened;
  }
  async function open(args: string[], options?: Options) {
    const opened = terminal([process.execPath, BIN, ...args], options);
    await opened.waitFor("q quit");
    return opened;
  }
  return { ...space, terminal, open };
}
