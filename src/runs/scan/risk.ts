/** Whether a problem goes with failure. */
import { dirname } from "node:path";
import { groupedBy } from "./grouped.ts";
import type { Risk } from "./result.ts";
import { failureOf, type Side, type SideRun } from "./side.ts";
import { contrast, rateOf } from "./statistics.ts";

/** `excess` is how many more of a problem's runs failed than would have without it. */
export type Assessed = { risk?: Risk; excess: number };

type Tally = [failed: number, runs: number];

const FEWEST_FOR_A_VERDICT = 3;
// A small batch says little, so its rate is taken with this many runs at the rate of the whole scan.
const BORROWED_RUNS = 5;

/** Gives the function that assesses the runs which have one problem. */
export function assessorOf({ runs, totals }: Side): (own: SideRun[]) => Assessed {
  const judged = (some: SideRun[]) => some.filter((run) => failureOf(run, totals) !== undefined);
  const tallyOf = (some: SideRun[]): Tally => [some.filter((run) => failureOf(run, totals)).length, some.length];
  const batchOf = batchesOf(runs);
  const all = tallyOf(judged(runs));
  const batches = new Map([...groupedBy(judged(runs), batchOf)].map(([batch, own]) => [batch, tallyOf(own)]));

  return (some) => {
    const own = judged(some);
    if (own.length === 0) return { excess: 0 };
    const others = minus(all, tallyOf(own));
    const risk = riskBetween(tallyOf(own), others);
    if (others[1] === 0) return { risk, excess: 0 };
    // In a batch that went badly for other reasons, everything goes with failure. So a run is set against its own batch.
    const expected = [...groupedBy(own, batchOf)].map(([batch, members]) => {
      const [failed, count] = minus(batches.get(batch) ?? [0, 0], tallyOf(members));
      return (members.length * (failed + (BORROWED_RUNS * others[0]) / others[1])) / (count + BORROWED_RUNS);
    });
    return { risk, excess: expected.reduce((left, failures) => left - failures, risk.with.hits) };
  };
}

const minus = (a: Tally, b: Tally): Tally => [a[0] - b[0], a[1] - b[1]];

/** A run's batch is the nearest file or folder that holds another run too. */
function batchesOf(runs: SideRun[]): (run: SideRun) => string {
  const upFrom = (path: string): string[] => (dirname(path) === path ? [path] : [path, ...upFrom(dirname(path))]);
  const below = groupedBy(runs, ({ path }) => upFrom(path));
  return ({ path }) => upFrom(path).find((place) => below.get(place)?.length !== 1) ?? path;
}

function riskBetween(own: Tally, others: Tally): Risk {
  const outcomes = ([failed, runs]: Tally) => Array.from({ length: runs }, (_, at) => Number(at < failed));
  const sign =
    own[1] >= FEWEST_FOR_A_VERDICT && contrast([{ before: outcomes(others), after: outcomes(own) }], true)?.sign;
  return {
    with: rateOf(...own),
    without: rateOf(...others),
    verdict: !sign ? "unclear" : sign > 0 ? "worse" : "better",
  };
}
