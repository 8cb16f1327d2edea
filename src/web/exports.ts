/** A run as text, in each of the formats that it can be handed on in. */
import type { Run } from "../runs/run.ts";

export type ExportFormat = "html" | "md" | "chat" | "otlp";

export type ExportOptions = { screenshots: boolean };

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
