/** Sends a run's spans to a collector, as OTLP over HTTP with protobuf: the one transport that all of them take. */
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import type { ReadableSpan } from "@opentelemetry/sdk-trace-base";
import type { Finding } from "../../analysis/report.ts";
import { codeOf, messageOf, UserError } from "../../trace/errors.ts";
import type { StoredRun } from "../../trace/run.ts";
import { counted } from "../../trace/text.ts";
import { asNumber, asObject } from "../../wire/json.ts";
import { spanBatches } from "./otlp.ts";

/** Gives the address that was used, without any password or query, and how many spans it took. */
export async function sendToCollector(
  run: StoredRun,
  findings: Finding[],
  endpoint: string,
): Promise<{ endpoint: string; spans: number }> {
  const url = tracesUrl(endpoint);
  const shown = url.origin + url.pathname;
  const exporter = new OTLPTraceExporter({ url: url.href });
  let spans = 0;
  try {
    for (const batch of spanBatches(run, findings)) {
      const failure = await send(exporter, batch);
      if (failure) throw refusal(shown, failure, spans);
      spans += batch.length;
    }
  } finally {
    await exporter.shutdown();
  }
  return { endpoint: shown, spans };
}

function send(exporter: OTLPTraceExporter, batch: ReadableSpan[]): Promise<Error | undefined> {
  return new Promise((resolve) =>
    exporter.export(batch, ({ code, error }) =>
      resolve(code === 0 ? undefined : (error ?? new Error("no reason given"))),
    ),
  );
}

/** Takes a collector's base address, as `OTEL_EXPORTER_OTLP_ENDPOINT` does, or the full one. */
function tracesUrl(endpoint: string): URL {
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new UserError(`The endpoint ${endpoint} is not an HTTP address.`, "Give one such as http://localhost:4318.");
  }
  url.pathname = url.pathname.replace(/(?:\/v1\/traces)?\/?$/, "/v1/traces");
  return url;
}

function refusal(endpoint: string, failure: Error, sent: number): UserError {
  const status = asNumber(asObject(failure).code);
  const reason = status ? `HTTP ${status}` : (codeOf(failure) ?? messageOf(failure));
  return new UserError(
    `The collector at ${endpoint} did not take the spans: ${reason}.${sent > 0 ? ` It has the first ${counted(sent, "span")}.` : ""}`,
    status === 401 || status === 403
      ? "Set its credentials in OTEL_EXPORTER_OTLP_HEADERS."
      : "Check that it is running and that this is its OTLP/HTTP port, usually 4318.",
  );
}
