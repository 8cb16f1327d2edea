import { statSync } from "node:fs";
import { UserError } from "../../trace/errors.ts";
import type { RunFlags } from "../arguments.ts";

/** A folder of several runs would be read as one run, and all that is said of it would be false. */
export async function refuseFolderOfRuns(ref: string, { map }: RunFlags): Promise<void> {
  if (map || !statSync(ref, { throwIfNoEntry: false })?.isDirectory()) return;
  if (!(await (await import("../../runs/scan/files.ts")).holdsSeveralRuns(ref))) return;
  throw new UserError(`${ref} holds several runs.`, `See what goes wrong across them with: turnscope scan ${ref}`);
}
