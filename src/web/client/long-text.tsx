/** Text from a trace: of any length, with whatever is being searched for marked in it. */
import { createContext, type ReactNode, useContext, useState } from "react";
import { patternFor } from "../../runs/matches.ts";
import { counted, printable } from "../../trace/text.ts";
import { keyed } from "./common.tsx";

/** The text that is being searched for. */
export const Sought = createContext<string | undefined>(undefined);

// Laying out a megabyte of text stalls the page.
const SHOWN_AT_FIRST = 6000;
const MOST_MARKS = 200;

export function LongText({ text }: { text: string }): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const sought = useContext(Sought);
  const found = sought ? text.search(patternFor(sought)) : 0;
  // A match far down would be cut off, so the text then starts shortly before it.
  const start = isWhole || found < SHOWN_AT_FIRST / 2 ? 0 : found - SHOWN_AT_FIRST / 20;
  const end = isWhole ? text.length : start + SHOWN_AT_FIRST;
  const unfold = (count: number, noun: string) =>
    count > 0 && (
      <button type="button" className="fold" onClick={() => setWhole(true)}>
        Show {counted(count, noun)}
      </button>
    );
  return (
    <>
      {unfold(start, "earlier character")}
      <pre>
        <Highlighted text={text.slice(start, end)} />
      </pre>
      {unfold(text.length - end, "more character")}
    </>
  );
}

export function Highlighted({ text }: { text: string }): ReactNode {
  const sought = useContext(Sought);
  if (!sought) return printable(text);
  const pieces = text.split(new RegExp(`(${patternFor(sought).source})`, "i"));
  return [
    ...keyed(pieces.slice(0, 2 * MOST_MARKS)).map(([at, piece]) =>
      at % 2 ? <mark key={at}>{printable(piece)}</mark> : printable(piece),
    ),
    printable(pieces.slice(2 * MOST_MARKS).join("")),
  ];
}
