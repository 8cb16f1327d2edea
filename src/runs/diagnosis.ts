/** A run's report: analysed once, then served from the index in parts, so that no view waits for the whole. */
import { dirname } from "node:path";
import { createAnalyser } from "../analysis/analyser.ts";
import type { Report, TurnMark, TurnRow } from "../analysis/report.ts";
import type { Rule } from "../analysis/rule.ts";
import { readBlob } from "../trace/blobs.ts";
import { type Database, fromCached, toCached } from "../trace/database.ts";
import type { TraceFile, TraceState } from "../trace/indexer.ts";
import { createEventRestorer, readLines, type TraceLine, withFile } from "../trace/reader.ts";
import { BUILD } from "./build.ts";
import type { RunMap } from "./run.ts";

type Parts = Omit<Report, "timeline"> & { map: RunMap } & Record<`rows ${number}`, TurnRow[]>;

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

/** What a user's own `rules` find is never cached, since they can change. */
export function createDiagnosis({ key, path }: TraceFile, rules: Rule[] = []): Diagnosis {
  const analyser = createAnalyser((name) => readBlob(dirname(path), name), rules);
  const isCached = rules.length === 0;
  const restore = createEventRestorer();
  let seenBytes = 0;
  let known = { stamp: "", parts: new Map<string, unknown>() };

  function see({ event, offset, length }: TraceLine): void {
    if (offset !== seenBytes) return;
    seenBytes += length;
    const restored = restore(event);
    if (restored) analyser.add(restored);
  }

  function analyse(db: Database, state: TraceState): void {
    withFile(path, (fd) => {
      for (const line of readLines(fd, seenBytes, state.bytes)) see(line);
    });
    const parts = Object.entries(splitReport(analyser.report()));
    known.parts = new Map(parts);
    if (!isCached) return;
    db.transaction(() => {
      db.sql("DELETE FROM cache WHERE run = ?").run(key);
      const insert = db.sql("INSERT INTO cache VALUES (?, ?, ?, ?, ?)");
      for (const [name, value] of parts) insert.run(key, name, known.stamp, ...toCached(value));
    });
  }

  function load(db: Database, name: string): boolean {
    const row = db
      .sql<{ value: string; checksum: string }>(
        "SELECT value, checksum FROM cache WHERE run = ? AND name = ? AND stamp = ?",
      )
      .get(key, name, known.stamp);
    if (row) known.parts.set(name, fromCached(row.value, row.checksum));
    return row !== undefined;
  }

  return {
    see,
    part<Name extends keyof Parts>(db: Database, state: TraceState, name: Name) {
      const stamp = stampOf(state);
      if (known.stamp !== stamp) known = { stamp, parts: new Map() };
      if (!known.parts.has(name) && !(isCached && load(db, name))) analyse(db, state);
      // Only a stretch of rows whose every line is damaged is missing even now.
      if (!known.parts.has(name)) known.parts.set(name, []);
      return known.parts.get(name) as Parts[Name];
    },
  };
}

function splitReport({ timeline, ...whole }: Report): Parts {
  const parts: Parts = { ...whole, map: mapOf(timeline) };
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
