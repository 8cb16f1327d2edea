/** Small pieces that several parts of the page share. */
import { type ReactNode, useEffect, useState } from "react";
import { type Finding, isFault, type TurnMark } from "../../analysis/report.ts";
import type { RunStatus } from "../../runs/run.ts";
import { messageOf, UserError } from "../../trace/errors.ts";
import { counted, printable } from "../../trace/text.ts";
import type { Task } from "../protocol.ts";
import { Unreachable } from "./data/api.ts";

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

export function KindBadge({ finding }: { finding: Pick<Finding, "kind" | "severity"> }): ReactNode {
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
  if (!error || error instanceof Unreachable) return null;
  return (
    <div role="alert">
      <Callout tone="bad" title={messageOf(error)}>
        {error instanceof UserError && error.cure}
      </Callout>
    </div>
  );
}

export function TaskProblem({ task }: { task?: Task }): ReactNode {
  return task?.problem && <Failure error={new UserError(task.problem.error, task.problem.cure)} />;
}

/** What to do about a problem. Commands in it are between backticks. */
export function Advice({ text }: { text: string }): ReactNode {
  return (
    <>
      <strong>Try next:</strong>{" "}
      {keyed(printable(text).split("`")).map(([at, piece]) => (at % 2 ? <code key={at}>{piece}</code> : piece))}
    </>
  );
}

/** Facts on one line, with the unknown ones left out. */
export function Facts({ of }: { of: (string | false | undefined)[] }): ReactNode {
  return <span className="facts">{of.filter(Boolean).join(" · ")}</span>;
}

/** The start of a long list, and the button that shows more of it. */
export function useFirstFew<T>(items: T[], few: number, noun: string): [shown: T[], more: ReactNode] {
  const [limit, setLimit] = useState(few);
  const more = items.length > limit && (
    <button type="button" className="fold" onClick={() => setLimit(limit * 10)}>
      {counted(items.length - limit, `more ${noun}`)}
    </button>
  );
  return [items.slice(0, limit), more];
}

/** A cell that is never broken over lines. */
export function Figure({ children }: { children: ReactNode }): ReactNode {
  return <span className="figure">{children}</span>;
}

type TableProps = { head: string[]; rows: ReactNode[][]; few?: number };

/** A column with nothing in it is left out. On a narrow screen a row becomes a list, so each cell names its column. */
export function Table({ head, rows, few = 12 }: TableProps): ReactNode {
  const [shown, more] = useFirstFew(rows, few, "row");
  const columns = keyed(head).filter(([at]) => rows.some((cells) => cells[at] || cells[at] === 0));
  if (rows.length === 0) return null;
  return (
    <div className="table">
      <table>
        <thead>
          <tr>
            {columns.map(([key, name]) => (
              <th key={key}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {keyed(shown).map(([key, cells]) => (
            <tr key={key}>
              {columns.map(([at, name]) => (
                <td key={at} data-column={name}>
                  {cells[at]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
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
