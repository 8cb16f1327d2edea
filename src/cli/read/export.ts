import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { extname, resolve } from "node:path";
import { UserError } from "../../trace/errors.ts";
import { counted, printable } from "../../trace/text.ts";
import { writeOut } from "../../trace/write-out.ts";
import { type ExportFormat, exportScanText, exportText } from "../../web/exports.ts";
import { openRun } from "../open.ts";
import { print, printJson, writeOutput } from "../output.ts";
import { meansScan, type ScanFlags, scanWith } from "../view/scan-request.ts";

type ExportFlags = ScanFlags & { format?: ExportFormat; out?: string; screenshots: boolean; endpoint?: string };

const BY_EXTENSION: Record<string, ExportFormat> = {
  ".html": "html",
  ".htm": "html",
  ".jsonl": "chat",
  ".json": "otlp",
};

export async function exportRuns(paths: string[], flags: ExportFlags): Promise<void> {
  const { out = "", endpoint } = flags;
  const format = flags.format ?? (endpoint ? "otlp" : (BY_EXTENSION[extname(out).toLowerCase()] ?? "md"));
  if (await meansScan(paths, flags)) return exportScan(paths, format, flags);
  if (paths[0] !== undefined) return exportRun(paths[0], format, flags);
  throw new UserError("There is nothing to export.", "Give a run such as `last`, a folder of runs, or --scan.");
}

async function exportScan(paths: string[], format: ExportFormat, flags: ExportFlags): Promise<void> {
  const { out, endpoint, json } = flags;
  if (endpoint !== undefined || (format !== "html" && format !== "md")) {
    throw new UserError("A scan is exported as html or md.", "Give one run, or for JSON use `turnscope scan --json`.");
  }
  const result = await scanWith(paths, flags);
  const runs = result.totals.runs;
  const text = await exportScanText(result, format);
  if (out === undefined) return json ? printJson({ runs, format, content: text }) : writeToStdout([text]);
  for (const { path } of result.runs) refuseToOverwrite(path, out);
  writeOut([text], out);
  if (json) printJson({ runs, format, out: resolve(out) });
  else print(`Wrote a scan of ${counted(runs, "run")} as ${format} to ${out}.`);
}

async function exportRun(ref: string, format: ExportFormat, flags: ExportFlags): Promise<void> {
  const { out, endpoint, json } = flags;
  if (endpoint !== undefined && format !== "otlp") {
    throw new UserError(`A collector takes otlp, not ${format}.`, "Use --format otlp, or drop --endpoint.");
  }
  const run = await openRun(ref, flags);
  const { screenshots } = flags;
  const prices = flags.prices ? (await import("../../runs/scan/cost.ts")).readPrices(flags.prices) : undefined;
  const text = () => exportText(run, format, { screenshots, prices });

  if (out === undefined && endpoint === undefined) {
    // Only otlp is one JSON document already.
    if (json && format !== "otlp") printJson({ run: run.id, format, content: [...(await text())].join("") });
    else await writeToStdout(await text());
    return;
  }

  if (out !== undefined) refuseToOverwrite(run.path, out);
  if (out !== undefined) writeOut(await text(), out);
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

function refuseToOverwrite(log: string, out: string): void {
  const [a, b] = [log, out].map((path) => (existsSync(path) ? statSync(path) : undefined));
  if (a && a.dev === b?.dev && a.ino === b.ino) {
    throw new UserError(`${out} is the file being exported.`, "Give --out another name.");
  }
}
