/** The JSON records of a file, of standard input, or of a folder that has a file for each. */
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { decodeText, peek, readBytes } from "./bytes.ts";
import { isTooDeep, tooDeep } from "./limits.ts";
import { skippingRepeats } from "./repeats.ts";
import { splitterFor } from "./split.ts";

export type LogRecord = {
  /** Undefined when the text was not JSON. */
  value: unknown;
  /** For warnings: `line 12`. */
  place: string;
  /** Which top-level array it is an element of, if any. */
  list?: number;
  size: number;
};

type Progress = (done: number, total: number) => void;

const HEAD_BYTES = 4096;

// Where OpenHands keeps the events of a conversation.
const EVENT_FOLDERS = ["events", "event_service/events"];

export async function readRecords(source: string, emit: (record: LogRecord) => void, progress?: Progress) {
  if (source === "-" || !isFolder(source)) return readFile(source, "", emit, progress);
  const folder = EVENT_FOLDERS.map((name) => join(source, name)).find(isFolder) ?? source;
  const names = readdirSync(folder)
    .filter((name) => /\.json(\.gz)?$/i.test(name))
    .sort(new Intl.Collator("en", { numeric: true }).compare);
  for (const [at, name] of names.entries()) {
    await readFile(join(folder, name), ` of ${name}`, emit);
    progress?.(at + 1, names.length);
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

async function readFile(source: string, suffix: string, emit: (record: LogRecord) => void, progress?: Progress) {
  const [head, chunks] = await peek(readBytes(source, progress), HEAD_BYTES);
  let place = "";
  const parseNext = skippingRepeats((bytes) => {
    const value = parse(decodeText(bytes).trim());
    if (isTooDeep(value)) throw tooDeep(place);
    return value;
  });
  const splitter = splitterFor(head, ({ bytes, line, list }) => {
    place = `line ${line}${suffix}`;
    if (!isBlank(bytes)) emit({ value: parseNext(bytes), place, list, size: bytes.length });
  });
  for await (const chunk of chunks) splitter.push(chunk);
  splitter.end();
}

function isBlank(bytes: Buffer): boolean {
  return bytes.at(0) !== "{".charCodeAt(0) && bytes.toString().trim() === "";
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return parseLoosely(text);
  }
}

// The time and level that a logger puts before its message.
const LOGGER_PREFIX = /^(?:\[[\w :.,+/-]*\]|[\w :.,+/|-]){1,120}(?=\{")/;

/** Forgives a logger's prefix, a comma after the value, and the NaN and Infinity that Python writes. */
function parseLoosely(text: string): unknown {
  const bare = /^\[?(?:\d{4}-|[A-Z]{4})/.test(text) ? text.replace(LOGGER_PREFIX, "") : text;
  try {
    const finite = bare.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|(NaN|-?Infinity)/g, (all, word) => (word ? "null" : all));
    return JSON.parse(finite.replace(/,$/, ""));
  } catch {
    return undefined;
  }
}
