/** Opens the TUI, and returns when it is closed. */
import { constants } from "node:os";
import { providersWithKeys } from "../model/models.ts";
import type { Run } from "../runs/run.ts";
import type { Store } from "../runs/store.ts";
import { createDisplay } from "./display.ts";
import { createJobs } from "./effects/jobs.ts";
import { createLibrary } from "./effects/library.ts";
import { perform } from "./effects/perform.ts";
import type { Services } from "./effects/services.ts";
import { freshList, watch } from "./effects/watch.ts";
import { createSession } from "./session.ts";
import { openView } from "./state/run-view.ts";
import { initialState } from "./state/state.ts";
import { sizeOfTerminal } from "./terminal/screen.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** One run is opened, several are listed, and with none the trace folder is. */
export async function runTui(store: Store, runs: Run[]): Promise<void> {
  const library = createLibrary(store, runs);
  const view = runs.length === 1 && runs[0] ? openView(runs[0]) : undefined;
  const models = providersWithKeys().join(",") || "offline";
  const start = initialState({
    ...sizeOfTerminal(),
    list: { origin: library.origin, filter: "" },
    view,
    defaults: { models },
  });
  const session = createSession(view ? start : { ...start, ...freshList(start, library) }, (effect) =>
    perform(effect, services),
  );
  const { promise: closed, resolve: quit, reject: crash } = deferred();
  const services: Services = {
    session,
    library,
    display: createDisplay(session, crash),
    jobs: createJobs(session),
    quit,
  };

  const onResize = () => session.apply(sizeOfTerminal);
  function onSignal(signal: (typeof SIGNALS)[number]): void {
    // Ctrl-C in a pager reaches us too, and is meant for the pager.
    if (signal === "SIGINT" && services.display.isLent()) return;
    process.exitCode = 128 + constants.signals[signal];
    quit();
  }

  process.stdout.on("resize", onResize);
  for (const signal of SIGNALS) process.on(signal, onSignal);
  const stopWatching = watch(session, library);
  try {
    await Promise.all([services.display.show(), closed]);
  } finally {
    stopWatching();
    services.display.close();
    process.stdout.off("resize", onResize);
    for (const signal of SIGNALS) process.off(signal, onSignal);
    await services.jobs.cancel();
  }
}

/** `Promise.withResolvers`, which Node 20 lacks. */
function deferred() {
  let [resolve, reject] = [() => {}, (_: unknown) => {}];
  const promise = new Promise<void>((...settlers) => {
    [resolve, reject] = settlers;
  });
  return { promise, resolve, reject };
}
