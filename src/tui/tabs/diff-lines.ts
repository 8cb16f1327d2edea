/** Draws one changed part of an input, unified or side by side. */
import { type DiffLine, type Fold, foldLines } from "../../analysis/diff/lines.ts";
import type { Change } from "../../analysis/diff/turn-diff.ts";
import { markWords } from "../../analysis/diff/word-marks.ts";
import { counted } from "../../trace/text.ts";
import { accent, faint, line, type Span, type Tone, warn } from "../text/cells.ts";
import { beside, columnWidth, type Rows, wrap } from "../text/flow.ts";
import { type DiffOptions, heading } from "./parts.ts";

const LOOKS: Record<DiffLine["kind"], { sign: string; tone?: Tone }> = {
  same: { sign: "  ", tone: "faint" },
  added: { sign: "+ ", tone: "good" },
  dropped: { sign: "- ", tone: "bad" },
};

const CHARACTERS_A_CONTEXT_LINE = 40;

/** A long stretch that did not change is folded too, or one changed word could lie screens away. */
function folded({ text, tone }: Span, context: number): Span[] {
  const kept = (context + 1) * CHARACTERS_A_CONTEXT_LINE;
  if (text.length <= 3 * kept) return [{ text, tone }];
  // Neither cut may fall inside a surrogate pair.
  const start = text.slice(0, kept).replace(/\p{Cs}$/u, "");
  const end = text.slice(-kept).replace(/^\p{Cs}/u, "");
  const hidden = counted(text.length - start.length - end.length, "unchanged character");
  return [{ text: start, tone }, faint(` … ${hidden} … `), { text: end, tone }];
}

function lineRows(diffLine: DiffLine | Fold | undefined, width: number, context: number): Rows {
  if (!diffLine) return [];
  if (diffLine.kind === "fold") return [line(faint(`  … ${counted(diffLine.count, "unchanged line")}`))];
  const { sign, tone } = LOOKS[diffLine.kind];
  const isWhollyNew = diffLine.kind !== "same" && diffLine.counterpart === undefined;
  const spans = markWords(diffLine).flatMap(({ text, changed }) =>
    changed || isWhollyNew ? { text, tone, isMarked: changed } : folded({ text, tone }, context),
  );
  return wrap(spans, width, [{ text: sign, tone }]);
}

type Pair = [left?: DiffLine | Fold, right?: DiffLine | Fold];

/** Sets a run of dropped lines against the added ones that follow, each level with its counterpart. */
function* pairUp(dropped: DiffLine[], added: DiffLine[]): Iterable<Pair> {
  let [from, to] = [0, 0];
  while (from < dropped.length || to < added.length) {
    const [left, right] = [dropped[from], added[to]];
    const waitsFor = (own?: DiffLine, other?: DiffLine) =>
      own?.counterpart !== undefined && other && other.counterpart === undefined;
    const [isLeftHeld, isRightHeld] = [waitsFor(left, right), waitsFor(right, left)];
    yield [isLeftHeld ? undefined : left, isRightHeld ? undefined : right];
    if (!isLeftHeld) from++;
    if (!isRightHeld) to++;
  }
}

function* pairs(lines: (DiffLine | Fold)[]): Iterable<Pair> {
  let run: Record<"dropped" | "added", DiffLine[]> = { dropped: [], added: [] };
  for (const each of lines) {
    if (each.kind === "dropped" || each.kind === "added") {
      run[each.kind].push(each);
      continue;
    }
    yield* pairUp(run.dropped, run.added);
    run = { dropped: [], added: [] };
    yield [each, each];
  }
  yield* pairUp(run.dropped, run.added);
}

export function* changeRows(change: Change, width: number, { isSideBySide, context }: DiffOptions): Rows {
  const { label, kind, coarse } = change;
  yield heading(
    [accent(label), kind === "truncated" || kind === "dropped" ? warn(` ${kind}`) : faint(` ${kind}`)],
    width,
  );
  if (coarse) yield* wrap(warn("Too unlike to line up, so all that differs is shown as replaced."), width);
  const lines = foldLines(change.lines, context);
  if (!isSideBySide || kind === "added" || kind === "dropped") {
    for (const each of lines) yield* lineRows(each, width, context);
    return;
  }
  const half = columnWidth(width, 2);
  for (const pair of pairs(lines)) {
    yield* beside(
      pair.map((each) => lineRows(each, half, context)),
      half,
    );
  }
}
