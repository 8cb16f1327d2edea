/** Puts a session on the terminal, and takes it off again for as long as another program needs it. */
import type { Session } from "./session.ts";
import { enterScreen, sizeOfTerminal } from "./terminal/screen.ts";
import { frame } from "./views/frame.ts";

export type Display = {
  show(): Promise<void>;
  /** For good. */
  close(): void;
  /** Gives the terminal to `work`, then takes it back. */
  lend(work: () => Promise<unknown>): Promise<void>;
  isLent(): boolean;
};

const CI_VARIABLES = ["CI", "CONTINUOUS_INTEGRATION"];

/** Ink draws no live frames if it finds these set as it loads. We have a terminal, whatever they say. */
async function loadApp(): Promise<typeof import("./app.tsx")> {
  const hidden = Object.entries(process.env).filter(([name]) => CI_VARIABLES.includes(name));
  for (const [name] of hidden) delete process.env[name];
  return import("./app.tsx").finally(() => Object.assign(process.env, Object.fromEntries(hidden)));
}

export function createDisplay(session: Session, onCrash: (error: unknown) => void): Display {
  let undo: (() => void)[] = [];
  let isClosed = false;

  async function show(): Promise<void> {
    if (isClosed) return;
    // The window may have been resized while another program had it.
    await session.apply(sizeOfTerminal);
    const screen = enterScreen();
    undo = [screen.leave];
    // Loading Ink takes longer than all else put together, and the first frame need not wait for it.
    process.stdout.write(screen.changesFor(frame(session.state(), Date.now())));
    const { mount } = await loadApp();
    if (isClosed) return;
    const app = mount(session, screen);
    undo.unshift(app.unmount);
    app.waitUntilExit().catch(onCrash);
  }

  function hide(): void {
    for (const step of undo.splice(0)) step();
  }

  async function lend(work: () => Promise<unknown>): Promise<void> {
    hide();
    await work().finally(show);
  }

  function close(): void {
    isClosed = true;
    hide();
  }

  return { show, close, lend, isLent: () => undo.length === 0 };
}
