/** How a run ended, for when it failed and no rule can say why. Runs in a browser too. */
import type { EndEvent } from "../trace/events.ts";
import { excerpt } from "../trace/text.ts";
import type { Closing } from "./report.ts";
import type { Settlement } from "./steps/conversation.ts";

const LONGEST_TEXT = 300;

/** `action` is what the turn did, in words. */
export function closingAfter(before: Closing, { turn, progress, mark }: Settlement, action: string): Closing {
  if (turn.error?.kind === "cancelled") return before;
  const failed = turn.error?.message ?? turn.steps.findLast(({ failure }) => failure)?.result;
  const isProgress = progress && turn.answer === undefined && mark !== "blind";
  const error = failed === undefined ? undefined : { turn: turn.turn, text: excerpt(failed, LONGEST_TEXT) };
  return {
    // Words that the harness turned away are no answer.
    answer: turn.answer && !error ? excerpt(turn.answer, LONGEST_TEXT) : undefined,
    lastError: error ?? (isProgress ? undefined : before.lastError),
    lastProgress:
      isProgress && turn.turn > (before.lastProgress?.turn ?? 0) ? { turn: turn.turn, action } : before.lastProgress,
  };
}

export type Ending = {
  /** Nothing in the log says that it failed. */
  isWell: boolean;
  /** How it ended, then its answer or last error, and unless it went well, where it last got anywhere. */
  sentences: string[];
};

const ENDINGS: Record<string, string> = {
  failed: "The run failed",
  stuck: "The run was stopped as stuck",
  limit: "The run was cut short",
  cancelled: "The run was cancelled",
  interrupted: "Its writer stopped before the run ended",
};

/** `status` is `unknown` for a log that does not say how the run ended. */
export function describeEnding(
  status: string,
  end: Pick<EndEvent, "answer" | "reason"> | undefined,
  closing: Closing,
): Ending {
  const { lastError, lastProgress } = closing;
  const answer = end?.answer ?? closing.answer;
  const answered = answer ? [`Answer: ${excerpt(answer, LONGEST_TEXT)}`] : [];
  const unanswered = lastError ? "The log ends on an error" : undefined;
  const how = ENDINGS[status] ?? (status === "unknown" && !answer ? unanswered : undefined);
  if (!how) {
    const isCutOff = status === "unknown" && !answer && lastProgress;
    return { isWell: true, sentences: isCutOff ? ["The log ends with no final answer."] : answered };
  }
  const reason = end?.reason ? `: ${excerpt(end.reason, LONGEST_TEXT).replace(/\.$/, "")}` : "";
  const sentences = [
    `${how}${reason}.`,
    ...answered,
    ...(lastError ? [`Last error, at turn ${lastError.turn}: ${lastError.text}`] : []),
    lastProgress ? `Last progress, at turn ${lastProgress.turn}: ${lastProgress.action}` : "No turn made progress.",
  ];
  return { isWell: false, sentences };
}
