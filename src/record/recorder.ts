/** Keeps a recording going whatever the disk does: no failure here may reach the user's agent. */
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { RunDraft } from "../trace/draft.ts";
import { messageOf } from "../trace/errors.ts";
import type { Effect } from "../trace/events.ts";
import { createRedactor, keysIn } from "../trace/redact.ts";
import { createRun } from "../trace/writer.ts";
import { decodeRequest, dialectOfPath } from "../wire/decode.ts";
import { textOf } from "./body.ts";
import type { Capture } from "./capture.ts";
import { createLedger, type Ledger } from "./ledger.ts";
import { type RunEnd, taskIn } from "./synopsis.ts";

export type { RunEnd };

export type RecorderOptions = {
  /** What the run's id is made from. */
  name: string;
  /** The trace folder. */
  dir: string;
  header?: Pick<RunDraft, "task" | "parent" | "options">;
  /** Start the run at the first call, and take the task from that call where it shows one. */
  readsTask?: boolean;
};

export type RecordedRun = { id: string; path: string; dir: string };

/** None of its functions throws. */
export type Recorder = {
  /** Where calls are being written, if anywhere. */
  readonly run: RecordedRun | undefined;
  add(capture: Capture): void;
  addEffect(effect: Effect): void;
  /** A run without a single turn is deleted, and gives undefined. */
  close(end: RunEnd): RecordedRun | undefined;
};

export function createRecorder(options: RecorderOptions, warn: (text: string) => void): Recorder {
  const { name, dir } = options;
  let { header, readsTask: isWaiting = false } = options;
  // When the trace folder fails, the calls from then on go to a temporary one.
  const folders = [() => dir, () => mkdtempSync(join(tmpdir(), "turnscope-"))];
  const secrets: string[] = [];
  let current = isWaiting ? undefined : open();

  function open(): { ledger: Ledger; run: RecordedRun } | undefined {
    for (let next = folders.shift(); next; next = folders.shift()) {
      try {
        const folder = next();
        const timestamp = new Date().toISOString();
        const writer = createRun(
          name,
          { timestamp, source: "record", fidelity: "exact", ...header },
          { dir: folder, secrets },
        );
        if (folder !== dir) warn(`Recording to ${writer.path} instead.`);
        return { ledger: createLedger(writer, warn), run: { id: writer.id, path: writer.path, dir: folder } };
      } catch (error) {
        warn(messageOf(error));
      }
    }
    warn("Calls are still passed on, but no longer recorded.");
    return undefined;
  }

  function startWith({ request, scene }: Capture): void {
    secrets.push(...request.secrets, ...(scene?.secrets ?? []));
    const input = decodeRequest(textOf(request.body), dialectOfPath(request.path))?.input;
    header = {
      ...header,
      task: (input && taskIn(input, createRedactor([...keysIn(process.env), ...secrets]))) ?? header?.task,
    };
    isWaiting = false;
    current = open();
  }

  function write(entry: (ledger: Ledger) => void): void {
    while (current) {
      try {
        entry(current.ledger);
        return;
      } catch (error) {
        warn(messageOf(error));
        release(current.ledger);
        current = open();
      }
    }
  }

  function release({ writer, turns, synopsis }: Ledger, end?: RunEnd): void {
    try {
      if (turns === 0) writer.discard();
      else if (end) writer.append({ type: "end", timestamp: new Date().toISOString(), ...synopsis.corrected(end) });
      writer.close();
    } catch (error) {
      // Without an end, the run is being given up over a failure that has been reported.
      if (end) warn(messageOf(error));
    }
  }

  return {
    get run() {
      return current?.run;
    },
    add(capture) {
      if (isWaiting) startWith(capture);
      write((ledger) => ledger.add(capture));
    },
    addEffect: (effect) => write((ledger) => ledger.addEffect(effect)),
    close(end) {
      const last = current;
      current = undefined;
      if (last) release(last.ledger, end);
      return last?.ledger.turns ? last.run : undefined;
    },
  };
}
