/** Opens the TUI, and returns when it is closed. */
import { constants } from "node:os";
import { providersWithKeys } from "../model/models.ts";
import type { Run } from "../runs/run.ts";
import { createJobs } from "./effects/jobs.ts";
import { freshList, type Library } from "./effects/library.ts";
import { perform, type Services } from "./effects/perform.ts";
import { openView } from "./state/run-view.ts";
import { createSession } from "./state/session.ts";
import { initialState, type ScanView } from "./state/state.ts";
import { createTerminal, sizeOfTerminal } from "./terminal.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Ink reads these as it loads. Under CI it would draw no live frames, though we have a terminal. Without colour it
 * would drop bold and reverse video too, so the palette decides on colour instead.
 */
const INK_VARIABLES = { CI: "false", CONTINUOUS_INTEGRATION: "false", FORCE_COLOR: "2" };

async function loadApp(): Promise<typeof import("./app.tsx")> {
  const given = { ...process.env };
  Object.assign(process.env, INK_VARIABLES);
  const app = await import("./app.tsx");
  for (const name of Object.keys(INK_VARIABLES)) delete process.env[name];
  Object.assign(process.env, given);
  return app;
}

/** Opens on the problems of a scan, or on a run, or else on the library's list. */
export async function runTui(library: Library, { run, scan }: { run?: Run; scan?: ScanView }): Promise<void> {
  const start = initialState({
    ...sizeOfTerminal(),
    list: { origin: library.origin, filter: "" },
    scan,
    view: run && openView(run),
    defaults: { models: providersWithKeys().join(",") || "offline" },
  });
  const session = createSession({ ...start, ...freshList(start, library) }, (effect) => perform(effect, services));
  const { mount } = await loadApp();
  const terminal = createTerminal((keyboard) => mount(session, library, keyboard));
  const services: Services = { session, library, terminal, jobs: createJobs(session) };

  function onSignal(signal: (typeof SIGNALS)[number]): void {
    // Ctrl-C in a pager reaches us too, and is meant for the pager.
    if (signal === "SIGINT" && terminal.isLent()) return;
    process.exitCode = 128 + constants.signals[signal];
    terminal.close();
  }

  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    await terminal.open();
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
    await services.jobs.cancel();
  }
}
