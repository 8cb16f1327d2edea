/** The first page: start a task, or pick a run. */

import { type ReactNode, useState } from "react";
import { oneOfEachKind } from "../../../analysis/report.ts";
import { age, excerpt } from "../../../trace/text.ts";
import type { ListedRun, Task } from "../../protocol.ts";
import { factsOf } from "../../wording.ts";
import { Badge, Callout, Facts, Failure, KindBadge, Logo, useTitle } from "../common.tsx";
import { fetchListing } from "../data/api.ts";
import { useLoaded } from "../data/use-loaded.ts";
import { hrefOf } from "../route.ts";
import { TaskForm } from "./task-form.tsx";

export function HomePage({ task }: { task?: Task }): ReactNode {
  const { value: listing, error } = useLoaded(fetchListing);
  const isBusy = task !== undefined && task.phase !== "ended";
  useTitle(undefined);
  return (
    <>
      <header className="top">
        <Logo />
      </header>
      <main className="home">
        <Failure error={error} />
        {isBusy && (
          <Callout tone="info" title={task.run ? "A task is running." : "Starting the browser…"}>
            {task.run && <a href={hrefOf({ run: task.run })}>Watch it</a>}
          </Callout>
        )}
        {listing?.models && <TaskForm models={listing.models} isBusy={isBusy} />}
        {listing && <RunList runs={listing.runs} />}
      </main>
    </>
  );
}

function RunList({ runs }: { runs: ListedRun[] }): ReactNode {
  const [filter, setFilter] = useState("");
  const shown = runs.filter(({ id, task, model, status, findings }) =>
    [id, task, model, status, ...findings.map(({ kind }) => kind)]
      .join(" ")
      .toLowerCase()
      .includes(filter.toLowerCase()),
  );
  return (
    <section aria-label="Runs">
      <div className="heading">
        <h2>Runs</h2>
        <input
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
        <span className="clip">{excerpt(run.task ?? run.id, 200)}</span>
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
