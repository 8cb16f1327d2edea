/** The agent's browser as it is now, beside what the agent means to do and what it last did. */
import { type ReactNode, useCallback, useEffect, useState } from "react";
import { printable } from "../../../trace/text.ts";
import type { Task, TurnView } from "../../protocol.ts";
import { Callout } from "../common.tsx";
import type { RunSource } from "../data/source.ts";
import { useLoaded } from "../data/use-loaded.ts";
import { ChangeLine, TurnErrors } from "../turn/outcome.tsx";

/** Present for the run that the serving process drives. Any other is followed through its trace. */
export type Control = { task: Task; frame?: Blob; stop(): void };

export function LivePane({ source, turn, control }: { source: RunSource; turn: number; control?: Control }): ReactNode {
  const { value: views = [] } = useLoaded(
    useCallback(() => Promise.all([turn, turn - 1].filter((number) => number > 0).map(source.turn)), [source, turn]),
  );
  const [latest] = views;
  const frame = useObjectUrl(control?.frame);
  const picture = frame ?? source.picture(latest?.before);
  return (
    <section className="live" aria-label="Live view">
      {(picture || control) && (
        <figure className="card shot">
          <figcaption>
            <span className="badge info">{frame ? "live" : "latest screenshot"}</span>
            <span className="facts clip">{latest?.url}</span>
          </figcaption>
          {picture ? <img src={picture} alt="The agent's browser" /> : <p className="empty">Opening the page…</p>}
        </figure>
      )}
      <div className="stack">
        {latest?.plan && (
          <section className="card padded" aria-label="Plan">
            <h3>Plan</h3>
            <p className="prose">{printable(latest.plan.replace(/^Your plan:\s*/, ""))}</p>
          </section>
        )}
        {views.map((view) => (
          <RecentTurn key={view.turn} view={view} />
        ))}
        {!latest && <Callout tone="plain" title="Waiting for the first turn…" />}
      </div>
    </section>
  );
}

function RecentTurn({ view }: { view: TurnView }): ReactNode {
  return (
    <section className="card padded stack">
      <div>
        <h3>Turn {view.turn}</h3>
        <code>{view.row?.action}</code>
      </div>
      <ChangeLine view={view} />
      <TurnErrors view={view} />
    </section>
  );
}

function useObjectUrl(blob: Blob | undefined): string | undefined {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    if (blob) setUrl(URL.createObjectURL(blob));
  }, [blob]);
  // Freed only once the next frame has taken its place.
  useEffect(() => (url ? () => URL.revokeObjectURL(url) : undefined), [url]);
  return url;
}
