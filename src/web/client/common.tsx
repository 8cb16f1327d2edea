/** Small pieces that several parts of the page share. */
import { type ReactNode, useEffect, useState } from "react";
import { type Finding, isFault, type TurnMark } from "../../analysis/report.ts";
import type { RunStatus } from "../../runs/run.ts";
import { messageOf, UserError } from "../../trace/errors.ts";
import { counted, printable } from "../../trace/text.ts";

export type Tone = "good" | "warn" | "bad" | "info" | "plain";

const TONES: Record<RunStatus | TurnMark, Tone> = {
  running: "info",
  done: "good",
  stuck: "bad",
  failed: "bad",
  limit: "warn",
  interrupted: "warn",
  cancelled: "plain",
  unknown: "plain",
  changed: "plain",
  unchanged: "warn",
  identical: "warn",
  blind: "bad",
  error: "bad",
  refused: "warn",
  none: "plain",
};

export const toneOf = (word: keyof typeof TONES): Tone => TONES[word];

export function Badge({ word }: { word: keyof typeof TONES }): ReactNode {
  // The ordinary goes unsaid, so that the rest stands out.
  if (word === "changed" || word === "none" || word === "unknown") return null;
  return <span className={`badge ${toneOf(word)}`}>{word}</span>;
}

export function KindBadge({ finding }: { finding: Finding }): ReactNode {
  return <span className={`badge ${isFault(finding) ? "bad" : "plain"}`}>{finding.kind.replaceAll("-", " ")}</span>;
}

export function Callout({ tone, title, children }: { tone: Tone; title: string; children?: ReactNode }): ReactNode {
  return (
    <p className={`callout ${tone}`}>
      <strong>{title}</strong> {children}
    </p>
  );
}

export function Failure({ error }: { error: unknown }): ReactNode {
  if (!error) return null;
  return (
    <div role="alert">
      <Callout tone="bad" title={messageOf(error)}>
        {error instanceof UserError && error.cure}
      </Callout>
    </div>
  );
}

/** Facts on one line, with the unknown ones left out. */
export function Facts({ of }: { of: (string | false | undefined)[] }): ReactNode {
  return <span className="facts">{of.filter(Boolean).join(" · ")}</span>;
}

// Laying out a megabyte of text stalls the page.
const SHOWN_AT_FIRST = 6000;

export function LongText({ text }: { text: string }): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const hidden = isWhole ? 0 : text.length - SHOWN_AT_FIRST;
  return (
    <>
      <pre>{printable(hidden > 0 ? text.slice(0, SHOWN_AT_FIRST) : text)}</pre>
      {hidden > 0 && (
        <button type="button" className="fold" onClick={() => setWhole(true)}>
          Show {counted(hidden, "more character")}
        </button>
      )}
    </>
  );
}

export function Logo(): ReactNode {
  return (
    <span className="logo">
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <path d="M20 12a8 8 0 1 1-2.6-5.9M20 3v4.5h-4.5" />
        <circle cx="12" cy="12" r="2" />
      </svg>
      Turnscope
    </span>
  );
}

export function useTitle(title: string | undefined): void {
  useEffect(() => {
    document.title = title ? `${title} · Turnscope` : "Turnscope";
  }, [title]);
}

/** For lists that are only ever replaced whole, where an item's position is its identity. */
export function keyed<T>(items: readonly T[] | undefined): [key: number, item: T][] {
  return [...(items ?? []).entries()];
}
