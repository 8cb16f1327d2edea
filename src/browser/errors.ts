import { messageOf } from "../trace/errors.ts";

/** The browser itself has ended, so no further action can work. */
export class BrowserGone extends Error {
  override readonly name = "BrowserGone";

  constructor() {
    super("The browser closed or crashed.");
  }
}

export class Unresponsive extends Error {
  override readonly name = "Unresponsive";
}

/** Rejects with `Unresponsive` if the work takes longer. The work itself goes on. */
export function within<T>(milliseconds: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Unresponsive("The page is not responding.")), milliseconds);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Playwright's message without the name of the call before it and the log after it. */
export function reasonOf(error: unknown): string {
  const [line = ""] = messageOf(error).split("\n");
  return line.replace(/^\w+\.\w+: (?:Protocol error \([\w.]+\): )?/, "");
}

/** For a `catch` on work whose page may have gone, and whose result can be done without. */
export function ignore(): undefined {
  return undefined;
}
