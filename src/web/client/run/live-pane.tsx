/** The agent's browser as it is now, beside what the agent means to do and what it last did. */
import { type ReactNode, useCallback, useEffect, useState } from "react";
import { printable } from "../../../trace/text.ts";
import type { Task, TurnView } from "../../protocol.ts";
import { Callout } from "../common.tsx";
import type { RunSource } from "../data/source.ts";
import { useLoaded } from "../data/use-loaded.ts";
import { CallUnderWay } from "../status.tsx";
import { Effects, TurnErrors } from "../turn/outcome.tsx";

/** `task` and `frame` are there for the run that the serving process drives. Any other is followed through its trace. */
type Props = { source: RunSource; turn: number; task?: Task; frame?: Blob };

export function LivePane({ source, turn, task, frame: jpeg }: Props): ReactNode {
  const { value: views = [] } = useLoaded(
    useCallback(() => Promise.all([turn, turn - 1].filter((number) => number > 0).map(source.turn)), [source, turn]),
  );
  const [latest] = views;
  const frame = useObjectUrl(jpeg);
  const picture = frame ?? source.picture(latest?.before);
  return (
    <section className="live" aria-label="Live view">
      {(picture || task) && (
        <figure className="card shot">
          <figcaption>
            <span className="badge info">{frame ? "live" : "latest screenshot"}</span>
            <span className="facts clip">{latest?.url}</span>
          </figcaption>
          {picture ? <img src={picture} alt="The agent's browser" /> : <p className="empty">Opening the page…</p>}
        </figure>
      )}
      <div className="stack">
        {task?.call && <CallUnderWay call={task.call} />}
        {latest?.plan && (
          <section className="card padded" aria-label="Plan">
            <h3>Plan</h3>
            <p className="prose">{printable(latest.plan.replace(/^Your plan:\s*/, ""))}</p>
          </section>
        )}
        {views.map((view) => (
          <RecentTurn key={view.turn} view={view} />
        ))}
        {!latest && !task?.call && <Callout tone="plain" title="Waiting for the first turn…" />}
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
      <Effects view={view} />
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
