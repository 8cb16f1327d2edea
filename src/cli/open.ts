import type { Rule } from "../analysis/rule.ts";
import type { Run } from "../runs/run.ts";
import { openStore, SeveralRuns } from "../runs/store.ts";
import type { RunFlags } from "./arguments.ts";
import { note, progressBar, styled } from "./output.ts";
import { printRuns } from "./read/ls.ts";

/** Opens a RUN argument, with a progress bar for a large file and a warning for each line that was skipped. */
export async function openRun(ref: string, { run: number, map, json }: RunFlags, rules?: Rule[]): Promise<Run> {
  const progress = progressBar("Reading");
  const run = await openStore()
    .open(ref, { run: number, map, rules, onProgress: progress.update })
    .finally(progress.clear)
    .catch(async (error: unknown) => {
      if (error instanceof SeveralRuns && !json) await printRuns(error.runs);
      throw error;
    });
  for (const warning of run.warnings) note(styled("yellow", `${run.id}: ${warning}`));
  return run;
}
