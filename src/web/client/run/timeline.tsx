/** The run from end to end: a map of all its turns, and a list that draws only those near the view. */
import { memo, type ReactNode, useCallback, useLayoutEffect, useMemo, useRef, useState } from "react";
import { isFault } from "../../../analysis/report.ts";
import type { Match } from "../../../runs/search.ts";
import { compact } from "../../../trace/text.ts";
import { type Overview, pageOf, ROWS_PER_PAGE, type Row } from "../../protocol.ts";
import { describeVariant } from "../../wording.ts";
import { Badge, toneOf } from "../common.tsx";
import type { RunSource } from "../data/source.ts";
import { useLoaded } from "../data/use-loaded.ts";
import { hrefOf, useRoute } from "../route.ts";
import { SearchBar } from "./search.tsx";

type Props = { run: Overview; source: RunSource; turn: number; matches: Match[]; canResume: boolean };

const ROW_HEIGHT = 32;

export function Timeline({ run, source, turn, matches, canResume }: Props): ReactNode {
  const route = useRoute();
  const list = useRef<HTMLDivElement>(null);
  // Half a page above the view, so that this page and the next reach well past both its ends.
  const [above, setAbove] = useState(1);
  const pages = [...new Set([above, above + ROWS_PER_PAGE, pageOf(turn)])].sort((a, b) => a - b);
  const matched = useMemo(() => new Set(matches.map((match) => match.turn)), [matches]);

  useLayoutEffect(() => {
    if (list.current) reveal(list.current, turn);
  }, [turn]);

  return (
    <nav className="timeline" aria-label="Turns">
      {run.source !== "replay" && <RunMap run={run} turn={turn} />}
      <div
        className="rows"
        ref={list}
        tabIndex={-1}
        onScroll={({ currentTarget }) => setAbove(pageOf(currentTarget.scrollTop / ROW_HEIGHT - ROWS_PER_PAGE / 4))}
      >
        <ol style={{ height: run.turns * ROW_HEIGHT }}>
          {pages.map(
            (first) =>
              first <= run.turns && (
                <RowPage key={first} run={run} source={source} first={first} turn={turn} matched={matched} />
              ),
          )}
        </ol>
      </div>
      <SearchBar run={run} turn={turn} matches={matches} />
      <footer>
        <span>
          <kbd>j</kbd> <kbd>k</kbd> turn
        </span>
        <button type="button" popoverTarget="keys">
          <kbd>?</kbd> all keys
        </button>
        {canResume && (
          <a href={hrefOf({ ...route, turn: undefined })}>
            <kbd>f</kbd> follow live
          </a>
        )}
      </footer>
    </nav>
  );
}

/** Scrolls the list alone: `scrollIntoView` would also move the page, and the place from which Tab starts. */
function reveal(list: HTMLElement, turn: number): void {
  const top = (turn - 1) * ROW_HEIGHT;
  const margin = Math.min(2 * ROW_HEIGHT, list.clientHeight / 4);
  const lowest = top + ROW_HEIGHT + margin - list.clientHeight;
  const isFar = Math.abs(top - list.scrollTop - list.clientHeight / 2) > list.clientHeight / 2 + ROW_HEIGHT;
  list.scrollTop = isFar ? top - list.clientHeight / 3 : Math.max(lowest, Math.min(list.scrollTop, top - margin));
  // The chosen row may not have loaded yet. The list then holds the focus for it.
  if (list.contains(document.activeElement))
    (list.querySelector<HTMLElement>("[aria-current=true]") ?? list).focus({ preventScroll: true });
}

function takeFocusFromList(link: HTMLElement | null): void {
  if (link?.closest(".rows") === document.activeElement) link.focus({ preventScroll: true });
}

type PageProps = Pick<Props, "run" | "source" | "turn"> & { first: number; matched: Set<number> };

function RowPage({ run, source, first, turn, matched }: PageProps): ReactNode {
  const route = useRoute();
  const { value: rows = [] } = useLoaded(useCallback(() => source.rows(first), [source, first]));
  const faults = run.findings.filter(
    (finding) => isFault(finding) && finding.firstTurn < first + ROWS_PER_PAGE && finding.lastTurn >= first,
  );
  return rows.map((row) => (
    <TurnRow
      key={row.turn}
      row={row}
      href={hrefOf({ ...route, run: run.id, turn: row.turn })}
      isChosen={row.turn === turn}
      isInFault={faults.some(({ firstTurn, lastTurn }) => firstTurn <= row.turn && row.turn <= lastTurn)}
      isMatch={matched.has(row.turn)}
      isPartial={run.fidelity === "partial"}
      isMarked={row.turn === route.against}
    />
  ));
}

type RowProps = { row: Row; href: string } & Record<
  "isChosen" | "isInFault" | "isMatch" | "isMarked" | "isPartial",
  boolean
>;

const TurnRow = memo(({ row, href, isChosen, isInFault, isMatch, isMarked, isPartial }: RowProps) => (
  <li className={isInFault ? "fault" : undefined} style={{ top: (row.turn - 1) * ROW_HEIGHT, height: ROW_HEIGHT }}>
    <a
      href={href}
      aria-current={isChosen}
      // The list is one stop for Tab; the arrows move within it.
      tabIndex={isChosen ? 0 : -1}
      ref={isChosen ? takeFocusFromList : undefined}
    >
      <span className="number">{isMatch ? <mark>{row.turn}</mark> : row.turn}</span>
      <code className="clip" title={row.action}>
        {row.action}
      </code>
      {isMarked && <span className="badge info">marked</span>}
      {row.replayOf ? (
        <span className="facts clip">
          turn {row.replayOf.turn}, {describeVariant(row.replayOf.variant)}
        </span>
      ) : row.mark === "identical" && isPartial ? (
        <span className="badge warn">same in log</span>
      ) : (
        <Badge word={row.mark} />
      )}
    </a>
  </li>
));

/** A bar for each slice of the run: its height is the size of the context, its colour what came of the action. */
function RunMap({ run, turn }: { run: Overview; turn: number }): ReactNode {
  const route = useRoute();
  const largest = Math.max(1, ...run.map.map(({ contextTokens }) => contextTokens));
  return (
    <figure className="map" aria-hidden="true">
      <div className={run.map.length < 80 ? "spaced" : undefined}>
        {run.map.map(({ firstTurn, lastTurn, mark, contextTokens }) => (
          <a
            key={firstTurn}
            href={hrefOf({ ...route, run: run.id, turn: firstTurn })}
            tabIndex={-1}
            title={`Turn ${firstTurn}: ${compact(contextTokens)} tokens`}
            className={firstTurn <= turn && turn <= lastTurn ? "chosen" : toneOf(mark)}
          >
            <i style={{ height: `${(100 * contextTokens) / largest}%` }} />
          </a>
        ))}
      </div>
      <figcaption className="facts">Context by turn{largest > 1 && `, up to ${compact(largest)} tokens`}</figcaption>
    </figure>
  );
}
