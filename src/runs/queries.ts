/** What can be asked of runs, answered as plain JSON. The CLI, the library and the web server all ask here. */
import { existsSync } from "node:fs";
import { type Comparison, compareRuns } from "../analysis/diff/compare.ts";
import { type DiffLine, type Fold, foldLines } from "../analysis/diff/lines.ts";
import { type Change, diffTurns, type TurnDiff } from "../analysis/diff/turn-diff.ts";
import { worldBetween } from "../analysis/diff/world.ts";
import type { Ending } from "../analysis/ending.ts";
import type { IdenticalGroup } from "../analysis/report.ts";
import { UserError } from "../trace/errors.ts";
import type { RunEvent } from "../trace/events.ts";
import type { Run, RunSummary } from "./run.ts";
import type { Match } from "./search.ts";
import type { Store } from "./store.ts";

export type CheckResult = Pick<RunSummary, "format" | "status" | "turns" | "toolCalls" | "tokens" | "findings"> &
  Pick<RunEvent, "fidelity" | "fidelityNote"> & {
    run: string;
    identical: IdenticalGroup[];
    ending: Ending;
    /** Lines that could not be read, and the like. */
    warnings: string[];
  };

export function check(run: Run): CheckResult {
  const { format, status, turns, toolCalls, tokens, findings } = run.summary();
  const { fidelity, fidelityNote } = run.header;
  const facts = { run: run.id, format, fidelity, fidelityNote, status, turns, toolCalls, tokens };
  return { ...facts, identical: run.identical(), findings, ending: run.ending(), warnings: run.warnings };
}

/** Without `to`, against the next turn of its conversation. */
export function diff(run: Run, from: number, to?: number, { masked }: { masked?: boolean } = {}): TurnDiff {
  const [a, b] = [run.turn(from), run.turn(to ?? turnAfter(run, from))];
  return diffTurns(a, b, { masked, world: worldBetween(a, b, run.blob), header: run.header });
}

function turnAfter(run: Run, turn: number): number {
  if (turn < run.turnCount) return run.next(turn) ?? turn + 1;
  throw new UserError(
    `Turn ${turn} is the last of ${run.id}, so there is no turn ${turn + 1} to compare it with.`,
    turn > 1
      ? `Give an earlier turn, from 1 to ${turn - 1}, or two turns.`
      : "See its only turn with `turnscope show`.",
  );
}

export const compare: (a: Run, b: Run) => Comparison = compareRuns;

/** The unchanged lines of a long message would drown the rest, so all but `context` around each change are folded. */
export function folded(changes: Change[], context: number): (Omit<Change, "lines"> & { lines: (DiffLine | Fold)[] })[] {
  return changes.map((change) => ({ ...change, lines: foldLines(change.lines, context) }));
}

export type RunMatch = Match & { run: string };

export function search(run: Run, text: string): RunMatch[] {
  return run.search(searchable(text)).map((match) => ({ run: run.id, ...match }));
}

/** A run that another process removes meanwhile is passed over. */
export async function searchAll(
  store: Store,
  text: string,
  onWarning?: (text: string) => void,
): Promise<{ runs: number; matches: RunMatch[] }> {
  searchable(text);
  const found: RunMatch[][] = [];
  for (const { id, path } of store.list(onWarning)) {
    try {
      found.push(search(await store.open(id), text));
    } catch (error) {
      if (existsSync(path)) throw error;
    }
  }
  return { runs: found.length, matches: found.flat() };
}

function searchable(text: string): string {
  if (text === "") throw new UserError("There is nothing to search for.", "Give some text.");
  return text;
}
