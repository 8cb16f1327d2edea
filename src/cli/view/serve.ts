import { once } from "node:events";
import type { AgentHooks } from "../../agent/options.ts";
import { providersWithKeys } from "../../model/models.ts";
import { openStore } from "../../runs/store.ts";
import { startServer } from "../../web/server.ts";
import type { Launcher } from "../../web/task.ts";
import type { RunFlags } from "../arguments.ts";
import { onInterrupt } from "../keyboard.ts";
import { note, print, printJson, progressBar, styled } from "../output.ts";

export type ServeFlags = RunFlags & { port?: number };

export async function serve(ref: string | undefined, { port, run, map, json }: ServeFlags): Promise<void> {
  const store = openStore();
  const progress = progressBar("Reading");
  const runs = ref ? await store.openAll(ref, { run, map, onProgress: progress.update }).finally(progress.clear) : [];
  const server = await startServer({ store, port, runs, launcher: agentLauncher() });

  const [only] = runs;
  const url = server.url + (only && runs.length === 1 ? `#${encodeURIComponent(only.id)}` : "");
  const interrupted = new Promise<void>(onInterrupt);
  if (json) printJson({ url });
  else print(url);
  note("Open this address in a browser. Whoever has it can read your runs and start tasks. Ctrl-C stops the server.");

  await interrupted;
  await server.close();
  store.close();
}

function agentLauncher(): Launcher {
  const providers = providersWithKeys();
  return {
    models: [...new Set([providers.join(), ...providers, "offline"])].filter(Boolean),
    run: async (options) => (await import("../../agent/run-agent.ts")).runAgent({ ...options, onNote: note }),
  };
}

/** The live page behind `run --watch`. */
export type Watching = {
  hooks: AgentHooks;
  /** On a terminal, keeps the page up after the run, until Ctrl-C. */
  linger(): Promise<void>;
  close(): Promise<void>;
};

export async function startWatching(stop: AbortController): Promise<Watching> {
  const server = await startServer({ store: openStore() });
  const watch = server.watch(() => stop.abort());
  note("Watch at ", styled("cyan", server.url));
  return {
    hooks: watch.hooks,
    async linger() {
      watch.end();
      if (!process.stdin.isTTY || !process.stdout.isTTY || stop.signal.aborted) return;
      note("The page stays up until Ctrl-C.");
      await once(stop.signal, "abort");
    },
    close() {
      watch.end();
      return server.close();
    },
  };
}
