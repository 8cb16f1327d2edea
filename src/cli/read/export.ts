import { once } from "node:events";
import { createWriteStream, statSync } from "node:fs";
import { extname, resolve } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Run } from "../../runs/run.ts";
import { codeOf, messageOf, UserError } from "../../trace/errors.ts";
import { counted, printable } from "../../trace/text.ts";
import { type ExportFormat, exportText } from "../../web/exports.ts";
import type { RunFlags } from "../arguments.ts";
import { openRun } from "../open.ts";
import { print, printJson, writeOutput } from "../output.ts";

type ExportFlags = RunFlags & { format?: ExportFormat; out?: string; screenshots: boolean; endpoint?: string };

const BY_EXTENSION: Record<string, ExportFormat> = {
  ".html": "html",
  ".htm": "html",
  ".jsonl": "chat",
  ".json": "otlp",
};

export async function exportRun(ref: string, flags: ExportFlags): Promise<void> {
  const { out, endpoint, json } = flags;
  const format = flags.format ?? (endpoint ? "otlp" : (BY_EXTENSION[extname(out ?? "").toLowerCase()] ?? "md"));
  if (endpoint !== undefined && format !== "otlp") {
    throw new UserError(`A collector takes otlp, not ${format}.`, "Use --format otlp, or drop --endpoint.");
  }
  const run = await openRun(ref, flags);
  const text = () => exportText(run, format, flags);

  if (out === undefined && endpoint === undefined) {
    // Only otlp is one JSON document already.
    if (json && format !== "otlp") printJson({ run: run.id, format, content: [...(await text())].join("") });
    else await writeToStdout(await text());
    return;
  }

  if (out !== undefined) await writeToFile(await text(), out, run);
  if (out !== undefined && !json) print(`Wrote ${run.id} as ${format} to ${out}.`);
  const sent =
    endpoint === undefined
      ? undefined
      : await (await import("../../formats/export/collector.ts")).sendToCollector(run, run.findings(), endpoint);
  if (sent && !json) print(`Sent ${counted(sent.spans, "span")} of ${run.id} to ${sent.endpoint}.`);
  if (json) printJson({ run: run.id, format, out: out && resolve(out), ...sent });
}

async function writeToStdout(pieces: Iterable<string>): Promise<void> {
  for (const piece of pieces) {
    writeOutput(process.stdout.isTTY ? printable(piece) : piece);
    if (process.stdout.writableNeedDrain) await once(process.stdout, "drain").catch(() => {});
    if (process.stdout.errored) return;
  }
}

async function writeToFile(pieces: Iterable<string>, path: string, run: Run): Promise<void> {
  try {
    if (isSameFile(path, run.path))
      throw new UserError(`${path} is the file being exported.`, "Give --out another name.");
    await pipeline(Readable.from(pieces), createWriteStream(path, { mode: 0o600 }));
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    const reason = codeOf(error) === "ENOENT" ? "its folder does not exist" : messageOf(error);
    throw new UserError(`Cannot write ${path}: ${reason}.`, "Give --out a file that you can write to.");
  }
}

function isSameFile(...paths: [string, string]): boolean {
  const [a, b] = paths.map((path) => statSync(path, { throwIfNoEntry: false }));
  return a !== undefined && a.dev === b?.dev && a.ino === b.ino;
}
