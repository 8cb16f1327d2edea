/** Runs a recorder on a thread of its own, so that decoding one call and syncing it to disk never delays the next. */
import { Worker } from "node:worker_threads";
import { messageOf } from "../trace/errors.ts";
import type { Capture } from "./capture.ts";
import type { RecordedRun, RecorderOptions, RunEnd } from "./recorder.ts";

export type ToThread = { capture: Capture } | { end: RunEnd };

/** `run` is sent twice: when the recorder is ready, and when it has closed. `stored` answers each capture. */
export type FromThread = { warning: string } | { run: RecordedRun | undefined } | { stored: true };

export type RecorderThread = {
  readonly run: RecordedRun | undefined;
  /** How many calls have been added and are not yet on disk. */
  readonly backlog: number;
  add(capture: Capture): void;
  /** Resolves when the backlog is short enough for another call to start. */
  room(): Promise<void>;
  /** Resolves when all that was added is on disk. */
  close(end: RunEnd): Promise<RecordedRun | undefined>;
};

// With the calls that are under way, this is all that a kill can lose.
const LONGEST_BACKLOG = { calls: 8, bytes: 16 << 20 };
const ADMISSION_GAP_MS = 5;

export async function startRecorderThread(
  options: RecorderOptions,
  warn: (text: string) => void,
): Promise<RecorderThread> {
  // The build makes this file from thread-main.ts.
  const worker = new Worker(new URL("./record-thread.js", import.meta.url), { workerData: options });
  const send = (message: ToThread) => worker.postMessage(message);
  const sizes: number[] = [];
  const waiting: (() => void)[] = [];
  let bytes = 0;
  let isRunning = true;
  let nextAdmission: NodeJS.Timeout | undefined;
  let run: RecordedRun | undefined;

  /** One at a time: a crowd that was let in together would overfill the backlog, and a larger one would gather. */
  function admitWaiting(): void {
    clearTimeout(nextAdmission);
    if (isRunning && (sizes.length >= LONGEST_BACKLOG.calls || bytes >= LONGEST_BACKLOG.bytes)) return;
    waiting.shift()?.();
    if (waiting.length > 0) nextAdmission = setTimeout(admitWaiting, ADMISSION_GAP_MS);
  }

  const exited = new Promise((resolve) => worker.on("exit", resolve)).then(() => {
    isRunning = false;
    admitWaiting();
  });
  worker.on("error", (error) => warn(`Calls are still passed on, but no longer recorded: ${messageOf(error)}`));
  await new Promise<unknown>((ready) => {
    exited.then(ready);
    worker.on("message", (message: FromThread) => {
      if ("warning" in message) return warn(message.warning);
      if ("run" in message) run = message.run;
      else bytes -= sizes.shift() ?? 0;
      ready(run);
      admitWaiting();
    });
  });

  return {
    run,
    get backlog() {
      return sizes.length;
    },
    add(capture) {
      if (!isRunning) return;
      const size = capture.request.body.bytes.length + (capture.response?.body.bytes.length ?? 0);
      sizes.push(size);
      bytes += size;
      send({ capture });
    },
    room: () =>
      new Promise((resolve) => {
        waiting.push(resolve);
        admitWaiting();
      }),
    async close(end) {
      send({ end });
      await exited;
      return run;
    },
  };
}
