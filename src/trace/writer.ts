/** Appends a run's events to its JSONL file, and keeps the index in step. */
import { randomBytes } from "node:crypto";
import {
  closeSync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, join, resolve } from "node:path";
import { writeBlob } from "./blobs.ts";
import { abridge } from "./copies.ts";
import { openIndex } from "./database.ts";
import type { Draft, RunDraft } from "./draft.ts";
import { createEncoder, redactEvent } from "./encode.ts";
import { codeOf, messageOf, UserError } from "./errors.ts";
import { FORMAT_VERSION, type RunEvent, TRACE_FILE, type TraceEvent } from "./events.ts";
import { unfinishedPath } from "./files.ts";
import { createPacker } from "./history.ts";
import { catchUp, traceFile } from "./indexer.ts";
import type { Input } from "./message.ts";
import { createRedactor, keysIn, type Redactor } from "./redact.ts";

export type RunWriter = {
  readonly id: string;
  /** The JSONL file. */
  readonly path: string;
  /** Gives back the event as stored. Unless in `bulk`, it is on disk by then. Throws a `UserError` if it cannot be. */
  append<D extends Draft>(draft: D): Extract<TraceEvent, { type: D["type"] }>;
  /** The turn that a turn with this input would be found to continue. */
  predecessorOf(input: Input): number | null;
  /** Removes this value too from all that is written from now on. */
  addSecret(secret: string): void;
  close(): void;
  /** Closes the run and deletes it. */
  discard(): void;
};

export type WriterOptions = {
  /** The trace folder. */
  dir: string;
  /** Values to remove, besides well-known kinds of key and the keys in the environment. */
  secrets?: string[];
  /**
   * For imports, which can be done again: write in large blocks, and leave indexing to the first reader. The run is
   * absent until it is closed, so that a part of it is never taken for the whole.
   */
  bulk?: boolean;
};

// A turn of our own agent stands alone on its line, where `grep` and `jq` can see all of it, and any release can read it.
const WHOLE_TURNS_VERSION = 1;
const BULK_CHARS = 1 << 20;

/** Starts a run whose id is made from `name`. */
export function createRun(name: string, header: RunDraft, options: WriterOptions): RunWriter {
  const slug = slugOf(createRedactor([...keysIn(process.env), ...(options.secrets ?? [])]).text(name));
  const folder = orExplain(options.dir, () => makeRunFolder(resolve(options.dir), slug));
  const pid = options.bulk ? undefined : process.pid;
  const { source, ...rest } = header;
  const version = source === "agent" ? WHOLE_TURNS_VERSION : FORMAT_VERSION;
  const first: RunEvent = { type: "run", version, id: basename(folder), source, ...rest, pid };
  return openWriter(folder, options, first);
}

/** Goes on with a run that was interrupted. */
export function reopenRun(id: string, options: WriterOptions): RunWriter {
  return openWriter(resolve(options.dir, id), options);
}

function openWriter(folder: string, { dir, secrets = [], bulk = false }: WriterOptions, header?: RunEvent): RunWriter {
  const file = traceFile(resolve(dir), join(folder, TRACE_FILE));
  const index = openIndex(resolve(dir));
  const written = bulk && header ? unfinishedPath(file.path) : file.path;
  const fd = orExplain(dir, () => openSync(written, "a", 0o600));
  const before = header ? undefined : index.use((db) => catchUp(db, file));
  // Whatever follows the last whole line was never acknowledged.
  if (before && before.bytes < before.size) ftruncateSync(fd, before.bytes);

  const known = new Set([...keysIn(process.env), ...secrets]);
  let redactor = createRedactor(known);
  const redact: Redactor = { text: (text) => redactor.text(text), value: (...args) => redactor.value(...args) };
  const isPacked = (header ?? before?.header)?.version !== WHOLE_TURNS_VERSION;
  const packer = isPacked ? createPacker((before?.messages ?? 0) + 1) : undefined;
  const encode = createEncoder({
    redact,
    storeBlob: (content, extension) => writeBlob(folder, content, extension),
    packer,
    turns: before?.turns ?? 0,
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
    pending += `${JSON.stringify(event.type === "turn" ? { ...event, input: abridge(event.input) } : event)}\n`;
    if (!bulk || pending.length >= BULK_CHARS) flush();
    return event;
  }

  function release(): void {
    if (isOpen) closeSync(fd);
    isOpen = false;
    index.close();
  }

  if (header) orExplain(dir, () => write({ ...redactEvent(redact, header), id: header.id }));
  return {
    id: basename(folder),
    path: file.path,
    append: <D extends Draft>(draft: D) => {
      if (!isOpen) throw new Error(`The run ${basename(folder)} is closed.`);
      return orExplain(dir, () => write(encode(draft))) as Extract<TraceEvent, { type: D["type"] }>;
    },
    predecessorOf: (input) => packer?.predecessorOf(input) ?? null,
    addSecret(secret) {
      if (!known.has(secret)) redactor = createRedactor(known.add(secret));
    },
    close() {
      if (!isOpen) return;
      try {
        if (pending) orExplain(dir, flush);
      } finally {
        release();
      }
      if (written !== file.path) orExplain(dir, () => renameSync(written, file.path));
    },
    discard() {
      release();
      rmSync(folder, { recursive: true, force: true });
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
