/** The live page behind `run --watch`. */
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentHooks } from "../../agent/options.ts";
import { openStore } from "../../runs/store.ts";
import { startServer } from "../../web/server.ts";
import { note, styled } from "../output.ts";

export type Watching = {
  /** Their `abort` is the page's Stop button. */
  hooks: AgentHooks & { abort: AbortSignal };
  /** Shows how the run ended, or why it could not start. */
  end(error?: unknown): void;
  /** Keeps the page up until `interrupt` when a person is there: at a terminal, or pressing Stop. */
  linger(interrupt: AbortSignal, isForScript: boolean): Promise<void>;
  close(): Promise<void>;
};

// Long enough for an open page to fetch how the run ended.
const LAST_LOOK_MS = 1000;

export async function startWatching(): Promise<Watching> {
  const server = await startServer({ store: openStore() });
  const stop = new AbortController();
  const { hooks, end } = server.watch(() => stop.abort());
  note("Watch at ", styled("cyan", server.url));
  return {
    hooks: { ...hooks, abort: stop.signal },
    end,
    async linger(interrupt, isForScript) {
      const isAttended = (process.stdin.isTTY && process.stdout.isTTY) || (stop.signal.aborted && !isForScript);
      if (!isAttended || interrupt.aborted) return;
      note("The page stays up until Ctrl-C.");
      await once(interrupt, "abort");
    },
    async close() {
      if (server.hasViewers()) await sleep(LAST_LOOK_MS);
      await server.close();
    },
  };
}
