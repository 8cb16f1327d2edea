import { providersWithKeys } from "../model/models.ts";
import { openStore } from "../runs/store.ts";
import { startServer } from "../web/server.ts";
import type { Launcher } from "../web/task.ts";
import type { ServeFlags } from "./commands/serve.ts";
import { note, print, printJson, progressBar } from "./output.ts";
import { onInterrupt } from "./signals.ts";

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
    run: async (options) => (await import("../agent/run-agent.ts")).runAgent({ ...options, onNote: note }),
  };
}
