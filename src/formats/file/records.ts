/** The records of a file, of standard input, or of a folder that has a file for each. */
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isObject } from "../../wire/json.ts";
import { CONTAINERS, FOLDERS, noTrace } from "../table.ts";
import { type Chunks, decodeText, nameOf, peek, readBytes } from "./bytes.ts";
import { type Emit, NotALog, recordAt } from "./container.ts";
import { describeBinary, describeText } from "./kinds.ts";
import { isTooDeep, tooDeep } from "./limits.ts";
import { gluedRecords, parseLoosely } from "./loose-json.ts";
import { skippingRepeats } from "./repeats.ts";
import { splitterFor } from "./split.ts";

export type { LogRecord } from "./container.ts";

type Progress = (done: number, total: number) => void;

const HEAD_BYTES = { fewest: 4096, most: 1 << 16 };

// A file with no record in this many lines is no log.
const LINES_TO_FIND_A_RECORD = 500;

// Where OpenHands keeps the events of a conversation.
const EVENT_FOLDERS = ["events", "event_service/events"];

export async function readRecords(source: string, emit: Emit, progress?: Progress): Promise<void> {
  try {
    await (source !== "-" && isFolder(source) ? readFolder : readFile)(source, emit, progress);
  } catch (error) {
    throw error instanceof NotALog ? noTrace(nameOf(source), error.message) : error;
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

async function readFolder(source: string, emit: Emit, progress?: Progress): Promise<void> {
  const known = FOLDERS.find(({ holds }) => holds(source));
  if (known) return known.unpack(source, emit);
  const folder = EVENT_FOLDERS.map((name) => join(source, name)).find(isFolder) ?? source;
  const names = readdirSync(folder)
    .filter((name) => /\.json(\.gz)?$/i.test(name))
    .sort(new Intl.Collator("en", { numeric: true }).compare);
  for (const [at, name] of names.entries()) {
    const [head, chunks] = await peek(readBytes(join(folder, name)), HEAD_BYTES.fewest);
    await readJson(head, chunks, ` of ${name}`, emit);
    progress?.(at + 1, names.length);
  }
}

async function readFile(source: string, emit: Emit, progress?: Progress): Promise<void> {
  const bytes = readBytes(source, progress);
  try {
    const [first, chunks] = await peek(bytes, HEAD_BYTES.fewest);
    const head = new TextDecoder().decode(first.subarray(0, HEAD_BYTES.most));
    const container = CONTAINERS.find(({ holds }) => holds(head));
    if (container) return await container.unpack({ source, head, chunks }, emit);
    if (head.trim() === "" && first.length > HEAD_BYTES.most)
      throw new NotALog("it starts with nothing but blank lines");
    const binary = await describeBinary(first);
    if (binary) throw new NotALog(binary);
    const watch = watchForRecords(head, emit);
    await readJson(first, chunks, "", watch.emit);
    watch.end();
  } finally {
    await bytes[Symbol.asyncIterator]().return?.();
  }
}

/** Refuses a file as soon as it is plain that no record will come. */
function watchForRecords(head: string, emit: Emit): { emit: Emit; end(): void } {
  let [count, isFound] = [0, false];
  let broken: string | undefined;
  function end(): void {
    if (!isFound) throw new NotALog(describeText(head, broken));
  }
  return {
    end,
    emit(record) {
      isFound ||= [record.value].flat().some(isObject);
      if (record.value === undefined) broken ??= record.place;
      if (++count === LINES_TO_FIND_A_RECORD) end();
      emit(record);
    },
  };
}

async function readJson(head: Buffer, chunks: Chunks, suffix: string, emit: Emit): Promise<void> {
  let place = "";
  const parseNext = skippingRepeats((bytes) => {
    const value = parseLoosely(decodeText(bytes).trim());
    if (isTooDeep(value)) throw tooDeep(place);
    return value;
  });
  const splitter = splitterFor(head, ({ bytes, line, list }) => {
    place = `line ${line}${suffix}`;
    if (isBlank(bytes)) return;
    const value = parseNext(bytes);
    const glued = value === undefined ? gluedRecords(decodeText(bytes)) : undefined;
    if (glued) for (const one of glued) emit(recordAt(place, one, bytes.length / glued.length));
    else emit({ value, place, list, size: bytes.length });
  });
  for await (const chunk of chunks) splitter.push(chunk);
  splitter.end();
}

function isBlank(bytes: Buffer): boolean {
  return bytes.at(0) !== "{".charCodeAt(0) && bytes.toString().trim() === "";
}
