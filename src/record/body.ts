/** Opens a copy of a body for the trace. The bytes that the client and the provider see are never touched. */
import zlib from "node:zlib";
import { decompress as unzstd } from "fzstd";
import type { Body } from "./capture.ts";

type Decompress = (bytes: Uint8Array, options: zlib.ZlibOptions) => Buffer;

const MOST_BYTES = 256 << 20;

/** Node's own end on a flush, so that a stream that was cut short gives up what it has. */
const DECOMPRESSORS = new Map<string, (bytes: Uint8Array) => Buffer>([
  ["identity", (bytes) => Buffer.from(bytes)],
  ["gzip", flushing(zlib.gunzipSync, zlib.constants.Z_SYNC_FLUSH)],
  ["deflate", flushing(inflate, zlib.constants.Z_SYNC_FLUSH)],
  ["br", flushing(zlib.brotliDecompressSync, zlib.constants.BROTLI_OPERATION_FLUSH)],
  // Node has its own only from 22.15.
  ["zstd", (bytes) => Buffer.from(unzstd(bytes))],
]);

function flushing(decompress: Decompress, finishFlush: number): (bytes: Uint8Array) => Buffer {
  return (bytes) => decompress(bytes, { finishFlush, maxOutputLength: MOST_BYTES });
}

/** Servers disagree on whether `deflate` comes with a zlib header. */
function inflate(bytes: Uint8Array, options: zlib.ZlibOptions): Buffer {
  const hasHeader = ((bytes[0] ?? 0) & 0x0f) === 8;
  return hasHeader ? zlib.inflateSync(bytes, options) : zlib.inflateRawSync(bytes, options);
}

/** Undefined when the encoding is unknown, or the bytes are not in it. */
export function decompressed({ bytes, encoding }: Body): Uint8Array | undefined {
  const codings = encoding?.toLowerCase().match(/[\w-]+/g) ?? [];
  try {
    return codings.reduceRight<Uint8Array | undefined>(
      (inner, name) => inner && DECOMPRESSORS.get(name)?.(inner),
      bytes,
    );
  } catch {
    return undefined;
  }
}

/** Undefined when the body is not text. */
export function textOf(body: Body): string | undefined {
  const bytes = decompressed(body);
  try {
    // As a stream, so that a last character that was cut in two is no error.
    return bytes && new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes, { stream: true });
  } catch {
    return undefined;
  }
}

/** An `accept-encoding` that does not invite a reply which could not be opened, whole or cut short. */
export function readableEncodings(accepted: string): string {
  const readable = accepted.split(",").filter((offer) => /^\s*(?:identity|gzip|deflate|br)\b/i.test(offer));
  return readable.join(",").trim() || "identity";
}
