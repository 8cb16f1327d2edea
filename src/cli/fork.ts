import { prepareFork } from "../agent/fork.ts";
import { UserError } from "../trace/errors.ts";
import { counted } from "../trace/text.ts";
import type { RunFlags } from "./arguments.ts";
import { canConfirm, confirm } from "./confirm.ts";
import { openRun } from "./open.ts";
import { note, styled } from "./output.ts";
import { type AgentFlags, drive, settingsOf } from "./run.ts";

type ForkFlags = AgentFlags & RunFlags & { from: number; url?: string; yes?: boolean };

export async function fork(ref: string, flags: ForkFlags): Promise<void> {
  const source = await openRun(ref, flags);
  const { url, signal, redone, start } = prepareFork(source, flags.from, { ...settingsOf(flags), url: flags.url });
  const actions = redone.filter(({ outcome }) => outcome?.effect).length;
  if (actions > 0) {
    note(styled("yellow", `This redoes ${counted(actions, "recorded action")} for real, starting at ${url}.`));
    note(styled("yellow", "Whatever they did then, such as sending a form, they will do again."));
    if (!flags.yes && canConfirm() && !(await confirm("Go on?"))) throw new UserError("Nothing was redone.");
  }
  await drive({ ...flags, signal }, start);
}
