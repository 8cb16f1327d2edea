const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

// `npm start` passes on a Ctrl-C that the terminal has already delivered.
const ECHO_MS = 500;

/** Calls `stop` on the first Ctrl-C or termination, and exits on a second. Gives a function that stops listening. */
export function onInterrupt(stop: () => void): () => void {
  let firstAt: number | undefined;
  function handle(): void {
    firstAt ??= Date.now();
    if (Date.now() - firstAt > ECHO_MS) process.exit(130);
    stop();
  }
  for (const signal of SIGNALS) process.on(signal, handle);
  return () => {
    for (const signal of SIGNALS) process.off(signal, handle);
  };
}
