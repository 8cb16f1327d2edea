/** Two runs side by side: where they part, why, and what each did. */
import type { Comparison, DecidedTurn, RunTotals } from "../../analysis/diff/compare.ts";
import { compact, counted, duration } from "../../trace/text.ts";
import { changeRows } from "../tabs/diff-lines.ts";
import { type DiffOptions, heading, WIDEST } from "../tabs/parts.ts";
import { accent, clip, faint, good, type Line, line, type Phrase, strong, warn } from "../text/cells.ts";
import { beside, columnWidth, type Rows, wrap } from "../text/flow.ts";

const CAUSES = {
  input: "the models were shown different things.",
  decision: "the models were shown the same, and decided differently.",
  length: "one run had ended.",
};

function verdict({ divergesAt, cause, inputsDifferAt }: Comparison): Phrase[] {
  const isEarlier = inputsDifferAt !== null && inputsDifferAt !== divergesAt;
  const inputs = faint(isEarlier ? ` Their inputs first differ at turn ${inputsDifferAt}.` : "");
  if (!cause) return [good("The runs make the same decisions throughout."), inputs];
  return [strong(`The runs diverge at turn ${divergesAt}: `), CAUSES[cause], inputs];
}

function totals({ id, status, turns, tokens, durationMs }: RunTotals, sign: string, width: number): Line[] {
  const facts = [
    status,
    counted(turns, "turn"),
    tokens && `${compact(tokens)} tokens`,
    durationMs && duration(durationMs),
  ];
  return [line(faint(sign), strong(id)), ...wrap(facts.filter(Boolean).join(", "), width, line("  "))];
}

function decisionRow(decision: DecidedTurn | undefined, isSame: boolean, width: number): Line[] {
  if (!decision) return [];
  const number = faint(`${String(decision.turn).padStart(3)} `);
  return [
    clip(line(isSame ? faint("= ") : warn("≠ "), number, isSame ? faint(decision.action) : decision.action), width),
  ];
}

export function* compareSheet(comparison: Comparison, room: number, options: DiffOptions): Rows {
  const width = Math.min(room, WIDEST);
  const half = columnWidth(width, 2);
  const [first, second] = comparison.runs;
  yield* wrap(verdict(comparison), width);
  yield [];
  yield* beside([totals(first, "- ", half), totals(second, "+ ", half)], half);
  yield [];
  for (const change of comparison.changes) yield* changeRows(change, width, options);
  if (comparison.changes.length > 0) yield [];
  yield heading(accent("decisions"), width);
  for (const { a, b, same } of comparison.steps)
    yield* beside([decisionRow(a, same, half), decisionRow(b, same, half)], half);
}
