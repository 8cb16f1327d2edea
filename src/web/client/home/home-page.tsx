/** The first page: start a task, pick a run, or see what goes wrong across them all. */

import { type ReactNode, useEffect, useRef, useState } from "react";
import { oneOfEachKind } from "../../../analysis/report.ts";
import { age, excerpt } from "../../../trace/text.ts";
import type { ListedRun, Task } from "../../protocol.ts";
import { factsOf } from "../../wording.ts";
import { Badge, Callout, Facts, Failure, KindBadge, Logo, TaskProblem, useFirstFew, useTitle } from "../common.tsx";
import { fetchListing, fetchScan } from "../data/api.ts";
import type { Live } from "../data/use-live.ts";
import { Revision, useLoaded } from "../data/use-loaded.ts";
import { hrefOf, move, useRoute } from "../route.ts";
import { ScanView } from "../scan/scan-view.tsx";
import { StopButton } from "../status.tsx";
import { useKeys } from "../use-keys.ts";
import { TaskForm } from "./task-form.tsx";

export function HomePage({ live }: { live: Live }): ReactNode {
  const isScan = useRoute().tab === "problems";
  const { task } = live;
  const isBusy = task !== undefined && task.phase !== "ended" && !live.disconnection;
  useTitle(undefined);
  return (
    <>
      <header className="top">
        <Logo />
        <nav className="pages" aria-label="Pages">
          <a href={hrefOf({})} aria-current={!isScan}>
            Runs
          </a>
          <a href={hrefOf({ tab: "problems" })} aria-current={isScan}>
            Problems
          </a>
        </nav>
        {isBusy && <StopButton task={task} />}
      </header>
      <main className="home">
        {isBusy && (
          <Callout tone="info" title={task.run ? "A task is running." : "Starting the browser…"}>
            {task.run && <a href={hrefOf({ run: task.run })}>Watch it</a>}
          </Callout>
        )}
        {isScan ? (
          // A scan is too much work to do again whenever a run grows.
          <Revision value={0}>
            <Problems />
          </Revision>
        ) : (
          <Runs task={task} isBusy={isBusy} />
        )}
      </main>
    </>
  );
}

function Problems(): ReactNode {
  const { value: scan, error } = useLoaded(fetchScan);
  if (error) return <Failure error={error} />;
  return scan ? <ScanView scan={scan} isServed /> : <p className="empty">Checking every run…</p>;
}

function Runs({ task, isBusy }: { task?: Task; isBusy: boolean }): ReactNode {
  const { value: listing, error } = useLoaded(fetchListing);
  const onlyWatches = listing !== undefined && !listing.models;
  // The address of `run --watch` names no place, so it opens on the run. The link to this page ends in "#".
  useEffect(() => {
    if (onlyWatches && task?.run && !location.href.includes("#")) move({ run: task.run });
  }, [onlyWatches, task?.run]);
  const failedStart = task?.run ? undefined : task;
  return (
    <>
      <Failure error={error} />
      {listing?.models ? (
        <TaskForm models={listing.models} isBusy={isBusy} failedStart={failedStart} />
      ) : (
        <TaskProblem task={failedStart} />
      )}
      {listing && <RunList runs={listing.runs} />}
    </>
  );
}

function RunList({ runs }: { runs: ListedRun[] }): ReactNode {
  const [filter, setFilter] = useState("");
  const field = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => field.current?.select() });
  const matching = runs.filter(({ id, task, model, status, findings }) =>
    [id, task, model, status, ...findings.map(({ kind }) => kind)]
      .join(" ")
      .toLowerCase()
      .includes(filter.toLowerCase()),
  );
  const [shown, more] = useFirstFew(matching, 200, "run");
  return (
    <section aria-label="Runs">
      <div className="heading">
        <h2>Runs</h2>
        <input
          ref={field}
          type="search"
          aria-label="Filter runs"
          placeholder="Filter"
          onChange={(e) => setFilter(e.target.value)}
        />
      </div>
      <ul className="card runs">
        {shown.map((run) => (
          <li key={run.id}>
            <RunLink run={run} />
          </li>
        ))}
        {more && <li>{more}</li>}
        {shown.length === 0 && (
          <li className="empty">
            {filter ? "No run matches." : "No runs yet. Start a task, or bring a log with turnscope import FILE."}
          </li>
        )}
      </ul>
    </section>
  );
}

function RunLink({ run }: { run: ListedRun }): ReactNode {
  return (
    <a href={hrefOf({ run: run.id })}>
      <span className="what">
        <span className="clip">
          {run.source === "replay" && "Experiment: "}
          {excerpt(run.task ?? run.id, 200)}
        </span>
        <Facts of={[run.task && run.id, ...factsOf(run)]} />
      </span>
      {oneOfEachKind(run.findings).map((finding) => (
        <KindBadge key={finding.kind} finding={finding} />
      ))}
      <Badge word={run.status} />
      <time dateTime={run.timestamp}>{age(run.timestamp)}</time>
    </a>
  );
}
