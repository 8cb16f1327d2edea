/** A file or standard input as UTF-8, however it was saved. */
import { isUtf8 } from "node:buffer";
import { createReadStream, statSync } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { constants, createGunzip } from "node:zlib";
import { codeOf, messageOf, UserError } from "../../trace/errors.ts";

export type Chunks = AsyncIterable<Buffer>;

const CHUNK_BYTES = 1 << 20;

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file",
  EACCES: "permission is denied",
  Z_DATA_ERROR: "its gzip data is damaged",
};

export function nameOf(source: string): string {
  return source === "-" ? "standard input" : source;
}

export async function* readBytes(source: string, progress?: (done: number, total: number) => void): Chunks {
  try {
    yield* await inUtf8(await unzipped(rawBytes(source, progress)));
  } catch (error) {
    const reason = REASONS[codeOf(error) ?? ""] ?? messageOf(error);
    throw new UserError(`Cannot read ${nameOf(source)}: ${reason}.`, "Check the path and the file.");
  }
}

/** The first bytes, at least `length` of them if there are that many, and the stream from its start again. */
export async function peek(chunks: Chunks, length: number): Promise<[head: Buffer, all: Chunks]> {
  const iterator = chunks[Symbol.asyncIterator]();
  const first: Buffer[] = [];
  for (let size = 0; size < length; ) {
    const next = await iterator.next();
    if (next.done) break;
    first.push(next.value);
    size += next.value.length;
  }
  const head = Buffer.concat(first);
  async function* all(): Chunks {
    try {
      yield head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return [head, all()];
}

async function* rawBytes(source: string, progress?: (done: number, total: number) => void): Chunks {
  const total = source === "-" ? 0 : statSync(source).size;
  let done = 0;
  for await (const chunk of source === "-" ? process.stdin : createReadStream(source, { highWaterMark: CHUNK_BYTES })) {
    yield chunk;
    done += chunk.length;
    if (total > 0) progress?.(done, total);
  }
}

async function unzipped(chunks: Chunks): Promise<Chunks> {
  const [head, all] = await peek(chunks, 4);
  if (head.toString("hex", 0, 4) === "28b52ffd") return fromZstd(all);
  if (head[0] !== 0x1f || head[1] !== 0x8b) return all;
  // An archive that was cut short gives what it holds, and so ends in a torn line like any other log.
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES, finishFlush: constants.Z_SYNC_FLUSH });
  return pipeline(Readable.from(all, { highWaterMark: 1 }), gunzip, () => {});
}

// A few bytes of zstd can stand for a block of 128 kB, and all that is pushed is unpacked at once.
const ZSTD_STEP_BYTES = 1 << 10;

/** Node has zstd of its own only from version 22. */
async function* fromZstd(chunks: Chunks): Chunks {
  const { Decompress } = await import("fzstd");
  const blocks: Buffer[] = [];
  const stream = new Decompress((block) => blocks.push(Buffer.from(block)));
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += ZSTD_STEP_BYTES) {
      stream.push(chunk.subarray(at, at + ZSTD_STEP_BYTES));
      yield* blocks.splice(0);
    }
  }
}

// Encodings are told by their structure. Detectors that go by letter counts (chardet, jschardet) misread a log, which is
// nearly all ASCII: they take Western text for Central European or Cyrillic.

async function inUtf8(chunks: Chunks): Promise<Chunks> {
  const [head, all] = await peek(chunks, 2);
  // A log opens with an ASCII character, so in UTF-16 it opens with a byte-order mark or has a zero byte.
  const mark = head.toString("hex", 0, 2);
  if (!["fffe", "feff"].includes(mark) && (head[0] === 0) === (head[1] === 0)) return all;
  const decoder = new TextDecoder(mark === "fffe" || head[1] === 0 ? "utf-16le" : "utf-16be");
  return Readable.from(all).map((chunk) => Buffer.from(decoder.decode(chunk, { stream: true })));
}

/** What is not UTF-8 was most likely saved by Windows, in its Western code page. */
export function decodeText(bytes: Buffer): string {
  return isUtf8(bytes) ? bytes.toString() : new TextDecoder("windows-1252").decode(bytes);
}
