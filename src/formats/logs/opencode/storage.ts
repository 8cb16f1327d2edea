/** What opencode keeps in the user's home, unpacked as its exports: `opencode.db`, or the `storage` folder before it. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type Sqlite from "better-sqlite3";
import { messageOf } from "../../../trace/errors.ts";
import { asObject, parseJson } from "../../../wire/json.ts";
import { type Container, type Emit, NotALog, pathOrBytes, recordAt } from "../../file/container.ts";

/** A message or a part: its id, and its JSON. */
type Row = { id: string; data: string };

function emitSession(emit: Emit, id: string, messages: Row[], partsOf: (message: string) => Row[]): void {
  let size = 0;
  function read({ id, data }: Row) {
    size += data.length;
    return { id, ...asObject(parseJson(data)) };
  }
  const entries = messages.map((message) => ({ info: read(message), parts: partsOf(message.id).map(read) }));
  emit(recordAt(`session ${id}`, { info: { id }, messages: entries }, size));
}

export const opencodeDatabase: Container = {
  holds: (head) => head.startsWith("SQLite format 3\0"),
  async unpack(file, emit) {
    const { default: Database } = await import("better-sqlite3");
    const source = await pathOrBytes(file);
    let db: Sqlite.Database | undefined;
    try {
      db = new Database(source, { readonly: true });
      readDatabase(db, emit);
    } catch (error) {
      if (!(error instanceof Database.SqliteError)) throw error;
      throw new NotALog(`it is an SQLite database that does not open (${messageOf(error)})`);
    } finally {
      db?.close();
    }
  },
};

function readDatabase(db: Sqlite.Database, emit: Emit): void {
  const tables = db.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").pluck().all();
  if (!["session", "message", "part"].every((name) => tables.includes(name)))
    throw new NotALog("it is an SQLite database, but not opencode's");
  const sessions = db.prepare<[], string>("SELECT id FROM session ORDER BY time_created, id").pluck().all();
  const messages = db.prepare<[string], Row>(
    "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id",
  );
  const parts = db.prepare<[string], Row>("SELECT id, data FROM part WHERE message_id = ? ORDER BY id");
  // Its next storage is in the making. A session that is only there is handed on, to be reported as unread.
  const next = tables.includes("session_message")
    ? db.prepare<[string], Row>("SELECT id, data FROM session_message WHERE session_id = ? AND type = 'assistant'")
    : undefined;
  for (const id of sessions) {
    const rows = messages.all(id);
    emitSession(emit, id, rows.length > 0 ? rows : (next?.all(id) ?? []), (message) => parts.all(message));
  }
}

/** Ids sort by time, and each file is named by its id. */
function rowsIn(folder: string): Row[] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  return names.sort().map((name) => ({ id: name.slice(0, -5), data: readFileSync(join(folder, name), "utf8") }));
}

export const opencodeFolder = {
  holds: (folder: string): boolean => ["session", "message", "part"].every((name) => existsSync(join(folder, name))),
  unpack(folder: string, emit: Emit): void {
    const sessions = readdirSync(join(folder, "message")).filter((name) => name.startsWith("ses"));
    // Sessions' ids run backwards.
    for (const id of sessions.sort().reverse())
      emitSession(emit, id, rowsIn(join(folder, "message", id)), (message) => rowsIn(join(folder, "part", message)));
  },
};
