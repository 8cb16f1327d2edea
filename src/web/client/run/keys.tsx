/** Moving through a run with the keys of the terminal UI. */
import { type ReactNode, useRef } from "react";
import type { Match } from "../../../runs/search.ts";
import { type Overview, pageOf, ROWS_PER_PAGE, type Row } from "../../protocol.ts";
import type { RunSource } from "../data/source.ts";
import { currentRoute, move } from "../route.ts";
import { useKeys } from "../use-keys.ts";
import { goToMatch, nextMatch } from "./search.tsx";

const KEYS: [keys: string, help: string][] = [
  ["j k", "next, previous turn"],
  ["g G", "first, last turn"],
  [":", "go to a turn by its number"],
  ["] [", "next, previous finding"],
  ["i I", "next, previous identical turn"],
  ["c C", "next, previous change"],
  ["/", "search all turns"],
  ["n N", "next, previous match"],
  ["m", "mark a turn to diff against"],
  ["x", "mask ids, clocks and step numbers"],
  ["w", "why: each finding's evidence and what to try"],
  ["l h", "next, previous tab; or its number"],
  ["f", "follow a live run, or go back to the first fault"],
  ["Esc", "clear the search, then the mark"],
];

/** `opening` is the turn that is shown while the address names none. */
export function useTurnKeys(run: Overview, source: RunSource, opening: number, matches: Match[]): void {
  // Read from the address and not from a render: keys may come faster than renders.
  const current = () => Math.min(currentRoute().turn ?? opening, run.turns);
  const go = (to: number | undefined) => {
    if (to !== undefined) move({ run: run.id, turn: Math.max(1, Math.min(to, run.turns)) });
  };
  const starts = () => run.findings.map(({ firstTurn }) => firstTurn).sort((a, b) => a - b);
  const seek = (step: Direction, isWanted: (row: Row) => boolean) =>
    findRow(source, current(), step, isWanted).then(go, () => {});
  const isIdentical = ({ identical }: Row) => identical !== undefined;
  const isChange = ({ mark }: Row) => mark === "changed";

  useKeys({
    j: () => go(current() + 1),
    k: () => go(current() - 1),
    ArrowDown: () => go(current() + 1),
    ArrowUp: () => go(current() - 1),
    g: () => go(1),
    G: () => go(run.turns),
    "]": () => go(starts().find((start) => start > current())),
    "[": () => go(starts().findLast((start) => start < current())),
    i: () => seek(1, isIdentical),
    I: () => seek(-1, isIdentical),
    c: () => seek(1, isChange),
    C: () => seek(-1, isChange),
    n: () => goToMatch(run.id, nextMatch(matches, current(), 1)),
    N: () => goToMatch(run.id, nextMatch(matches, current(), -1)),
    m: () =>
      move({ run: run.id, turn: current(), against: currentRoute().against === current() ? undefined : current() }),
    x: () => move({ masked: !currentRoute().masked }),
    f: () => move({ turn: undefined }),
    Escape: () => move(currentRoute().find ? { find: undefined } : { against: undefined }),
  });
}

type Direction = 1 | -1;

async function findRow(source: RunSource, from: number, step: Direction, isWanted: (row: Row) => boolean) {
  let first = pageOf(from);
  while (first > 0) {
    const rows = await source.rows(first);
    const found = (step > 0 ? rows : rows.toReversed()).find((row) => (row.turn - from) * step > 0 && isWanted(row));
    if (found || rows.length === 0) return found?.turn;
    first += step * ROWS_PER_PAGE;
  }
  return undefined;
}

export function KeyHelp(): ReactNode {
  const sheet = useRef<HTMLDivElement>(null);
  useKeys({ "?": () => sheet.current?.togglePopover() });
  return (
    <div id="keys" className="card keys" popover="auto" ref={sheet}>
      <h2>Keys</h2>
      <dl>
        {KEYS.map(([keys, help]) => (
          <div key={keys}>
            <dt>
              {keys.split(" ").map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{help}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
