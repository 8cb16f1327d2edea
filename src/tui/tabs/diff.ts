/** The Input diff tab: could the model tell these two turns apart, and by what? */

import type { SectionSummary, TurnDiff } from "../../analysis/diff/turn-diff.ts";
import { describeIdentical } from "../../analysis/diff/wording.ts";
import { compact } from "../../trace/text.ts";
import { accent, bad, faint, type Line, line, type Phrase, strong, warn } from "../text/cells.ts";
import { pack, type Rows, wrap } from "../text/flow.ts";
import { changeRows } from "./diff-lines.ts";
import { type DiffOptions, diffBetween, heading, type Tab, type TabProps, worldChanges } from "./parts.ts";

function* verdict(diff: TurnDiff, width: number): Rows {
  const { from, to, identical, world, caveat } = diff;
  const turns = strong(`${from} → ${to}  `);
  const whose = ` ${caveat ? "in the log" : "to the model"} (${identical})`;
  if (!identical) yield line(turns, "The input changed.");
  else if (world?.blind) yield* wrap([turns, bad("IDENTICAL"), `${whose}, but the page changed:`], width);
  else yield* wrap([turns, warn("IDENTICAL"), `${whose}. `, faint(describeIdentical(diff) ?? "")], width);

  if (world?.blind) {
    const blame = world.pruner ? `dropped by pruner "${world.pruner}"` : "not in the input";
    yield* worldChanges(world.changes, width, blame);
  } else if (world && !world.changed) yield* wrap(faint("The page did not change."), width);
}

function sectionChip({ section, tokens, counts }: SectionSummary): Line {
  const kinds = Object.keys(counts);
  if (kinds.length === 0) return line(faint(`= ${section} ${compact(tokens)}`));
  const sign = kinds.length === 1 && counts.added ? "+" : kinds.length === 1 && counts.dropped ? "-" : "~";
  return line(strong(`${sign} ${section}`), faint(` ${compact(tokens)}`));
}

function cacheNote({ prefix: { tokens, total, endsAt } }: TurnDiff): Phrase {
  const end = endsAt ? `, up to ${endsAt}` : "";
  return faint(`A provider can cache about ${compact(tokens)} of ${compact(total)} tokens${end}.`);
}

function* changesOf(diff: TurnDiff, width: number, options: DiffOptions): Rows {
  yield* pack(diff.sections.map(sectionChip), width);
  for (const change of diff.changes) yield* changeRows(change, width, options);
  if (diff.masks?.length) yield heading(accent("masked"), width);
  for (const { kind, text } of diff.masks ?? []) yield* wrap(text, width, [faint(`  ${kind.padEnd(10)}`)]);
}

/** The two turns that are compared: from the mark, or else to the next turn, or else from the one before. */
function pairOf({ run, turn, marked }: TabProps): [number, number] | undefined {
  if (marked !== undefined && marked !== turn) return [Math.min(marked, turn), Math.max(marked, turn)];
  const next = run.next(turn);
  if (next !== undefined) return [turn, next];
  const { previous } = run.turn(turn);
  return previous === null ? undefined : [previous, turn];
}

function* rows(props: TabProps): Rows {
  const { run, width } = props;
  const pair = pairOf(props);
  const diff = pair && diffBetween(run.turn(pair[0]), run.turn(pair[1]), props);
  if (!diff) {
    yield* wrap(
      faint("No other turn belongs to this conversation. Press 2 for its input, or m to diff it against any turn."),
      width,
    );
    return;
  }
  yield* verdict(diff, width);
  yield [];
  yield* changesOf(diff, width, props);
  yield [];
  yield* wrap(cacheNote(diff), width);
}

export const diffTab: Tab = {
  about: "This turn's input against the next one's, or the marked one's, by section and with word marks",
  hints: [
    ["split", "sideBySide"],
    ["context", "moreContext", "lessContext"],
    ["masks", "masks"],
  ],
  rows,
};
