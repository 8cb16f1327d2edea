/** What is going on between turns: a task that is starting, a call under way, a server that has gone. */
import { type ReactNode, useEffect, useState } from "react";
import type { Task } from "../protocol.ts";
import { Callout } from "./common.tsx";
import { type Disconnection, stopTask } from "./data/api.ts";

const LOST = "The connection to Turnscope is lost.";

const DISCONNECTIONS: Record<Disconnection, [what: string, cure: string]> = {
  lost: [LOST, "This page may be out of date. Trying again…"],
  gone: [
    LOST,
    "It has stopped, or the tunnel to it has. To read on, run turnscope serve and open the address it prints.",
  ],
  stalled: [
    "Turnscope has stopped answering.",
    "It may be busy or suspended, or the tunnel to it may hang: look at its terminal. This page may be out of date, and goes on when it answers.",
  ],
  restarted: ["Turnscope was started again, so this address no longer works.", "Open the new one that it printed."],
};

export function DisconnectionNotice({ why }: { why: Disconnection }): ReactNode {
  const [what, cure] = DISCONNECTIONS[why];
  return (
    <p className="toast" role="alert">
      <strong>{what}</strong> {cure}
    </p>
  );
}

export function StopButton({ task }: { task: Task }): ReactNode {
  if (task.phase === "ended") return null;
  return (
    <button type="button" className="button danger" onClick={stopTask}>
      {task.phase === "stopping" ? "Stopping…" : "Stop"}
    </button>
  );
}

export function CallUnderWay({ call: { text, since, isTroubled } }: { call: NonNullable<Task["call"]> }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 500);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.floor((now - since) / 1000);
  return (
    <section aria-label="Model call">
      <Callout tone={isTroubled ? "warn" : "info"} title={text}>
        {seconds > 0 && `${seconds} s so far`}
      </Callout>
    </section>
  );
}
