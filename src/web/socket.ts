/** Tells one viewer what is happening, for as long as it stays connected. */
import type { WebSocket } from "ws";
import type { Run } from "../runs/run.ts";
import type { Catalog } from "./catalog.ts";
import { HEARTBEAT_MS, type Notice } from "./protocol.ts";
import type { TaskMonitor } from "./task-monitor.ts";

/** A viewer looks at one run, or else at the list of them. */
export function keepInformed(socket: WebSocket, run: Run | undefined, catalog: Catalog, monitor: TaskMonitor): void {
  const post = createOutbox((data, onSent) => socket.send(data, onSent));
  const tell = (notice: Notice) => post(notice.type, JSON.stringify(notice));
  const tellTask = () => tell({ type: "task", task: monitor.task });
  const tellChanged = () => tell({ type: "changed" });
  function sendFrame(): void {
    if (run && monitor.frame && monitor.task?.run === run.id) post("frame", monitor.frame);
  }

  let version = catalog.version();
  function beat(): void {
    const known = version;
    version = catalog.version();
    // A run gains replays and can be deleted. The list also ages, and loses writers, with no file changing.
    tell({ type: run && version === known ? "alive" : "changed" });
  }

  const stops = [
    monitor.subscribe("task", tellTask),
    monitor.subscribe("frame", sendFrame),
    repeat(beat, HEARTBEAT_MS),
    ...(run ? [catalog.follow(run, tellChanged)] : []),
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
