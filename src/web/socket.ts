/** Tells one viewer what is happening, for as long as it stays connected. */
import type { WebSocket } from "ws";
import type { Run } from "../runs/run.ts";
import type { Catalog } from "./catalog.ts";
import type { Notice } from "./protocol.ts";
import type { TaskMonitor } from "./task-monitor.ts";

const LIST_REFRESH_MS = 2000;

/** A viewer looks at one run, or else at the list of them. */
export function keepInformed(socket: WebSocket, run: Run | undefined, catalog: Catalog, monitor: TaskMonitor): void {
  const post = createOutbox((data, onSent) => socket.send(data, onSent));
  const tell = (notice: Notice) => post(notice.type, JSON.stringify(notice));
  const tellTask = () => tell({ type: "task", task: monitor.task });
  const tellChanged = () => tell({ type: "changed" });
  function sendFrame(): void {
    if (run && monitor.frame && monitor.task?.run === run.id) post("frame", monitor.frame);
  }

  const stops = [
    monitor.subscribe("task", tellTask),
    monitor.subscribe("frame", sendFrame),
    run ? catalog.follow(run, tellChanged) : repeat(tellChanged, LIST_REFRESH_MS),
  ];
  socket.on("close", () => {
    for (const stop of stops) stop();
  });
  tellTask();
  sendFrame();
}

function repeat(action: () => void, everyMs: number): () => void {
  const timer = setInterval(action, everyMs);
  return () => clearInterval(timer);
}

type Outbox = (topic: string, data: string | Uint8Array) => void;

/** One message is on its way at a time. Of those behind it, only the newest of each topic is kept. */
export function createOutbox(send: (data: string | Uint8Array, onSent: () => void) => void): Outbox {
  const waiting = new Map<string, string | Uint8Array>();
  let isSending = false;

  function sendNext(): void {
    const [first] = waiting;
    isSending = first !== undefined;
    if (!first) return;
    const [topic, data] = first;
    waiting.delete(topic);
    send(data, sendNext);
  }

  return (topic, data) => {
    waiting.set(topic, data);
    if (!isSending) sendNext();
  };
}
