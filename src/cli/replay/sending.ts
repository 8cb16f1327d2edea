/** What the commands that call models share: asking first, showing progress, and stopping on Ctrl-C. */
import { describeStatus } from "../../model/failure.ts";
import type { ModelResult } from "../../replay/result.ts";
import type { ReplayHooks } from "../../replay/run.ts";
import type { Cost } from "../../replay/sampler.ts";
import { UserError } from "../../trace/errors.ts";
import { readUserText } from "../../trace/files.ts";
import { canConfirm, confirm, onInterrupt } from "../keyboard.ts";
import { note, progressBar, styled } from "../output.ts";

// Shorter waits pass unnoticed behind the progress bar.
const WAIT_WORTH_A_LINE_MS = 3000;

/** Says what `subject` will send, and asks if that is much. With nobody to ask, it throws `cure`. */
export async function maySend(
  subject: string,
  cost: Cost,
  isAgreed: boolean | undefined,
  cure: string,
): Promise<boolean> {
  const { summary, calls, tokens, needsConsent } = cost;
  if (!needsConsent || isAgreed) {
    note(styled("dim", `Sending ${summary}`));
    return true;
  }
  if (!canConfirm()) throw new UserError(`${subject} would send ${summary}`, cure, { calls, tokens });
  note(`${subject} would send ${summary}`);
  const isConfirmed = await confirm("Send them?");
  if (!isConfirmed) note("Nothing was sent.");
  return isConfirmed;
}

export async function withProgress<T>(label: string, send: (hooks: ReplayHooks) => Promise<T>): Promise<T> {
  const progress = progressBar(label);
  const stop = new AbortController();
  const stopListening = onInterrupt(() => stop.abort());
  try {
    return await send({
      abort: stop.signal,
      onProgress: progress.update,
      onStatus(status) {
        if (!status.after || (status.waitMs ?? 0) < WAIT_WORTH_A_LINE_MS) return;
        progress.clear();
        note(styled("dim", describeStatus(status)));
      },
    });
  } finally {
    progress.clear();
    stopListening();
    if (stop.signal.aborted) process.exitCode = 1;
  }
}

/** The text of `--system`, if that is given. */
export function readSystem(path: string | undefined): string | undefined {
  return path === undefined ? undefined : readUserText(path, "the system prompt").trimEnd();
}

/** A failure that only the user can mend. A server that cannot be reached while others answer is taken to be down. */
export function setupFault(models: Pick<ModelResult, "failure">[], isAnyUp: boolean): ModelResult["failure"] {
  return models
    .map(({ failure }) => failure)
    .find((failure) => failure?.type === "setup" && !(failure.kind === "unreachable" && isAnyUp));
}
