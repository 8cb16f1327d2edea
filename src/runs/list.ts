/** The runs in a trace folder. One query serves all that have not changed since they were last looked at. */

import { existsSync } from "node:fs";
import type { Finding } from "../analysis/report.ts";
import { fromCached, type Index } from "../trace/database.ts";
import { messageOf } from "../trace/errors.ts";
import { forgetRun, isFresh, type TraceState } from "../trace/indexer.ts";
import { stampOf } from "./diagnosis.ts";
import { type StoredTrace, storedTraces } from "./folder.ts";
import { openTrace } from "./open-trace.ts";
import type { RunSummary } from "./run.ts";
import { summarise } from "./run.ts";

type Row = Record<"run" | "state" | "stateSum" | "stamp" | "findings" | "findingsSum", string>;

type Known = { state: TraceState; findings: Finding[] };

/** A run that cannot be opened is reported and left out, so that it does not hide the others. */
export function listRuns(index: Index, onWarning?: (text: string) => void): RunSummary[] {
  const traces = storedTraces(index.dir);
  if (traces.length === 0) return [];
  const analysed = analysedRuns(index, traces);
  return traces.flatMap(({ id, path, stats }) => {
    const known = analysed.get(id);
    if (known && isFresh(known.state, stats)) return [summarise(id, path, known.state, known.findings)];
    try {
      return [openTrace(index, { id, path, trace: path }).summary()];
    } catch (error) {
      if (existsSync(path)) onWarning?.(`Left out ${id}: ${messageOf(error)}`);
      return [];
    }
  });
}

/** Also drops the rows of runs whose folders are gone. */
function analysedRuns(index: Index, traces: StoredTrace[]): Map<string, Known> {
  const ids = new Set(traces.map(({ id }) => id));
  return index.use((db) => {
    const rows = db.sql<Row>(
      `SELECT runs.run, state, runs.checksum AS stateSum, stamp, value AS findings, cache.checksum AS findingsSum
       FROM runs LEFT JOIN cache ON cache.run = runs.run AND name = 'findings'`,
    );
    const analysed = new Map<string, Known>();
    for (const { run, stamp, ...row } of rows.all()) {
      if (!ids.has(run) && !/[/\\]/.test(run)) forgetRun(db, run);
      if (!ids.has(run)) continue;
      const state = fromCached<TraceState>(row.state, row.stateSum);
      if (stamp === stampOf(state)) analysed.set(run, { state, findings: fromCached(row.findings, row.findingsSum) });
    }
    return analysed;
  });
}
