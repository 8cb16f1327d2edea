/** Runs a recorder on a thread of its own, so that decoding one call and syncing it to disk never delays the next. */
import { Worker } from "node:worker_threads";
import { messageOf } from "../trace/errors.ts";
import type { Capture } from "./capture.ts";
import type { RecordedRun, RecorderOptions, RunEnd } from "./recorder.ts";

export type ToThread = { capture: Capture } | { end: RunEnd };

/** `run` is sent twice: when the recorder is ready, and when it has closed. */
export type FromThread = { warning: string } | { run: RecordedRun | undefined };

export type RecorderThread = {
  readonly run: RecordedRun | undefined;
  add(capture: Capture): void;
  /** Resolves when all that was added is on disk. */
  close(end: RunEnd): Promise<RecordedRun | undefined>;
};

export async function startRecorderThread(
  options: RecorderOptions,
  warn: (text: string) => void,
): Promise<RecorderThread> {
  // The build makes this file from thread-main.ts.
  const worker = new Worker(new URL("./record-thread.js", import.meta.url), { workerData: options });
  const send = (message: ToThread) => worker.postMessage(message);
  const exited = new Promise((resolve) => worker.on("exit", resolve));
  let run: RecordedRun | undefined;

  worker.on("error", (error) => warn(`Calls are still passed on, but no longer recorded: ${messageOf(error)}`));
  await new Promise<unknown>((ready) => {
    exited.then(ready);
    worker.on("message", (message: FromThread) => {
      if ("warning" in message) return warn(message.warning);
      run = message.run;
      ready(run);
    });
  });

  return {
    run,
    add: (capture) => send({ capture }),
    async close(end) {
      send({ end });
      await exited;
      return run;
    },
  };
}
