/** What runs on the recorder's thread. See thread.ts. */
import { parentPort, workerData } from "node:worker_threads";
import { createRecorder } from "./recorder.ts";
import type { FromThread, ToThread } from "./thread.ts";

const send = (message: FromThread) => parentPort?.postMessage(message);
const recorder = createRecorder(workerData, (warning) => send({ warning }));
send({ run: recorder.run });

parentPort?.on("message", (message: ToThread) => {
  if ("capture" in message) {
    recorder.add(message.capture);
    return send({ stored: true });
  }
  send({ run: recorder.close(message.end) });
  parentPort?.close();
});
