/** What opencode keeps on the disk, a session a record: `opencode.db`, or the `storage` folder before it. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type Sqlite from "better-sqlite3";
import { messageOf } from "../../../trace/errors.ts";
import { asObject, type JsonObject, parseJson } from "../../../wire/json.ts";
import { type Container, type Emit, type Folder, NotALog, pathOrBytes, recordAt } from "../../file/container.ts";
import { fromGoRows } from "./versions.ts";

/** A message or a part: its JSON, and the fields that are kept apart from that. */
type Row = { id: string; type?: string; data: string };

const fieldsOf = ({ data, ...own }: Row): JsonObject => ({ ...own, ...asObject(parseJson(data)) });

// A session counts as a large record, so that few are held while the format is told.
const SESSION_BYTES = 1 << 20;

function emitSession(emit: Emit, id: unknown, messages: unknown[]): void {
  emit(recordAt(`session ${id}`, { opencode: messages }, SESSION_BYTES));
}

export const opencodeDatabase: Container = {
  holds: (head) => head.startsWith("SQLite format 3\0"),
  async unpack(file, emit) {
    const { default: Database } = await import("better-sqlite3");
    const source = await pathOrBytes(file);
    // In memory there is no write-ahead log, and these two bytes must say so.
    if (typeof source !== "string" && source.length >= 20) source.fill(1, 18, 20);
    let db: Sqlite.Database | undefined;
    try {
      db = new Database(source, { readonly: true });
      readDatabase(db, emit);
    } catch (error) {
      if (!(error instanceof Database.SqliteError)) throw error;
      throw new NotALog(`it is an SQLite database that cannot be read (${messageOf(error)})`);
    } finally {
      db?.close();
    }
  },
};

const hasColumn = (db: Sqlite.Database, table: string, column: string) =>
  db.prepare("SELECT 1 FROM pragma_table_info(?) WHERE name = ?").get(table, column) !== undefined;

function readDatabase(db: Sqlite.Database, emit: Emit): void {
  if (hasColumn(db, "part", "message_id") || hasColumn(db, "session_message", "data")) readSessions(db, emit);
  else if (hasColumn(db, "messages", "parts") && hasColumn(db, "sessions", "message_count")) readGoSessions(db, emit);
  else if (hasColumn(db, "chat_completions", "invocation_id"))
    throw new NotALog("it is AutoGen's runtime log, which is not read; save the chat's `chat_history` as JSON");
  else throw new NotALog("it is an SQLite database, but not opencode's");
}

function readSessions(db: Sqlite.Database, emit: Emit): void {
  function query(table: string, sql: string): (id: string) => JsonObject[] {
    const statement = hasColumn(db, table, "data") ? db.prepare<[string], Row>(sql) : undefined;
    return (id) => statement?.all(id).map(fieldsOf) ?? [];
  }
  const messagesOf = query("message", "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id");
  const partsOf = query("part", "SELECT id, data FROM part WHERE message_id = ? ORDER BY id");
  const typedOf = query(
    "session_message",
    "SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY rowid",
  );
  for (const id of db.prepare<[], string>("SELECT id FROM session ORDER BY time_created, id").pluck().all()) {
    const messages = messagesOf(id).map((info) => ({ info, parts: partsOf(`${info.id}`) }));
    emitSession(emit, id, messages.length > 0 ? messages : typedOf(id));
  }
}

function readGoSessions(db: Sqlite.Database, emit: Emit): void {
  const messages = db.prepare("SELECT * FROM messages WHERE session_id = ? ORDER BY created_at, rowid");
  for (const session of db.prepare<[], JsonObject>("SELECT * FROM sessions ORDER BY created_at, rowid").all())
    emitSession(emit, session.id, fromGoRows(messages.all(session.id), session.summary_message_id));
}

const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder).sort() : []);

/** Ids sort by time, and each file is named by its id. */
function filesIn(folder: string): { name: string; fields: JsonObject }[] {
  return namesIn(folder).flatMap((file) => {
    const [, name] = /^([^.].*)\.json$/.exec(file) ?? [];
    return name ? [{ name, fields: fieldsOf({ id: name, data: readFileSync(join(folder, file), "utf8") }) }] : [];
  });
}

/** Before version 0.6, each project had a `storage` folder of its own, with everything under `session`. */
function rootOf(folder: string): string | undefined {
  return [folder, join(folder, "session")].find(
    (root) => ["session", "info"].some((name) => existsSync(join(root, name))) && existsSync(join(root, "message")),
  );
}

export const opencodeFolder: Folder = {
  holds: (folder) => rootOf(folder) !== undefined,
  unpack(folder, emit) {
    const root = rootOf(folder) ?? folder;
    const sessions = namesIn(join(root, "message")).filter((name) => name.startsWith("ses"));
    // Sessions' ids run backwards.
    for (const id of sessions.reverse()) {
      const parts = [join(root, "part", id), join(root, "part")].find(existsSync) ?? root;
      const messages = filesIn(join(root, "message", id)).map(({ name, fields: info }) =>
        info.parts ? info : { info, parts: filesIn(join(parts, name)).map(({ fields }) => fields) },
      );
      emitSession(emit, id, messages);
    }
  },
};
