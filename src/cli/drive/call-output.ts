/** What a model call is doing, told in the terminal as it happens. */
import type { AgentHooks } from "../../agent/options.ts";
import { describeFailed, describeStatus } from "../../model/failure.ts";
import { labelOf } from "../../model/label.ts";
import { note, styled } from "../output.ts";

export type CallPrinter = Required<Pick<AgentHooks, "onStatus" | "onAttempt" | "onNote">>;

const SILENT_SECONDS = { first: 5, most: 30 };

/** Tells of each failure, wait and fallback, and of a model that is slow to answer. */
export function createCallPrinter(): CallPrinter {
  let timer: NodeJS.Timeout | undefined;

  function remind(model: string, waited: number, more: number): void {
    timer = setTimeout(() => {
      note(styled("dim", `     No answer from ${labelOf(model)} after ${waited + more} s. Still waiting.`));
      remind(model, waited + more, Math.min(waited + more, SILENT_SECONDS.most));
    }, more * 1000).unref();
  }

  return {
    onStatus(status) {
      if (status.waitMs === undefined) remind(status.model, 0, SILENT_SECONDS.first);
      // The usual first attempt is no news, and what failed before has been said by `onAttempt`.
      if (status.after || status.waitMs) note(styled("dim", `     ${describeStatus({ ...status, after: undefined })}`));
    },
    onAttempt({ error, ...attempt }) {
      clearTimeout(timer);
      if (error && error.kind !== "cancelled") note(styled("yellow", `     ${describeFailed({ ...attempt, error })}`));
    },
    onNote: (line) => note(line),
  };
}

/** For a run that both the terminal and a page follow. Either may stop it. */
export function joinHooks(terminal: AgentHooks, page: AgentHooks = {}): AgentHooks {
  return {
    ...terminal,
    ...page,
    abort: AbortSignal.any([terminal.abort, page.abort].filter((signal) => signal !== undefined)),
    onStatus(status) {
      terminal.onStatus?.(status);
      page.onStatus?.(status);
    },
    onEvent(event) {
      terminal.onEvent?.(event);
      page.onEvent?.(event);
    },
  };
}
