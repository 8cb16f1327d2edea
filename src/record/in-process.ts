/** The library's recorder, for an agent that runs in our own process. */
import { resolve } from "node:path";
import type { Snapshot } from "../page/snapshot.ts";
import type { WorldDraft } from "../trace/draft.ts";
import type { Effect } from "../trace/events.ts";
import { traceDir } from "../trace/files.ts";
import type { Scene } from "./capture.ts";
import { createRecordingFetch } from "./fetch.ts";
import { createRecorder, type RunEnd } from "./recorder.ts";

export type RecordingOptions = {
  /** What the run's id is made from. By default, the task. */
  name?: string;
  /** What the agent was asked to do. */
  task?: string;
  /** The trace folder. By default `TURNSCOPE_DIR`, or `./traces`. */
  dir?: string;
  /** The `fetch` that sends the requests. By default, the global one as it is now. */
  fetch?: typeof fetch;
  /** Told of what could not be decoded or written. By default, a process warning. */
  onWarning?(message: string): void;
};

/** The world as it really is, before any pruning, in one of four forms. */
export type WorldState = ({ html: string } | { text: string } | { json: unknown } | { snapshot: Snapshot }) & {
  url?: string;
  /** PNG or JPEG. */
  screenshot?: Uint8Array;
};

export type Recording = {
  /** The run's id. */
  readonly id: string;
  /** The run's JSONL file. Empty if no folder at all could be written to. */
  readonly path: string;
  /** Give this to an SDK, or make it the global `fetch`. Model calls become turns, and the rest only passes through. */
  readonly fetch: typeof fetch;
  /** Attaches the world to the next model call. `check` compares it with the world of the call after that. */
  attachWorld(world: WorldState): void;
  /** Attaches what an action did, as `watchPage` reports it, to the latest turn. */
  attachEffect(effect: Effect): void;
  /** Ends the run, as `done` by default; so does the end of the process. A run without a turn is deleted. */
  close(end?: RunEnd): void;
};

/** Starts a run that records every model call made through its `fetch`. A failure to record never fails a call. */
export function startRecording(options: RecordingOptions = {}): Recording {
  const { task, name = task ?? "agent", dir = traceDir(), fetch: send = globalThis.fetch } = options;
  const { onWarning = (message: string) => process.emitWarning(message, "TurnscopeWarning") } = options;
  const recorder = createRecorder({ name, dir: resolve(dir), header: { task } }, onWarning);
  let run = recorder.run;
  let attached: Scene | undefined;

  function takeScene(): Scene | undefined {
    const scene = attached;
    attached = undefined;
    return scene;
  }
  const { fetch, flush } = createRecordingFetch({ send, onCall: recorder.add, takeScene });

  function close(end: RunEnd = { status: "done" }): void {
    process.off("exit", closeOnExit);
    flush();
    run = recorder.close(end) ?? run;
  }
  const closeOnExit = (code: number) => close({ status: code === 0 ? "done" : "failed" });
  process.on("exit", closeOnExit);

  return {
    get id() {
      return (recorder.run ?? run)?.id ?? "";
    },
    get path() {
      return (recorder.run ?? run)?.path ?? "";
    },
    fetch,
    attachWorld(world) {
      attached = { world: { ...contentOf(world), url: world.url, screenshot: world.screenshot } };
    },
    attachEffect: recorder.addEffect,
    close,
  };
}

/** Serialised at once, since the caller's state goes on changing. */
function contentOf(world: WorldState): Pick<WorldDraft, "kind" | "content"> {
  if ("html" in world) return { kind: "html", content: world.html };
  if ("text" in world) return { kind: "text", content: world.text };
  if ("snapshot" in world) return { kind: "snapshot", content: JSON.stringify(world.snapshot) };
  return { kind: "json", content: JSON.stringify(world.json) };
}
