/** Opens `index.sqlite`. It only ever holds what the JSONL files can give again, so any fault is survivable. */
import { closeSync, mkdirSync, openSync, rmSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { codeOf, messageOf, UserError } from "./errors.ts";
import { hashOf } from "./hash.ts";

export type Database = {
  /** A prepared statement, kept for the next use. */
  sql<Row = unknown>(text: string): Sqlite.Statement<unknown[], Row>;
  transaction(work: () => void): void;
};

export type Index = {
  readonly dir: string;
  /** Runs `work`, and again on a fresh database if this one fails; so `work` must first index what it reads. */
  use<T>(work: (db: Database) => T): T;
  close(): void;
};

const INDEX_FILE = "index.sqlite";

const SCHEMA_VERSION = 2;
const SCHEMA = `
  CREATE TABLE runs (
    run TEXT PRIMARY KEY, source TEXT, task TEXT, model TEXT, status TEXT, timestamp TEXT,
    turns INTEGER, tool_calls INTEGER, tokens INTEGER, state TEXT NOT NULL, checksum TEXT NOT NULL
  );
  CREATE TABLE turns (
    run TEXT NOT NULL, turn INTEGER NOT NULL, previous INTEGER, timestamp TEXT, provider TEXT, model TEXT,
    input_hash TEXT, action_hash TEXT, tool_calls TEXT, input_tokens INTEGER, output_tokens INTEGER,
    latency_ms REAL, error TEXT, changed INTEGER, first_message INTEGER,
    offset INTEGER NOT NULL, length INTEGER NOT NULL, outcome_offset INTEGER, outcome_length INTEGER,
    PRIMARY KEY (run, turn)
  ) WITHOUT ROWID;
  CREATE INDEX turns_by_message ON turns (run, first_message) WHERE first_message IS NOT NULL;
  CREATE INDEX turns_by_previous ON turns (run, previous);
  CREATE TABLE cache (
    run TEXT NOT NULL, name TEXT NOT NULL, stamp TEXT NOT NULL, value TEXT NOT NULL, checksum TEXT NOT NULL,
    PRIMARY KEY (run, name)
  );
  PRAGMA user_version = ${SCHEMA_VERSION};`;

const LOCK_PATIENCE_MS = 1000;

type Connection = Database & { close(): void };

/** Tries the file, then the file made anew if it is damaged, then memory. */
export function openIndex(dir: string): Index {
  const path = join(dir, INDEX_FILE);
  let connection: Connection | undefined;
  let place: "file" | "new file" | "memory" = "file";

  function close(): void {
    connection?.close();
    connection = undefined;
  }

  function use<T>(work: (db: Database) => T): T {
    try {
      connection ??= connect(place === "memory" ? ":memory:" : prepareFile(dir, path, place === "new file"));
      return work(connection);
    } catch (error) {
      const code = codeOf(error) ?? "";
      const isIndexFault = code.startsWith("SQLITE_") || (connection === undefined && !(error instanceof UserError));
      if (!isIndexFault || place === "memory") throw error;
      close();
      place = place === "file" && /^SQLITE_(CORRUPT|NOTADB|ERROR)/.test(code) ? "new file" : "memory";
      return use(work);
    }
  }

  return { dir, use, close };
}

/** A value as the two columns that keep it: SQLite does not notice damage inside a text. */
export function toCached(value: unknown): [json: string, checksum: string] {
  const json = JSON.stringify(value);
  return [json, hashOf(json)];
}

/** Call it within `Index.use`, which answers the error by making the index anew. */
export function fromCached<T>(json: string, checksum: string): T {
  if (hashOf(String(json)) === checksum) return JSON.parse(json);
  throw new Sqlite.SqliteError("A cached value is damaged.", "SQLITE_CORRUPT");
}

function prepareFile(dir: string, path: string, discard: boolean): string {
  if (discard) for (const suffix of ["", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  // SQLite would create it readable by all. Only a new file is opened: closing an old one drops this process's locks.
  try {
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
  return path;
}

function connect(path: string): Connection {
  const db = load(path);
  try {
    db.pragma("journal_mode = WAL");
    db.pragma("synchronous = OFF");
    const isCurrent = () => db.pragma("user_version", { simple: true }) === SCHEMA_VERSION;
    const create = () =>
      db.exec(`DROP TABLE IF EXISTS runs; DROP TABLE IF EXISTS turns; DROP TABLE IF EXISTS cache; ${SCHEMA}`);
    // Asked again under the lock, as another process may have been first.
    if (!isCurrent()) db.transaction(() => isCurrent() || create()).immediate();
  } catch (error) {
    db.close();
    throw error;
  }
  const statements = new Map<string, Sqlite.Statement>();
  const transaction = db.transaction((work: () => void) => work());
  return {
    sql<Row>(text: string) {
      const statement = statements.get(text) ?? db.prepare(text);
      statements.set(text, statement);
      return statement as Sqlite.Statement<unknown[], Row>;
    },
    transaction: (work) => transaction.immediate(work),
    close: () => db.close(),
  };
}

function load(path: string): Sqlite.Database {
  try {
    return new Sqlite(path, { timeout: LOCK_PATIENCE_MS });
  } catch (error) {
    if (error instanceof Sqlite.SqliteError || error instanceof TypeError) throw error;
    throw new UserError(
      `SQLite's native module does not load: ${messageOf(error).split("\n", 1)[0]}`,
      "Run `npm rebuild better-sqlite3` where Turnscope is installed; it is needed after changing Node versions.",
    );
  }
}

/** Throws a `UserError` when the native module does not load. */
export function sqliteVersion(): string {
  const db = load(":memory:");
  const version = String(db.prepare("SELECT sqlite_version()").pluck().get());
  db.close();
  return version;
}
