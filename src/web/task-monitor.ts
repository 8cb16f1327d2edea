/** The one task that this process is running, as its viewers see it. */
import { EventEmitter, once } from "node:events";
import type { CallStatus } from "../model/chain.ts";
import { describeStatus } from "../model/failure.ts";
import { messageOf, UserError } from "../trace/errors.ts";
import type { TraceEvent } from "../trace/events.ts";
import type { Problem, Task } from "./protocol.ts";
import { keyRemover } from "./views.ts";

/** Whoever runs the agent spreads `hooks` into its options, and calls `end` when it returns or throws. */
export type Watch = {
  hooks: {
    onStart(started: { run: string }): void;
    onFrame(jpeg: Uint8Array): void;
    onStatus(status: CallStatus): void;
    onEvent(event: TraceEvent): void;
  };
  end(error?: unknown): void;
};

export type TaskMonitor = {
  readonly task: Task | undefined;
  /** The newest picture of the browser. A page at rest sends none, so a viewer who joins late needs this one. */
  readonly frame: Uint8Array | undefined;
  /** Shows a task. `stop` is called when a viewer asks for that. */
  watch(stop: () => void): Watch;
  stop(): void;
  /** Resolves once no task is running. */
  idle(): Promise<void>;
  /** Gives back the function that ends the subscription. */
  subscribe(topic: "task" | "frame", listener: () => void): () => void;
};

export function createTaskMonitor(): TaskMonitor {
  const events = new EventEmitter().setMaxListeners(0);
  let task: Task | undefined;
  let frame: Uint8Array | undefined;
  let stopTask = () => {};

  function update(change: Partial<Task>): void {
    task = { phase: "running", ...task, ...change };
    events.emit("task");
  }

  function watch(stop: () => void): Watch {
    [task, frame, stopTask] = [undefined, undefined, stop];
    update({ phase: "running" });
    return {
      hooks: {
        onStart: ({ run }) => update({ run }),
        onStatus: (status) => update({ call: callOf(status) }),
        onEvent: () => task?.call && update({ call: undefined }),
        onFrame(jpeg) {
          frame = jpeg;
          events.emit("frame");
        },
      },
      end: (error) => update({ phase: "ended", call: undefined, problem: error ? problemOf(error) : undefined }),
    };
  }

  return {
    get task() {
      return task;
    },
    get frame() {
      return frame;
    },
    watch,
    stop() {
      if (task?.phase !== "running") return;
      update({ phase: "stopping" });
      stopTask();
    },
    async idle() {
      while (task && task.phase !== "ended") await once(events, "task");
    },
    subscribe(topic, listener) {
      events.on(topic, listener);
      return () => events.off(topic, listener);
    },
  };
}

function callOf(status: CallStatus): Task["call"] {
  const isTroubled = status.after !== undefined || status.isFallback || status.waitMs !== undefined;
  return { text: keyRemover()(describeStatus(status)), since: Date.now(), isTroubled };
}

/** An error as the page may see it. */
export function problemOf(error: unknown): Problem {
  const problem = { error: messageOf(error), cure: error instanceof UserError ? error.cure : undefined };
  return keyRemover()(problem);
}
