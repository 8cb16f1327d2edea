import { type DiffLine, foldLines } from "../../analysis/diff/lines.ts";
import type { Change, SectionSummary, TurnDiff } from "../../analysis/diff/turn-diff.ts";
import { markWords } from "../../analysis/diff/word-marks.ts";
import { describeIdentical } from "../../analysis/diff/wording.ts";
import { describeChange } from "../../analysis/report.ts";
import * as queries from "../../runs/queries.ts";
import type { Run } from "../../runs/run.ts";
import { compact, counted } from "../../trace/text.ts";
import type { RunFlags } from "../arguments.ts";
import { openRun } from "../open.ts";
import { print, printJson, type Styled, styled } from "../output.ts";

type DiffFlags = RunFlags & { masked?: boolean; context: number };

const MOST_WORLD_CHANGES = 8;
const MOST_MASKS = 12;

export async function diff(ref: string, n: number, m: number | undefined, flags: DiffFlags): Promise<void> {
  const run = await openRun(ref, flags);
  const result = queries.diff(run, n, m, flags);
  if (flags.json) return printJson({ run: run.id, ...result, changes: queries.folded(result.changes, flags.context) });

  printHeader(run, result);
  printChanges(result.changes, flags.context);
  if (result.masks) printMasks(result.masks);
  else if (result.identical === "masked") print(styled("dim", "\n--masked lists what is masked."));
}

function printHeader(run: Run, result: TurnDiff): void {
  const { from, to, identical, world, sections, prefix } = result;
  print(styled("bold", `${run.id}  turn ${from} → ${to}`));
  if (identical) print(styled("yellow", `IDENTICAL (${identical})`), `  ${describeIdentical(result)}`);
  if (world) printWorld(world);
  print(sections.map(describeSection).join("   "));
  const end = prefix.endsAt ? `ends at ${prefix.endsAt}` : "covers the whole input";
  print(
    styled("dim", `The cacheable prefix ${end}: about ${compact(prefix.tokens)} of ${compact(prefix.total)} tokens.`),
  );
}

function printWorld({ changed, blind, changes, pruner }: NonNullable<TurnDiff["world"]>): void {
  if (!changed) {
    print("The page did not change.");
    return;
  }
  const culprit = pruner ? `the pruner "${pruner}" dropped it` : "the prompt left it out";
  print(blind ? styled("red", `BLIND SPOT: the page changed, but ${culprit}.`) : "The page changed:");
  for (const change of changes.slice(0, MOST_WORLD_CHANGES)) print(`  ${change.element}  ${describeChange(change)}`);
  if (changes.length > MOST_WORLD_CHANGES) print(styled("dim", `  and ${changes.length - MOST_WORLD_CHANGES} more`));
}

function describeSection({ section, counts }: SectionSummary): string {
  const parts = Object.entries(counts).map(([kind, count]) => `${count} ${kind}`);
  if (parts.length === 0) return `= ${section}`;
  return parts.join() === "1 changed" ? `~ ${section}` : `~ ${section} (${parts.join(", ")})`;
}

export function printChanges(changes: Change[], context: number): void {
  for (const { label, kind, lines, coarse } of changes) {
    print("\n", styled("cyan", `@@ ${label}: ${kind}${coarse ? " (too unlike to line up)" : ""}`));
    for (const row of foldLines(lines, context)) {
      if (row.kind === "fold") print(styled("dim", `  … ${counted(row.count, "unchanged line")}`));
      else print(...piecesOf(row));
    }
  }
}

function piecesOf(line: DiffLine): Styled[] {
  if (line.kind === "same") return [`  ${line.text}`];
  const [sign, colour] = line.kind === "added" ? (["+ ", "green"] as const) : (["- ", "red"] as const);
  return [
    styled(colour, sign),
    ...markWords(line).map(({ text, changed }) => styled(changed ? "inverse" : colour, text)),
  ];
}

function printMasks(masks: NonNullable<TurnDiff["masks"]>): void {
  print(styled("bold", masks.length > 0 ? "\nMasked" : "\nNothing was masked in the messages that differ."));
  for (const kind of new Set(masks.map((mask) => mask.kind))) {
    const texts = masks.filter((mask) => mask.kind === kind).map(({ text }) => text);
    print(`  ${kind.padEnd(8)}  ${texts.slice(0, MOST_MASKS).join(", ")}${texts.length > MOST_MASKS ? ", …" : ""}`);
  }
}
