/** Examines many logs, on as many threads as the machine has cores. */
import { once } from "node:events";
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { messageOf } from "../../trace/errors.ts";
import type { Examined, ExamineOptions } from "./examine.ts";
import type { Source } from "./files.ts";

/** `rules` is the path of their module, as functions cannot be sent to a thread. */
export type WorkOptions = Omit<ExamineOptions, "rules"> & { rules?: string };

// The build makes this file from thread-main.ts. Run from its source, the scan stays on one thread.
const THREAD = new URL("./scan-thread.js", import.meta.url);
// A thread takes about as long to start and warm up as this much takes to read.
const BYTES_FOR_A_THREAD = 4 << 20;
const MOST_THREADS = 8;

export async function examineAll(
  sources: Source[],
  options: WorkOptions,
  take: (source: Source, examined: Examined) => void,
  signal?: AbortSignal,
): Promise<void> {
  // The largest go first, so that no thread is left with one at the end.
  const queue = sources.toSorted((a, b) => a.bytes - b.bytes);
  const bytes = sources.reduce((sum, source) => sum + source.bytes, 0);
  const threads = Math.min(
    availableParallelism(),
    MOST_THREADS,
    sources.length,
    Math.floor(bytes / BYTES_FOR_A_THREAD),
  );

  async function workHere(): Promise<void> {
    const [{ examine }, { loadRules }] = await Promise.all([import("./examine.ts"), import("./own-rules.ts")]);
    const rules = options.rules === undefined ? undefined : await loadRules(options.rules);
    for (const source of queue) {
      signal?.throwIfAborted();
      take(source, await examine(source, { ...options, rules }));
    }
  }

  async function workOnThread(): Promise<void> {
    let worker: Worker | undefined;
    try {
      for (let source = queue.pop(); source; source = queue.pop()) {
        // A thread refuses some of the flags that Node may have been started with, such as --input-type.
        worker ??= new Worker(THREAD, { workerData: options, execArgv: [] });
        worker.postMessage(source);
        const [examined] = await once(worker, "message", { signal }).catch((error): [Examined] => {
          signal?.throwIfAborted();
          // A file that takes its thread down, as by using up its memory, costs only itself.
          worker = undefined;
          return [{ runs: [], reason: `Reading it failed: ${messageOf(error)}`, isCrash: true }];
        });
        take(source, examined);
      }
    } finally {
      await worker?.terminate();
    }
  }

  if (threads > 1 && existsSync(THREAD)) await Promise.all(Array.from({ length: threads }, workOnThread));
  else if (sources.length > 0) await workHere();
}
