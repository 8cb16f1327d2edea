import { isFault } from "../../analysis/report.ts";
import { labelOf } from "../../model/label.ts";
import type { RunSummary } from "../../runs/run.ts";
import { openStore } from "../../runs/store.ts";
import { age, compact, excerpt } from "../../trace/text.ts";
import type { JsonFlag } from "../arguments.ts";
import { note, print, printJson, printTable, type Styled, styled } from "../output.ts";

export async function ls({ json }: JsonFlag): Promise<void> {
  const store = openStore();
  const runs = store.list((warning) => note(styled("yellow", warning)));
  if (json) printJson({ dir: store.dir, runs });
  else if (runs.length > 0) await printRuns(runs);
  else print(`No runs in ${store.dir} yet. Make one with \`turnscope demo\`, \`run\`, \`record\` or \`import\`.`);
}

export function printRuns(runs: RunSummary[]): Promise<void> {
  const titles = ["RUN", "STATUS", "MODEL", "TURNS", "TOKENS", "AGE", "FINDINGS", "TASK"];
  return printTable([titles.map((title) => styled("dim", title)), ...runs.map(rowOf)]);
}

function rowOf({ id, status, model, turns, tokens, timestamp, findings, task, source, parent }: RunSummary): Styled[] {
  const kinds = [...new Set(findings.map(({ kind }) => kind))].join(",") || "-";
  const origin = parent ? `${kinshipOf(id, source)} of ${parent.run}: ` : "";
  return [
    styled("bold", id),
    status,
    excerpt(labelOf(model ?? "-"), 40),
    String(turns),
    tokens === undefined ? "-" : compact(tokens),
    age(timestamp) || "-",
    findings.some(isFault) ? styled("red", kinds) : kinds,
    excerpt(origin + (task ?? ""), 60),
  ];
}

/** A re-enactment keeps the source of the run that it redoes, so its name is what tells it apart. */
function kinshipOf(id: string, source: RunSummary["source"]): string {
  if (id.startsWith("reenact-")) return "re-enactment";
  return { replay: "replay", record: "playback", agent: "fork", import: "copy" }[source];
}

export function rm(refs: string[], { json }: JsonFlag): void {
  const store = openStore();
  // Every name is resolved first, so that one mistake among them deletes nothing.
  const ids = [...new Set(refs.map(store.idOf))];
  for (const id of ids) {
    store.remove(id);
    if (!json) print(`Deleted ${id}.`);
  }
  if (json) printJson({ removed: ids });
}
