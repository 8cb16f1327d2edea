/** The run from end to end: a map of all its turns, and a page of them as a list. */
import { type ReactNode, useCallback, useLayoutEffect, useRef } from "react";
import { isFault, type TurnRow } from "../../../analysis/report.ts";
import { compact } from "../../../trace/text.ts";
import { type Overview, ROWS_PER_PAGE } from "../../protocol.ts";
import { Badge, toneOf } from "../common.tsx";
import type { RunSource } from "../data/source.ts";
import { useLoaded } from "../data/use-loaded.ts";
import { hrefOf } from "../route.ts";

type Props = { run: Overview; source: RunSource; turn: number; canFollow?: boolean; isLive?: boolean };

export function Timeline({ run, source, turn, canFollow, isLive }: Props): ReactNode {
  const first = Math.floor(Math.max(turn - 1, 0) / ROWS_PER_PAGE) * ROWS_PER_PAGE + 1;
  const { value: rows = [] } = useLoaded(useCallback(() => source.rows(first), [source, first]));
  const list = useRef<HTMLOListElement>(null);
  // The row in focus is about to go. The list holds the focus until the next page has loaded.
  useLayoutEffect(() => {
    if (list.current?.contains(document.activeElement)) list.current.focus({ preventScroll: true });
  }, [first]);
  const linkTo = (to?: number) => hrefOf({ run: run.id, turn: to });
  return (
    <nav className="timeline" aria-label="Turns">
      <RunMap run={run} turn={turn} />
      <ol ref={list} tabIndex={-1}>
        {first > 1 && (
          <li>
            <a className="fold" href={linkTo(first - 1)}>
              Earlier turns
            </a>
          </li>
        )}
        {rows.map((row) => (
          <Row key={row.turn} run={run} row={row} isChosen={row.turn === turn} />
        ))}
        {first + ROWS_PER_PAGE <= run.turns && (
          <li>
            <a className="fold" href={linkTo(first + ROWS_PER_PAGE)}>
              Later turns
            </a>
          </li>
        )}
      </ol>
      <footer>
        <span>
          <kbd>j</kbd> <kbd>k</kbd> turn
        </span>
        <span>
          <kbd>[</kbd> <kbd>]</kbd> finding
        </span>
        {canFollow && !isLive && (
          <a href={linkTo()}>
            <kbd>f</kbd> follow live
          </a>
        )}
      </footer>
    </nav>
  );
}

function Row({ run, row, isChosen }: { run: Overview; row: TurnRow; isChosen: boolean }): ReactNode {
  const isInFault = run.findings.some(
    (finding) => isFault(finding) && finding.firstTurn <= row.turn && row.turn <= finding.lastTurn,
  );
  return (
    <li className={isInFault ? "fault" : undefined}>
      <a
        href={hrefOf({ run: run.id, turn: row.turn })}
        aria-current={isChosen}
        // The list is one stop for Tab; the arrows move within it.
        tabIndex={isChosen ? 0 : -1}
        ref={isChosen ? reveal : undefined}
      >
        <span className="number">{row.turn}</span>
        <code className="clip" title={row.action}>
          {row.action}
        </code>
        <Badge word={row.mark} />
      </a>
    </li>
  );
}

function reveal(link: HTMLElement | null): void {
  const list = link?.closest("ol");
  if (!link || !list) return;
  if (list.contains(document.activeElement)) link.focus({ preventScroll: true });
  // `scrollIntoView` would also move the page, and the place from which Tab starts.
  const top = link.offsetTop;
  const margin = Math.min(2 * link.offsetHeight, list.clientHeight / 4);
  const lowest = top + link.offsetHeight + margin - list.clientHeight;
  list.scrollTop = Math.max(lowest, Math.min(list.scrollTop, top - margin));
}

/** A bar for each slice of the run: its height is the size of the context, its colour what came of the action. */
function RunMap({ run, turn }: { run: Overview; turn: number }): ReactNode {
  const largest = Math.max(1, ...run.map.map(({ contextTokens }) => contextTokens));
  return (
    <figure className="map" aria-hidden="true">
      <div className={run.map.length < 80 ? "spaced" : undefined}>
        {run.map.map(({ firstTurn, lastTurn, mark, contextTokens }) => (
          <a
            key={firstTurn}
            href={hrefOf({ run: run.id, turn: firstTurn })}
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
