/** One run: what went wrong and where, its timeline, and the chosen turn or the live view. */
import { type ReactNode, useCallback } from "react";
import { isFault } from "../../../analysis/report.ts";
import { excerpt } from "../../../trace/text.ts";
import type { Overview, Task } from "../../protocol.ts";
import { factsOf } from "../../wording.ts";
import { Badge, Callout, Facts, Failure, keyed, Logo, TaskProblem, useTitle } from "../common.tsx";
import { Unreachable } from "../data/api.ts";
import type { RunSource } from "../data/source.ts";
import type { Live } from "../data/use-live.ts";
import { useLoaded } from "../data/use-loaded.ts";
import { LongText, Sought } from "../long-text.tsx";
import { hrefOf, useRoute } from "../route.ts";
import { StopButton } from "../status.tsx";
import { TurnPane } from "../turn/turn-pane.tsx";
import { Findings } from "./findings.tsx";
import { KeyHelp, useTurnKeys } from "./keys.tsx";
import { LivePane } from "./live-pane.tsx";
import { Experiments, LatestExperiment } from "./replays.tsx";
import { Matches, useSearch } from "./search.tsx";
import { Timeline } from "./timeline.tsx";

/** A report has no `live`. */
type Props = { source: RunSource; live?: Live };

export function RunPage({ source, live }: Props): ReactNode {
  const loaded = useLoaded(useCallback(() => source.overview(), [source]));
  // What was loaded stays while the server is away, but not once the server has said that the run is gone.
  const run = !loaded.error || loaded.error instanceof Unreachable ? loaded.value : undefined;
  const route = useRoute();
  const task = taskOf(live, route.run, run);
  useTitle(run?.id);
  return (
    <div className="run">
      <header className="top">
        {live ? (
          <a href={hrefOf({})} title="All runs">
            <Logo />
          </a>
        ) : (
          <Logo />
        )}
        {run && <Title run={run} isCurrent={!live?.disconnection} />}
        {task && <StopButton task={task} />}
      </header>
      {run ? (
        <RunBody run={run} source={source} live={live} task={task} />
      ) : (
        <main className="alone">
          <TaskProblem task={task} />
          <Failure error={loaded.error} />
          {loaded.error !== undefined && <a href={hrefOf({})}>All runs</a>}
        </main>
      )}
    </div>
  );
}

/** The task of the serving process, if this is its run. One that has no run yet is listed as a run with no turns. */
function taskOf(live: Live | undefined, id: string | undefined, run: Overview | undefined): Task | undefined {
  const task = live?.disconnection ? undefined : live?.task;
  const isStarting = !run || (run.source === "agent" && run.status === "running" && run.turns === 0);
  return (task?.run ? task.run === id : isStarting) ? task : undefined;
}

function Title({ run, isCurrent }: { run: Overview; isCurrent: boolean }): ReactNode {
  const title = run.source === "replay" && run.origin ? `Experiment on ${run.origin.name}` : (run.task ?? run.id);
  return (
    <>
      <div className="what">
        <h1 className="clip" title={excerpt(title, 1000)}>
          {excerpt(title, 300)}
        </h1>
        <Facts of={[...factsOf(run), title !== run.id && run.id]} />
      </div>
      {run.passed !== undefined && (run.passed || run.status !== "failed") && (
        <span className={`badge ${run.passed ? "good" : "bad"}`}>outcome: {run.passed ? "passed" : "failed"}</span>
      )}
      <span role="status">
        {run.status === "running" && !isCurrent ? (
          <span className="badge plain">out of date</span>
        ) : (
          <Badge word={run.status} />
        )}
      </span>
    </>
  );
}

function RunBody({ run, source, live, task }: Props & { run: Overview; task?: Task }): ReactNode {
  const route = useRoute();
  const isExperiment = run.source === "replay";
  const canFollow = live !== undefined && run.status === "running" && !isExperiment;
  const isLive = canFollow && route.turn === undefined;
  const opening = canFollow ? run.turns : (run.findings.find(isFault)?.firstTurn ?? 1);
  const turn = Math.min(route.turn ?? opening, run.turns);
  const search = useSearch(source, route.find);
  useTurnKeys(run, source, opening, search.matches);

  return (
    <Sought value={route.find}>
      <Timeline run={run} source={source} turn={turn} matches={search.matches} canResume={canFollow && !isLive} />
      <main>
        <TaskProblem task={task} />
        <Notes run={run} />
        {isLive && <LivePane source={source} turn={turn} task={task} frame={task && live.frame} />}
        {isExperiment ? <Experiments run={run} source={source} /> : <Findings run={run} turn={turn} />}
        {!isExperiment && <LatestExperiment run={run} turn={turn} />}
        {!isLive && turn > 0 && (
          <TurnPane run={run} source={source} turn={turn}>
            {route.find && <Matches search={search} turn={turn} />}
          </TurnPane>
        )}
        {!isLive && turn === 0 && <p className="empty">This run has no turns.</p>}
      </main>
      <KeyHelp />
    </Sought>
  );
}

function Notes({ run }: { run: Overview }): ReactNode {
  const { warnings, origin, answer, source, status } = run;
  return (
    <>
      {keyed(warnings).map(([key, warning]) => (
        <Callout key={key} tone="warn" title="Warning">
          {warning}
        </Callout>
      ))}
      {origin && (
        <Callout
          tone="plain"
          title={source === "replay" ? "An experiment, not a run of an agent." : "Made from another run."}
        >
          {source === "replay" ? "It sends recorded inputs of " : "It follows "}
          {origin.id ? <a href={hrefOf({ run: origin.id, turn: origin.turn })}>{origin.name}</a> : origin.name}
          {source === "replay" ? " again. Each turn here is one sample, and no action was carried out." : "."}
        </Callout>
      )}
      {answer && (
        <details className={`callout ${status === "done" ? "good" : "plain"}`}>
          <summary className="clip">
            <strong>Answer</strong> {excerpt(answer, 300)}
          </summary>
          <LongText text={answer} />
        </details>
      )}
    </>
  );
}
