/** A run's report: analysed once, then served from the index in parts, so that no view waits for the whole. */
import { dirname } from "node:path";
import { createAnalyser } from "../analysis/analyser.ts";
import type { Finding, IdenticalGroup, Report, TurnMark, TurnRow } from "../analysis/report.ts";
import { readBlob } from "../trace/blobs.ts";
import type { Database } from "../trace/database.ts";
import type { TraceFile, TraceState } from "../trace/indexer.ts";
import { readLines, type TraceLine, withFile } from "../trace/reader.ts";
import { BUILD } from "./build.ts";
import type { RunMap } from "./run.ts";

type Parts = { findings: Finding[]; identical: IdenticalGroup[]; map: RunMap } & Record<`rows ${number}`, TurnRow[]>;

export type Diagnosis = {
  /** Offers a line that is being read anyway. */
  see(line: TraceLine): void;
  part<Name extends keyof Parts>(db: Database, state: TraceState, name: Name): Parts[Name];
};

const ROWS_PER_PART = 500;
const MAP_SLICES = 400;
const LEAST_ALARMING_FIRST: TurnMark[] = ["none", "changed", "unchanged", "error", "identical", "refused", "blind"];

export function partOfRow(turn: number): `rows ${number}` {
  return `rows ${Math.floor(turn / ROWS_PER_PART)}`;
}

/** What a cached part must have been computed from. */
export function stampOf({ bytes, modified }: TraceState): string {
  return `${BUILD} ${bytes} ${modified}`;
}

export function createDiagnosis({ key, path }: TraceFile): Diagnosis {
  const analyser = createAnalyser((name) => readBlob(dirname(path), name));
  const seen = { bytes: 0, turn: 0 };
  let known = { stamp: "", parts: new Map<string, unknown>() };

  function see({ event, offset, length }: TraceLine): void {
    if (offset !== seen.bytes) return;
    seen.bytes += length;
    if (!event || (event.type === "turn" && event.turn <= seen.turn)) return;
    if (event.type === "turn") seen.turn = event.turn;
    analyser.add(event);
  }

  function analyse(db: Database, state: TraceState): void {
    withFile(path, (fd) => {
      for (const line of readLines(fd, seen.bytes, state.bytes)) see(line);
    });
    const report = analyser.report();
    // A replay sends the same input again on purpose.
    const isReplay = state.header?.source === "replay";
    const parts = Object.entries(splitReport(isReplay ? { ...report, findings: [] } : report));
    known.parts = new Map(parts);
    db.transaction(() => {
      db.sql("DELETE FROM cache WHERE run = ?").run(key);
      const insert = db.sql("INSERT INTO cache VALUES (?, ?, ?, ?)");
      for (const [name, value] of parts) insert.run(key, name, known.stamp, JSON.stringify(value));
    });
  }

  function load(db: Database, name: string): boolean {
    const row = db
      .sql<{ value: string }>("SELECT value FROM cache WHERE run = ? AND name = ? AND stamp = ?")
      .get(key, name, known.stamp);
    if (row) known.parts.set(name, JSON.parse(row.value));
    return row !== undefined;
  }

  return {
    see,
    part<Name extends keyof Parts>(db: Database, state: TraceState, name: Name) {
      const stamp = stampOf(state);
      if (known.stamp !== stamp) known = { stamp, parts: new Map() };
      if (!known.parts.has(name) && !load(db, name)) analyse(db, state);
      // Only a stretch of rows whose every line is damaged is missing even now.
      if (!known.parts.has(name)) known.parts.set(name, []);
      return known.parts.get(name) as Parts[Name];
    },
  };
}

function splitReport({ findings, identical, timeline }: Report): Parts {
  const parts: Parts = { findings, identical, map: mapOf(timeline) };
  for (const row of timeline) {
    const name = partOfRow(row.turn);
    parts[name] ??= [];
    parts[name].push(row);
  }
  return parts;
}

function mapOf(timeline: TurnRow[]): RunMap {
  const size = Math.ceil(timeline.length / MAP_SLICES);
  const map: RunMap = [];
  timeline.forEach(({ turn, mark, contextTokens }, at) => {
    const slice = map[Math.floor(at / size)];
    if (!slice) {
      map.push({ firstTurn: turn, lastTurn: turn, mark, contextTokens });
      return;
    }
    slice.lastTurn = turn;
    slice.contextTokens = Math.max(slice.contextTokens, contextTokens);
    if (LEAST_ALARMING_FIRST.indexOf(mark) > LEAST_ALARMING_FIRST.indexOf(slice.mark)) slice.mark = mark;
  });
  return map;
}
