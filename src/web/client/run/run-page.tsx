/** One run: what went wrong and where, its timeline, and the chosen turn or the live view. */
import { type ReactNode, useCallback } from "react";
import { isFault } from "../../../analysis/report.ts";
import { UserError } from "../../../trace/errors.ts";
import { excerpt } from "../../../trace/text.ts";
import type { Overview } from "../../protocol.ts";
import { factsOf } from "../../wording.ts";
import { Badge, Callout, Facts, Failure, keyed, Logo, LongText, toneOf, useTitle } from "../common.tsx";
import type { RunSource } from "../data/source.ts";
import { useLoaded } from "../data/use-loaded.ts";
import { currentRoute, hrefOf, useRoute } from "../route.ts";
import { TurnPane } from "../turn/turn-pane.tsx";
import { useKeys } from "../use-keys.ts";
import { Findings } from "./findings.tsx";
import { type Control, LivePane } from "./live-pane.tsx";
import { Replays } from "./replays.tsx";
import { Timeline } from "./timeline.tsx";

type Props = { source: RunSource; isServed?: boolean; control?: Control };

export function RunPage({ source, isServed, control }: Props): ReactNode {
  const { value: run, error } = useLoaded(useCallback(() => source.overview(), [source]));
  const problem = control?.task.problem;
  useTitle(run?.id);
  return (
    <div className="run">
      <header className="top">
        {isServed ? (
          <a href={hrefOf({})} title="All runs">
            <Logo />
          </a>
        ) : (
          <Logo />
        )}
        {run && <Title run={run} />}
        {control && control.task.phase !== "ended" && (
          <button type="button" className="button danger" onClick={control.stop}>
            {control.task.phase === "stopping" ? "Stopping…" : "Stop"}
          </button>
        )}
      </header>
      {run ? (
        <RunBody run={run} source={source} control={control} isServed={isServed}>
          <Failure error={problem ? new UserError(problem.error, problem.cure) : error} />
        </RunBody>
      ) : (
        <main>
          <Failure error={error} />
        </main>
      )}
    </div>
  );
}

function Title({ run }: { run: Overview }): ReactNode {
  return (
    <>
      <div className="what">
        <h1 className="clip" title={run.task && excerpt(run.task, 1000)}>
          {excerpt(run.task ?? run.id, 300)}
        </h1>
        <Facts of={[run.task && run.id, ...factsOf(run)]} />
      </div>
      <span role="status">
        <Badge word={run.status} />
      </span>
    </>
  );
}

function RunBody({
  run,
  source,
  control,
  isServed,
  children,
}: Props & { run: Overview; children: ReactNode }): ReactNode {
  const route = useRoute();
  const canFollow = isServed && run.status === "running";
  const isLive = canFollow && route.turn === undefined;
  const opening = canFollow ? run.turns : (run.findings.find(isFault)?.firstTurn ?? 1);
  const turn = Math.min(route.turn ?? opening, run.turns);

  // Read from the address and not from this render: keys may come faster than renders.
  const current = () => Math.min(currentRoute().turn ?? opening, run.turns);
  const go = (to: number | undefined) =>
    to !== undefined && location.replace(hrefOf({ run: run.id, turn: Math.max(1, Math.min(to, run.turns)) }));
  const starts = run.findings.map(({ firstTurn }) => firstTurn).sort((a, b) => a - b);
  useKeys({
    j: () => go(current() + 1),
    k: () => go(current() - 1),
    ArrowDown: () => go(current() + 1),
    ArrowUp: () => go(current() - 1),
    g: () => go(1),
    G: () => go(run.turns),
    "]": () => go(starts.find((start) => start > current())),
    "[": () => go(starts.findLast((start) => start < current())),
    f: () => location.replace(hrefOf({ run: run.id })),
  });

  return (
    <>
      <Timeline run={run} source={source} turn={turn} canFollow={canFollow} isLive={isLive} />
      <main>
        {children}
        <Notes run={run} />
        {isLive && <LivePane source={source} turn={turn} control={control} />}
        <Findings run={run} turn={turn} />
        <Replays run={run} />
        {!isLive && turn > 0 && <TurnPane run={run} source={source} turn={turn} />}
        {!isLive && turn === 0 && <p className="empty">This run has no turns.</p>}
      </main>
    </>
  );
}

function Notes({ run }: { run: Overview }): ReactNode {
  return (
    <>
      {keyed(run.warnings).map(([key, warning]) => (
        <Callout key={key} tone="warn" title="Warning">
          {warning}
        </Callout>
      ))}
      {run.reason && (
        <Callout tone={toneOf(run.status)} title="Ended">
          {excerpt(run.reason, 600)}
        </Callout>
      )}
      {run.answer && (
        <details className="callout good">
          <summary className="clip">
            <strong>Answer</strong> {excerpt(run.answer, 300)}
          </summary>
          <LongText text={run.answer} />
        </details>
      )}
    </>
  );
}
