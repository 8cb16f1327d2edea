/** A worker of a scan: it examines each log that it is sent, and sends back what it found. */
import { parentPort, workerData } from "node:worker_threads";
import { examine } from "./examine.ts";
import type { Source } from "./files.ts";
import { loadRules } from "./own-rules.ts";
import type { WorkOptions } from "./workers.ts";

const options: WorkOptions = workerData;
const rules = options.rules === undefined ? undefined : await loadRules(options.rules);

parentPort?.on("message", async (source: Source) =>
  parentPort?.postMessage(await examine(source, { ...options, rules })),
);
