/** `--watch`: the live page, for a run that this process drives. */
import { once } from "node:events";
import type { AgentHooks } from "../agent/options.ts";
import { openStore } from "../runs/store.ts";
import { startServer } from "../web/server.ts";
import { note, styled } from "./output.ts";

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
