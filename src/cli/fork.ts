import { prepareFork } from "../agent/fork.ts";
import type { RunFlags } from "./arguments.ts";
import { askToRedo } from "./confirm.ts";
import { openRun } from "./open.ts";
import { type AgentFlags, drive, settingsOf } from "./run.ts";

type ForkFlags = AgentFlags & RunFlags & { from: number; url?: string; yes?: boolean };

export async function fork(ref: string, flags: ForkFlags): Promise<void> {
  const source = await openRun(ref, flags);
  const { url, signal, redone, start } = prepareFork(source, flags.from, { ...settingsOf(flags), url: flags.url });
  const actions = redone.filter(({ outcome }) => outcome?.effect).length;
  await askToRedo(actions, url, flags.yes);
  await drive({ ...flags, signal }, start);
}
