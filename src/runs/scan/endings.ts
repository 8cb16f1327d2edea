/** How a failed run ended, for when no finding says why it failed. */
import { signatureOf } from "../../analysis/signature.ts";
import { excerpt } from "../../trace/text.ts";
import type { ProblemGroup } from "./result.ts";
import type { ExaminedRun } from "./summary.ts";

const ENDINGS = {
  "claimed-success": {
    title: "claimed success",
    advice: "Do not trust the agent's own word. Have it check the result against the task before it ends.",
  },
  "gave-up": {
    title: "gave up",
    advice: "Read what it says stood in its way, and whether its tools and its view could have got past that.",
  },
  limit: {
    title: "was cut short by a limit",
    advice: "If it was still making progress, raise the limit. If not, read on from where the progress stopped.",
  },
  stuck: { title: "was stopped as stuck", advice: "Read the last turns for what it kept trying." },
  stopped: { title: "was stopped from outside", advice: "Look for a timeout, a crash or a person in the harness." },
  error: { title: "ended on an error", advice: "Mend what the error names, or let the agent go on after it." },
  answered: { title: "gave an answer", advice: "Compare the answer with what the grader expected." },
  silent: {
    title: "ended with no answer",
    advice: "The log does not say why. Have the harness log how each run ends, and look for a limit on steps or time.",
  },
};

type Ended = Pick<ExaminedRun, "claimedSuccess" | "ending">;

function kindOf({ claimedSuccess, ending: { status, reason, answer, lastError } }: Ended): keyof typeof ENDINGS {
  if (status === "limit" || status === "stuck") return status;
  if (status === "cancelled" || status === "interrupted") return "stopped";
  if (claimedSuccess) return "claimed-success";
  if (status === "failed") return !answer && (reason || lastError) ? "error" : "gave-up";
  if (answer) return "answered";
  return lastError ? "error" : "silent";
}

export function endingOf(run: Ended): Pick<ProblemGroup, "signature" | "title" | "summary" | "advice"> {
  const { reason, answer, lastError } = run.ending;
  const kind = kindOf(run);
  const { title, advice } = ENDINGS[kind];
  const error = kind === "error" ? (reason ?? lastError?.text) : undefined;
  const words = error ?? (kind === "claimed-success" ? (answer ?? reason) : (reason ?? answer));
  return {
    signature: signatureOf(["ending", kind], { detail: error }),
    title: signatureOf([`failed with no finding, and ${title}`], { detail: error }),
    summary: words ? `It ended with "${excerpt(words, 160)}"` : `It ${title}.`,
    advice,
  };
}
