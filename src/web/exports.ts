/** A run or a scan as text, in each of the formats that it can be handed on in. */
import type { Prices } from "../analysis/cost/prices.ts";
import type { Run } from "../runs/run.ts";
import type { ScanResult } from "../runs/scan/result.ts";

export type ExportFormat = "html" | "md" | "chat" | "otlp";

export type ExportOptions = { screenshots: boolean; prices?: Prices };

/** Each loads only when it is asked for. */
const WRITERS: Record<ExportFormat, (run: Run, options: ExportOptions) => Promise<Iterable<string>>> = {
  html: async (run, options) => [(await import("./report.ts")).htmlReport(run, options)],
  md: async (run) => [(await import("./markdown.ts")).markdownReport(run)],
  chat: async (run) => (await import("../formats/export/chat.ts")).chatLines(run),
  otlp: async (run) => (await import("../formats/export/otlp.ts")).otlpDocument(run, run.findings()),
};

/** In pieces, so that a large run need not be one string. */
export function exportText(run: Run, format: ExportFormat, options: ExportOptions): Promise<Iterable<string>> {
  return WRITERS[format](run, options);
}

export async function exportScanText(result: ScanResult, format: "html" | "md"): Promise<string> {
  if (format === "html") return (await import("./report.ts")).htmlScanReport(result);
  return (await import("./markdown.ts")).markdownScanReport(result);
}
