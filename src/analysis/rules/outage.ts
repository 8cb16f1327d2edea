import type { CallError } from "../../trace/events.ts";
import { counted } from "../../trace/text.ts";
import { shorten } from "../digest.ts";
import type { Rule } from "../rule.ts";

const MOST_EVIDENCE = 4;
// With these the provider is well, and refuses what it was sent.
const BAD_REQUEST = [400, 413, 422];

/** A reply that the provider rejected as malformed is the model's mistake, not the provider's. */
export function isOutage(error: CallError): boolean {
  return error.kind !== "malformed" && error.failedGeneration === undefined;
}

export const outage: Rule = {
  kind: "outage",
  severity: "note",
  help: "The provider gave errors, even if a retry got through. A malformed call is the model's doing, and is not one",

  visit({ error, attempts = [] }, { report }) {
    const errors = [error, ...attempts.map((attempt) => attempt.error)].flatMap((each) =>
      each && isOutage(each) && each.kind !== "cancelled" ? each : [],
    );
    const [first] = errors;
    if (!first) return;
    const cause = [first.status, first.kind].filter(Boolean).join(" ");
    const isRefused =
      first.kind === "request" || (BAD_REQUEST.includes(first.status ?? 0) && !/auth|quota|rate/.test(first.kind));
    report({
      subject: first.kind,
      problem: isRefused ? { name: first.kind, detail: first.message } : undefined,
      reach: 2,
      summary: (count) =>
        `The provider ${isRefused ? "refused the request" : "gave errors"} (${cause}) on ${counted(count, "turn")}.`,
      evidence: [...new Set(errors.map(({ message }) => shorten(message, 160)))].slice(0, MOST_EVIDENCE),
      advice:
        first.kind === "too-large"
          ? "Trim the history or the tools' results, or give the model a larger context window."
          : isRefused
            ? "Mend what the message names. Sent again as it is, the request will be refused again."
            : "Check the key, the quota and the provider's status. Back off between retries, or add a fallback model.",
    });
  },
};
