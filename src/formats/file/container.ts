/** Logs that are not JSON text: an archive, a database, YAML or a tool's own text. Each is unpacked into records. */
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { UserError } from "../../trace/errors.ts";
import { type Chunks, decodeText, nameOf } from "./bytes.ts";
import { isTooDeep, MOST_RECORD_BYTES, tooDeep } from "./limits.ts";
import { splitLines } from "./split.ts";

export type LogRecord = {
  /** Undefined when the text was not JSON. */
  value: unknown;
  /** For warnings: `line 12`. */
  place: string;
  /** Which top-level array it is an element of, if any. */
  list?: number;
  size: number;
};

export type Emit = (record: LogRecord) => void;

export type OpenFile = {
  /** A path, or `-`. */
  source: string;
  /** The start of the file as text, without a byte-order mark. */
  head: string;
  chunks: Chunks;
};

export type Container = {
  holds(head: string): boolean;
  /** Throws `NotALog` when the file turns out to hold something else. */
  unpack(file: OpenFile, emit: Emit): Promise<void>;
};

/** The same for a folder with a layout of its own. */
export type Folder = { holds(folder: string): boolean; unpack(folder: string, emit: Emit): void };

/** Its message says what the file is instead: `it is a PNG image`. */
export class NotALog extends Error {}

/** A record whose nesting is within the limit. */
export function recordAt(place: string, value: unknown, size: number): LogRecord {
  if (isTooDeep(value)) throw tooDeep(place);
  return { value, place, size };
}

async function wholeOf({ source, chunks }: OpenFile): Promise<Buffer> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    parts.push(chunk);
    if (size <= MOST_RECORD_BYTES) continue;
    throw new UserError(
      `Cannot read ${nameOf(source)}: it must be read whole, and is over the limit of ${MOST_RECORD_BYTES >> 20} MB.`,
      "Give an archive or a database by its path and without gzip, and split anything else.",
    );
  }
  return Buffer.concat(parts);
}

export async function wholeText(file: OpenFile): Promise<string> {
  return decodeText(await wholeOf(file));
}

/** For a reader that seeks: the path if the file stands on the disk as it is, or else its bytes. */
export async function pathOrBytes(file: OpenFile): Promise<string | Buffer> {
  if (file.source === "-" || !statSync(file.source).isFile()) return wholeOf(file);
  const [fd, first] = [openSync(file.source, "r"), Buffer.alloc(2)];
  readSync(fd, first);
  closeSync(fd);
  return file.head.startsWith(first.toString()) ? file.source : wholeOf(file);
}

export async function eachLine({ chunks }: OpenFile, take: (text: string, line: number) => void): Promise<void> {
  const splitter = splitLines(({ bytes, line }) => take(decodeText(bytes).replace(/^\ufeff|\r$/g, ""), line));
  for await (const chunk of chunks) splitter.push(chunk);
  splitter.end();
}
