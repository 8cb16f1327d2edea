/** The words with which the harnesses of benchmarks say how a run ended. */
import { excerpt } from "../../trace/text.ts";
import type { Ledger } from "../ledger.ts";
import type { Ending } from "./run.ts";

// The first that fits wins. A failure may be named by any of Python's exceptions.
const EXITS: [Ending["status"], RegExp][] = [
  ["done", /^(?:submitted|userstop|agentstop)$/],
  ["limit", /limitsexceeded|timeexceeded|maxsteps|exitcost|exitcontext|contextwindow|executiontime/],
  ["failed", /error|exception|exit|timeout|interrupt|fail/],
];

/** Only the word's letters count. */
export function exitNamed(reason: string, ledger: Ledger): Ending {
  const letters = reason.normalize("NFKC").toLowerCase().replace(/\P{L}/gu, "");
  const [status] = EXITS.find(([, words]) => words.test(letters)) ?? [];
  if (!status) ledger.note(`Took the unknown status ${JSON.stringify(excerpt(reason, 40))} for a failure`);
  return { status: status ?? "failed", reason };
}
