/** Appends a run's events to its JSONL file, and keeps the index in step. */
import { randomBytes } from "node:crypto";
import { closeSync, fdatasyncSync, fstatSync, ftruncateSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { writeBlob } from "./blobs.ts";
import { openIndex } from "./database.ts";
import type { Draft, RunDraft } from "./draft.ts";
import { createEncoder } from "./encode.ts";
import { codeOf, messageOf, UserError } from "./errors.ts";
import { FORMAT_VERSION, TRACE_FILE, type TraceEvent } from "./events.ts";
import { catchUp, traceFile } from "./indexer.ts";
import { createRedactor, keysIn, type Redactor } from "./redact.ts";

export type RunWriter = {
  readonly id: string;
  /** The JSONL file. */
  readonly path: string;
  /** Gives back the event as stored. Unless in `bulk`, it is on disk by then. Throws a `UserError` if it cannot be. */
  append<D extends Draft>(draft: D): Extract<TraceEvent, { type: D["type"] }>;
  /** Removes this value too from all that is written from now on. */
  addSecret(secret: string): void;
  close(): void;
};

export type WriterOptions = {
  /** The trace folder. */
  dir: string;
  /** Values to remove, besides well-known kinds of key and the keys in the environment. */
  secrets?: string[];
  /** For imports, which can be done again: write in large blocks, and leave indexing to the first reader. */
  bulk?: boolean;
};

const BULK_CHARS = 1 << 20;

/** Starts a run whose id is made from `name`. */
export function createRun(name: string, header: RunDraft, options: WriterOptions): RunWriter {
  const slug = slugOf(createRedactor([...keysIn(process.env), ...(options.secrets ?? [])]).text(name));
  const folder = orExplain(options.dir, () => makeRunFolder(resolve(options.dir), slug));
  const pid = options.bulk ? undefined : process.pid;
  const first: TraceEvent = { type: "run", version: FORMAT_VERSION, id: basename(folder), ...header, pid };
  return openWriter(folder, options, first);
}

/** Goes on with a run that was interrupted. */
export function reopenRun(id: string, options: WriterOptions): RunWriter {
  return openWriter(resolve(options.dir, id), options);
}

function openWriter(
  folder: string,
  { dir, secrets = [], bulk = false }: WriterOptions,
  header?: TraceEvent,
): RunWriter {
  const file = traceFile(resolve(dir), join(folder, TRACE_FILE));
  const index = openIndex(resolve(dir));
  const fd = orExplain(dir, () => openSync(file.path, "a", 0o600));
  const before = header ? undefined : index.use((db) => catchUp(db, file));
  // Whatever follows the last whole line was never acknowledged.
  if (before && before.bytes < before.size) ftruncateSync(fd, before.bytes);

  const known = new Set([...keysIn(process.env), ...secrets]);
  let redactor = createRedactor(known);
  const redact: Redactor = { text: (text) => redactor.text(text), value: (value) => redactor.value(value) };
  const encode = createEncoder({
    redact,
    storeBlob: (content, extension) => writeBlob(folder, content, extension),
    standalone: header?.type === "run" && header.source === "agent",
    written: before ?? { turns: 0, messages: 0 },
  });

  let pending = "";
  let isOpen = true;

  /** After a failure the lines stay pending, since later ones may point at them, and the file keeps only whole lines. */
  function flush(): void {
    const { size } = fstatSync(fd);
    try {
      writeFileSync(fd, pending);
    } catch (error) {
      ftruncateSync(fd, size);
      throw error;
    }
    pending = "";
    if (bulk) return;
    fdatasyncSync(fd);
    index.use((db) => catchUp(db, file));
  }

  function write(event: TraceEvent): TraceEvent {
    pending += `${JSON.stringify(event)}\n`;
    if (!bulk || pending.length >= BULK_CHARS) flush();
    return event;
  }

  if (header) orExplain(dir, () => write(redact.value(header)));
  return {
    id: basename(folder),
    path: file.path,
    append: <D extends Draft>(draft: D) => {
      if (!isOpen) throw new Error(`The run ${basename(folder)} is closed.`);
      return orExplain(dir, () => write(encode(draft))) as Extract<TraceEvent, { type: D["type"] }>;
    },
    addSecret(secret) {
      if (!known.has(secret)) redactor = createRedactor(known.add(secret));
    },
    close() {
      if (!isOpen) return;
      isOpen = false;
      try {
        if (bulk) orExplain(dir, flush);
      } finally {
        closeSync(fd);
        index.close();
      }
    },
  };
}

function slugOf(name: string): string {
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["run"];
  return [...words.slice(0, 3).join("-")].slice(0, 24).join("").replace(/-$/, "");
}

function makeRunFolder(dir: string, slug: string): string {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  for (;;) {
    const folder = join(dir, `${slug}-${randomBytes(2).toString("hex")}`);
    if (mkdirSync(folder, { recursive: true, mode: 0o700 }) !== undefined) return folder;
  }
}

function orExplain<T>(dir: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    const code = codeOf(error);
    if (code === undefined) throw error;
    if (["ENOSPC", "EDQUOT", "EFBIG"].includes(code)) {
      throw new UserError(
        `Cannot write the trace: the disk that holds ${dir} is full (${code}).`,
        "The turns so far are safe. Free some space, or set TURNSCOPE_DIR to a folder on another disk.",
      );
    }
    throw new UserError(
      `Cannot write the trace in ${dir}: ${messageOf(error)}.`,
      "Set TURNSCOPE_DIR to a folder that you can write to.",
    );
  }
}

/** The trace folder: `TURNSCOPE_DIR`, or `./traces`. */
export function traceDir(): string {
  return resolve(process.env.TURNSCOPE_DIR || "traces");
}
