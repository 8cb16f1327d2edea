import type { Comparison, DecidedTurn, RunTotals } from "../../analysis/diff/compare.ts";
import * as queries from "../../runs/queries.ts";
import { compact, counted, excerpt } from "../../trace/text.ts";
import type { RunFlags } from "../arguments.ts";
import { openRun } from "../open.ts";
import { print, printJson, printTable, type Styled, styled } from "../output.ts";
import { printChanges } from "./diff.ts";

const CONTEXT_LINES = 2;
const STEPS_BEFORE = 3;
const MOST_STEPS = 20;
const ACTION_LENGTH = 44;

export async function compare(ref: string, other: string, flags: RunFlags & { otherRun?: number }): Promise<void> {
  const a = await openRun(ref, flags);
  const b = await openRun(other, { ...flags, run: flags.otherRun ?? flags.run });
  const comparison = queries.compare(a, b);
  if (flags.json) return printJson({ ...comparison, changes: queries.folded(comparison.changes, CONTEXT_LINES) });

  const titles = ["", "RUN", "STATUS", "TURNS", "TOKENS", "TIME", "IN THE MODEL"].map((title) => styled("dim", title));
  await printTable([titles, totalsRow("A", comparison.runs[0]), totalsRow("B", comparison.runs[1])]);
  print("\n", styled("bold", verdictOf(comparison)));
  const { inputsDifferAt, divergesAt } = comparison;
  if (inputsDifferAt !== null && inputsDifferAt !== divergesAt)
    print(`Their inputs first differ at turn ${inputsDifferAt}.`);
  if (divergesAt === null) return;
  await printSteps(comparison.steps);
  if (comparison.changes.length > 0) print(styled("bold", `\nThe input of turn ${divergesAt}, from A (-) to B (+)`));
  printChanges(comparison.changes, CONTEXT_LINES);
}

function totalsRow(name: string, { id, status, turns, tokens, durationMs, modelMs }: RunTotals): Styled[] {
  const seconds = (ms: number | undefined) => (ms === undefined ? "-" : `${(ms / 1000).toFixed(1)}s`);
  return [
    name,
    styled("bold", id),
    status ?? "-",
    String(turns),
    tokens ? compact(tokens) : "-",
    seconds(durationMs),
    seconds(modelMs),
  ];
}

function verdictOf({ divergesAt, cause, runs: [a, b] }: Comparison): string {
  if (cause === null) return "The runs make the same decisions throughout.";
  const reasons = {
    input: "the models were given different inputs",
    decision: "the models were given the same input, and decided differently",
    length: `${a.turns < b.turns ? "A" : "B"} has ended, and the other goes on`,
  };
  return `The runs diverge at turn ${divergesAt}: ${reasons[cause]}.`;
}

async function printSteps(steps: Comparison["steps"]): Promise<void> {
  const start = Math.max(steps.findIndex(({ same }) => !same) - STEPS_BEFORE, 0);
  const cell = (decision?: DecidedTurn) =>
    decision ? `${decision.turn}  ${excerpt(decision.action, ACTION_LENGTH)}` : "";
  const rows = steps
    .slice(start, start + MOST_STEPS)
    .map(({ a, b, same }) => [cell(a), same ? "=" : styled("yellow", a && b ? "|" : a ? "<" : ">"), cell(b)]);
  print();
  await printTable([[styled("dim", "A"), "", styled("dim", "B")], ...rows]);
  const rest = steps.length - start - rows.length;
  if (rest > 0) print(styled("dim", `${counted(rest, "more step")} in --json`));
}
