import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createAnalyser } from "../../../src/analysis/analyser.ts";
import type { Draft, RunDraft } from "../../../src/trace/draft.ts";
import { createEncoder } from "../../../src/trace/encode.ts";
import { createPacker } from "../../../src/trace/history.ts";
import { createRedactor } from "../../../src/trace/redact.ts";
import { tempFolder } from "../../support/folders.ts";

/** A folder with these values as JSON files. */
export function folderOf(files: Record<string, unknown>) {
  const folder = tempFolder();
  for (const [path, value] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), JSON.stringify(value));
  }
  return folder;
}

/** The faults that `check` finds in a run that was read, as `loop 1-3`. */
export function faultsOf({ header, drafts }: { header: RunDraft; drafts: Draft[] }) {
  const encode = createEncoder({ redact: createRedactor(), storeBlob: () => "blob", packer: createPacker(), turns: 0 });
  const analyser = createAnalyser(() => undefined);
  analyser.add({ type: "run", version: 1, id: "id", ...header });
  for (const draft of drafts) analyser.add(encode(draft));
  const faults = analyser.report().findings.filter(({ severity }) => severity === "fault");
  return faults.map(({ kind, firstTurn, lastTurn }) => `${kind} ${firstTurn}-${lastTurn}`);
}
