import type { RunSummary } from "../../runs/run.ts";
import { openStore } from "../../runs/store.ts";
import { UserError } from "../../trace/errors.ts";
import { counted } from "../../trace/text.ts";
import type { RunFlags } from "../arguments.ts";
import { note, print, printJson, progressBar, styled } from "../output.ts";
import { printRuns } from "./ls.ts";

type Failure = { file: string; error: string; cure?: string };

/** One file that cannot be read does not stop the others; the exit code is then 2. */
export async function importFiles(files: string[], { run: number, map, json }: RunFlags): Promise<void> {
  const store = openStore();
  const runs: (RunSummary & { file: string; warnings: string[] })[] = [];
  const failures: Failure[] = [];

  for (const file of files) {
    const progress = progressBar(`Importing ${file}`);
    try {
      const imported = await store
        .import(file, { run: number, map, onProgress: progress.update })
        .finally(progress.clear);
      for (const warning of imported[0]?.warnings ?? []) note(styled("yellow", `${file}: ${warning}`));
      for (const run of imported) runs.push({ ...run.summary(), file, warnings: run.warnings });
    } catch (error) {
      if (!(error instanceof UserError) || files.length === 1) throw error;
      note(styled("red", error.message), error.cure ? `\n${error.cure}` : "");
      failures.push({ file, error: error.message, cure: error.cure });
    }
  }

  if (failures.length > 0) process.exitCode = 2;
  if (json) printJson({ dir: store.dir, runs, failures });
  else if (runs.length > 0) {
    await printRuns(runs);
    print(`Imported ${counted(runs.length, "run")} into ${store.dir}. Next: \`turnscope check ${runs[0]?.id}\`.`);
  }
}
