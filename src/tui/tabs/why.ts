/** What `why` found: as a report, and as marks on the parts of an input that a decision rests on. */
import { LRUCache } from "lru-cache";
import { type BlamedPart, type WhyResult, whyResultOf } from "../../replay/why/result.ts";
import { describeCounts } from "../../replay/why/wording.ts";
import { describeInstead, describeModel } from "../../replay/wording.ts";
import type { Run } from "../../runs/run.ts";
import { counted, excerpt } from "../../trace/text.ts";
import { accent, bad, faint, type Line, line, strong } from "../text/cells.ts";
import { type Rows, wrap } from "../text/flow.ts";
import { heading, type TabProps } from "./parts.ts";

const known = new LRUCache<Run, { revision?: number; searches: WhyResult[] }>({ max: 1 });

/** Newest first. Finding them takes a look at every stored run, which is too much for each key. */
export function searchesOf({ run, revision }: TabProps): WhyResult[] {
  const kept = known.get(run);
  if (kept && kept.revision === revision) return kept.searches;
  const searches = run.replays().flatMap((end) => whyResultOf(end) ?? []);
  known.set(run, { revision, searches });
  return searches;
}

const SIGN = bad("▶ ");

/** Whether a blamed part starts on this row. */
export const isBlamed = (row: Line): boolean => row[0] === SIGN;

/** A part of the input, over the counts of each model that blames it. */
export function* blamedRows(text: string, causes: BlamedPart[], all: BlamedPart[], width: number): Rows {
  yield* wrap({ ...bad(text), isMarked: true }, width, [SIGN]);
  const isOneModel = all.every(({ model }) => model === all[0]?.model);
  for (const cause of causes) {
    const whose = faint(isOneModel ? "" : `${describeModel(cause)}: `);
    yield* wrap([whose, accent(describeCounts(cause, all))], width, line("  "));
    yield* wrap([faint("instead: "), accent(excerpt(describeInstead(cause.without), 200))], width, line("  "));
  }
}

export type Spot = { start: number; end: number; cause: BlamedPart };

/** A text in which each spot is set on rows of its own. */
export function* markedText(text: string, spots: Spot[], all: BlamedPart[], width: number): Rows {
  let from = 0;
  for (const { start, end } of spots.toSorted((a, b) => a.start - b.start)) {
    if (start < from) continue;
    const before = text.slice(from, start).replace(/\r?\n?[ \t]*$/, "");
    if (before) yield* wrap(before, width);
    const causes = spots.filter((spot) => spot.start === start).map(({ cause }) => cause);
    yield* blamedRows(text.slice(start, end), causes, all, width);
    from = end + (/^[ \t]*\r?\n?/.exec(text.slice(end))?.[0].length ?? 0);
  }
  if (from < text.length) yield* wrap(text.slice(from), width);
}

export function* whyReport({ run, turn, decision, models, causes, calls, notes }: WhyResult, width: number): Rows {
  yield* wrap([strong(`Why turn ${turn}: `), excerpt(decision, 200)], width);
  for (const search of models) {
    yield* [[], ...wrap([strong(`${describeModel(search)}  `), search.summary], width)];
    for (const cause of causes.filter(({ model }) => model === search.model)) {
      yield* blamedRows(excerpt(cause.text, 420), [cause], causes, width);
      yield* wrap(faint(`in ${cause.where}`), width, line("  "));
    }
    yield* wrap(faint(search.advice), width, [faint("→ ")]);
  }
  yield heading(faint(`${counted(calls, "call")}, stored as ${run}`), width);
  for (const note of [...notes, ...models.flatMap((search) => search.notes)])
    yield* wrap(faint(note), width, [faint("· ")]);
}
