/** The runs in a trace folder. One query serves all that have not changed since they were last looked at. */
import type { Index } from "../trace/database.ts";
import { messageOf } from "../trace/errors.ts";
import { forgetRun, isFresh, type TraceState } from "../trace/indexer.ts";
import { stampOf } from "./diagnosis.ts";
import { type StoredTrace, storedTraces } from "./folder.ts";
import { openTrace } from "./open-trace.ts";
import type { RunSummary } from "./run.ts";
import { summarise } from "./summary.ts";

type Row = { run: string; state: string; stamp: string | null; findings: string | null };

/** A run that cannot be opened is reported and left out, so that it does not hide the others. */
export function listRuns(index: Index, onWarning?: (text: string) => void): RunSummary[] {
  const traces = storedTraces(index.dir);
  if (traces.length === 0) return [];
  const rows = currentRows(index, traces);
  return traces.flatMap(({ id, path, stats }) => {
    const row = rows.get(id);
    const state = row && (JSON.parse(row.state) as TraceState);
    if (state && row.findings && isFresh(state, stats) && row.stamp === stampOf(state)) {
      return [summarise(id, path, state, JSON.parse(row.findings))];
    }
    try {
      return [openTrace(index, { id, path, trace: path }).summary()];
    } catch (error) {
      onWarning?.(`Left out ${id}: ${messageOf(error)}`);
      return [];
    }
  });
}

/** Also drops the rows of runs whose folders are gone. */
function currentRows(index: Index, traces: StoredTrace[]): Map<string, Row> {
  const ids = new Set(traces.map(({ id }) => id));
  return index.use((db) => {
    const rows = db
      .sql<Row>(
        `SELECT runs.run, state, stamp, value AS findings
         FROM runs LEFT JOIN cache ON cache.run = runs.run AND name = 'findings'`,
      )
      .all();
    for (const { run } of rows) if (!ids.has(run) && !/[/\\]/.test(run)) forgetRun(db, run);
    return new Map(rows.map((row) => [row.run, row]));
  });
}
