/** What scans have found, kept in the index: for the next scan, and as tables that a user can query. */
import { existsSync } from "node:fs";
import { totalOf } from "../../analysis/cost/profile.ts";
import { type Database, fromCached, type Index, toCached } from "../../trace/database.ts";
import type { Examined } from "./examine.ts";

const TABLES = {
  scanned_files: `(path TEXT PRIMARY KEY, stamp TEXT, skipped TEXT, value TEXT NOT NULL, checksum TEXT NOT NULL)`,
  scanned_runs: `(
    path TEXT NOT NULL, run INTEGER NOT NULL, format TEXT, status TEXT, task TEXT, model TEXT, timestamp TEXT,
    turns INTEGER, tokens INTEGER, dollars REAL, PRIMARY KEY (path, run)
  )`,
  findings: `(
    path TEXT NOT NULL, run INTEGER NOT NULL, number INTEGER NOT NULL, kind TEXT, severity TEXT, signature TEXT,
    problem TEXT, first_turn INTEGER, last_turn INTEGER, summary TEXT, tokens_wasted INTEGER, dollars REAL,
    PRIMARY KEY (path, run, number)
  )`,
};

/** `stamp` is all that the result depends on. Without one, the result is never taken for current. */
export type Keepable = { path: string; stamp?: string; examined: Examined };

function withTables<T>(index: Index, work: (db: Database) => T): T {
  return index.use((db) => {
    for (const [name, columns] of Object.entries(TABLES)) db.sql(`CREATE TABLE IF NOT EXISTS ${name} ${columns}`).run();
    return work(db);
  });
}

function forget(db: Database, path: string): void {
  for (const name of Object.keys(TABLES)) db.sql(`DELETE FROM ${name} WHERE path = ?`).run(path);
}

/** The results that are still current, by path. Files that no longer exist are forgotten on the way. */
export function recall(index: Index, stamps: Map<string, string | undefined>): Map<string, Examined> {
  return withTables(index, (db) => {
    const paths = db.sql<{ path: string }>("SELECT path FROM scanned_files").all();
    const gone = paths.filter(({ path }) => !stamps.has(path) && !existsSync(path));
    if (gone.length > 0) db.transaction(() => gone.map(({ path }) => forget(db, path)));
    const select = db.sql<{ value: string; checksum: string }>(
      "SELECT value, checksum FROM scanned_files WHERE path = ? AND stamp = ?",
    );
    const current = new Map<string, Examined>();
    for (const [path, stamp] of stamps) {
      const row = select.get(path, stamp);
      if (row) current.set(path, fromCached(row.value, row.checksum));
    }
    return current;
  });
}

export function keep(index: Index, files: Keepable[]): void {
  withTables(index, (db) => db.transaction(() => files.map((file) => insert(db, file))));
}

function insert(db: Database, { path, stamp, examined }: Keepable): void {
  const row = (table: keyof typeof TABLES, ...values: unknown[]) =>
    db.sql(`INSERT INTO ${table} VALUES (?${", ?".repeat(values.length)})`).run(path, ...values);
  forget(db, path);
  row("scanned_files", stamp, examined.reason, ...toCached(examined));
  examined.runs.forEach(({ format, status, task, model, timestamp, turns, tokens, dollars, findings }, at) => {
    row("scanned_runs", at + 1, format, status, task, model, timestamp, turns, totalOf(tokens), dollars);
    findings.forEach(
      ({ kind, severity, signature, group, firstTurn, lastTurn, summary, tokensWasted, cost }, number) => {
        const place = [at + 1, number + 1];
        row("findings", ...place, kind, severity, signature, group, firstTurn, lastTurn, summary, tokensWasted, cost);
      },
    );
  });
}
