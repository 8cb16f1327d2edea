/** Keeps up with a run that another process is writing. */
import { messageOf } from "../trace/errors.ts";
import type { Run } from "./run.ts";

// Polling costs one `stat`, and unlike file events it works on every file system and notices a writer's death.
const POLL_MS = 200;

/** Calls `onChange` after each change, until the function that it returns is called. */
export function followRun(run: Run, onChange: () => void): () => void {
  const timer = setInterval(() => run.refresh() && onChange(), POLL_MS).unref();
  return () => clearInterval(timer);
}

// Converting takes as long as the file is large, so it may use only this share of the time.
const CONVERTING_SHARE = 0.1;

/** A run from a foreign file, which `refresh` converts again in the background whenever the file has changed. */
export function reopenOnChange(first: Run, version: () => string | undefined, reopen: () => Promise<Run>): Run {
  let current = first;
  let converted = version();
  let arrived: Run | undefined;
  let notBefore = 0;
  let failure: string[] = [];

  async function convertAgain(): Promise<void> {
    const started = Date.now();
    notBefore = Number.POSITIVE_INFINITY;
    converted = version();
    try {
      [arrived, failure] = [await reopen(), []];
    } catch (error) {
      [arrived, failure] = [current, [`The file has changed and cannot be read now: ${messageOf(error)}`]];
    }
    notBefore = started + (Date.now() - started) / CONVERTING_SHARE;
  }

  function refresh(): boolean {
    if (Date.now() >= notBefore && version() !== converted) void convertAgain();
    if (!arrived) return false;
    [current, arrived] = [arrived, undefined];
    return true;
  }

  return new Proxy(first, {
    get(_, name: keyof Run) {
      if (name === "refresh") return refresh;
      return name === "warnings" ? [...current.warnings, ...failure] : current[name];
    },
  });
}
