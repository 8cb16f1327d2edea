/** Finding text in a run, and a turn by its number. */
import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useRef } from "react";
import type { Match } from "../../../runs/search.ts";
import { counted } from "../../../trace/text.ts";
import type { Overview } from "../../protocol.ts";
import { Failure, keyed } from "../common.tsx";
import type { RunSource } from "../data/source.ts";
import { useLoaded } from "../data/use-loaded.ts";
import { Highlighted } from "../long-text.tsx";
import { hrefOf, move, type Route, useRoute } from "../route.ts";
import { useKeys } from "../use-keys.ts";

export type Search = { matches: Match[]; isDone: boolean; error?: unknown };

const NONE: Match[] = [];
const MATCHES_LISTED = 3;

export function useSearch(source: RunSource, text: string | undefined): Search {
  const { value, error } = useLoaded(
    useCallback(async () => ({ text, matches: text ? await source.search(text) : NONE }), [source, text]),
  );
  const isDone = value !== undefined && value.text === text;
  return { matches: isDone ? value.matches : NONE, isDone, error };
}

/** The first match of the next turn that has one, going round at the ends. */
export function nextMatch(matches: Match[], from: number, step: 1 | -1): Match | undefined {
  const isAhead = ({ turn }: Match) => (turn - from) * step > 0;
  const found = step > 0 ? (matches.find(isAhead) ?? matches[0]) : (matches.findLast(isAhead) ?? matches.at(-1));
  return matches.find(({ turn }) => turn === found?.turn);
}

const TABS_OF_MATCHES: Record<string, string> = { reply: "reply", result: "reply", error: "reply", effect: "page" };

const placeOf = ({ turn, where }: Match): Route => ({ turn, tab: TABS_OF_MATCHES[where] ?? "input" });

export function goToMatch(run: string, match: Match | undefined): void {
  if (match) move({ run, ...placeOf(match) });
}

export function SearchBar({ run, turn, matches }: { run: Overview; turn: number; matches: Match[] }): ReactNode {
  const { find } = useRoute();
  const [text, number] = [useRef<HTMLInputElement>(null), useRef<HTMLInputElement>(null)];
  useKeys({ "/": () => text.current?.select(), ":": () => number.current?.focus() });
  useEffect(() => {
    if (text.current) text.current.value = find ?? "";
  }, [find, text]);

  // A search that was typed goes to its first match. One that came in a link stays where the link points.
  const isTyped = useRef(false);
  useEffect(() => {
    if (!isTyped.current || matches.length === 0) return;
    isTyped.current = false;
    goToMatch(run.id, nextMatch(matches, turn - 1, 1));
  }, [matches, run.id, turn]);

  function search(field: HTMLInputElement): void {
    isTyped.current = field.value !== find;
    if (isTyped.current) move({ run: run.id, turn: turn || undefined, find: field.value });
    else goToMatch(run.id, nextMatch(matches, turn, 1));
  }

  function goToTurn(field: HTMLInputElement): void {
    if (/^\d+$/.test(field.value)) move({ run: run.id, turn: Math.max(1, Math.min(Number(field.value), run.turns)) });
    field.value = "";
  }

  return (
    <search>
      <input
        ref={text}
        type="search"
        aria-label="Search all turns"
        placeholder="Search  /"
        onKeyDown={onEnter(search)}
      />
      <input
        ref={number}
        inputMode="numeric"
        aria-label="Go to turn"
        placeholder="Turn  :"
        onKeyDown={onEnter(goToTurn)}
      />
    </search>
  );
}

/** Enter and Escape both give the keys back to the page. */
export function onEnter(submit: (field: HTMLInputElement) => void): (event: KeyboardEvent<HTMLInputElement>) => void {
  return ({ key, currentTarget, nativeEvent }) => {
    if (nativeEvent.isComposing) return;
    if (key === "Enter") submit(currentTarget);
    if (key === "Enter" || key === "Escape") currentTarget.blur();
  };
}

/** How many there are, and the few from the chosen turn on. It stays in sight while the turn scrolls. */
export function Matches({ search: { matches, isDone, error }, turn }: { search: Search; turn: number }): ReactNode {
  const route = useRoute();
  const linkTo = (match: Match | undefined) => match && hrefOf({ ...route, ...placeOf(match) });
  const before = matches.findLastIndex((match) => match.turn < turn) + 1;
  const first = Math.max(0, Math.min(before, matches.length - MATCHES_LISTED));
  const count = matches[before]?.turn === turn ? `${before + 1} of ` : "";
  if (error) return <Failure error={error} />;
  return (
    <section className="card matches" aria-label="Matches">
      <header>
        <strong>{isDone ? count + counted(matches.length, "match", "matches") : "Searching…"}</strong>
        {matches.length > 0 && (
          <>
            <a href={linkTo(nextMatch(matches, turn, -1))}>Previous</a>
            <a href={linkTo(nextMatch(matches, turn, 1))}>Next</a>
          </>
        )}
        <a href={hrefOf({ ...route, find: undefined })}>Clear</a>
      </header>
      {keyed(matches.slice(first, first + MATCHES_LISTED)).map(([key, match]) => (
        <a key={key} href={linkTo(match)} aria-current={match.turn === turn}>
          <span className="facts">
            turn {match.turn} · {match.where}
          </span>
          <code className="clip">
            <Highlighted text={match.excerpt} />
          </code>
        </a>
      ))}
    </section>
  );
}
