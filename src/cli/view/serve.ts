import { statSync } from "node:fs";
import { providersWithKeys } from "../../model/models.ts";
import { readPrices } from "../../runs/scan/cost.ts";
import { openStore } from "../../runs/store.ts";
import { startServer } from "../../web/server.ts";
import type { Launcher } from "../../web/task.ts";
import { readDotEnv } from "../dot-env.ts";
import { createCallPrinter, joinHooks } from "../drive/call-output.ts";
import { onInterrupt } from "../keyboard.ts";
import { note, print, printJson, progressBar } from "../output.ts";
import { meansScan, type ScanFlags, scanWith } from "./scan-request.ts";

export type ServeFlags = ScanFlags & { port?: number };

export async function serve(paths: string[], flags: ServeFlags): Promise<void> {
  const { port, run, map, json } = flags;
  const store = openStore();
  const isScan = await meansScan(paths, flags);
  const [ref] = isScan ? [] : paths;
  const progress = progressBar("Reading");
  const runs = ref ? await store.openAll(ref, { run, map, onProgress: progress.update }).finally(progress.clear) : [];
  // One run is no scan, so beside it the page has the problems of the stored runs.
  const scan = () => scanWith(runs.length === 1 ? [] : paths, flags);
  const scanned = isScan ? (await scan()).runs : [];
  const prices = flags.prices === undefined ? undefined : readPrices(flags.prices);
  const server = await startServer({ store, port, runs, map, scan, scanned, prices, launcher: agentLauncher() });

  const only = runs.length === 1 ? runs[0] : undefined;
  const url = server.url + (isScan ? "#?tab=problems" : only ? `#${encodeURIComponent(only.id)}` : "");
  const interrupted = new Promise<void>(onInterrupt);
  if (json) printJson({ url });
  else print(url);
  note("Open this address in a browser. Whoever has it can read your runs and start tasks. Ctrl-C stops the server.");

  await interrupted;
  await server.close();
  store.close();
}

/** Reads `.env` afresh each time, so that a key which is put there works without a restart. */
function agentLauncher(): Launcher {
  function loadSettings(): void {
    if (statSync(".env", { throwIfNoEntry: false })?.isFile()) readDotEnv(".env");
  }
  return {
    models() {
      loadSettings();
      const providers = providersWithKeys();
      return [...new Set([providers.join(), ...providers, "offline"])].filter(Boolean);
    },
    async run(options) {
      loadSettings();
      const { runAgent } = await import("../../agent/run-agent.ts");
      return runAgent({ ...options, ...joinHooks(createCallPrinter(), options) });
    },
  };
}
