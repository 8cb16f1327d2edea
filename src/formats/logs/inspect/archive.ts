/** Inspect's `.eval` files: a zip of the log's header and a JSON file for each sample. */
import { buffer } from "node:stream/consumers";
import type { Entry, ZipFile } from "yauzl";
import { messageOf } from "../../../trace/errors.ts";
import { type Container, type Emit, NotALog, pathOrBytes, recordAt } from "../../file/container.ts";
import { MOST_RECORD_BYTES, tooLong } from "../../file/limits.ts";
import { parseLoosely } from "../../file/loose-json.ts";

const ZSTD = 93;

export const inspectArchive: Container = {
  holds: (head) => head.startsWith("PK\x03\x04") || head.startsWith("PK\x05\x06"),
  async unpack(file, emit) {
    const [{ default: yauzl }, source] = await Promise.all([import("yauzl"), pathOrBytes(file)]);
    const options = { autoClose: false };
    const opening =
      typeof source === "string" ? yauzl.openPromise(source, options) : yauzl.fromBufferPromise(source, options);
    const zip = await opening.catch(damaged);
    try {
      await readArchive(zip, emit);
    } finally {
      zip.close();
    }
  },
};

function damaged(error: unknown): never {
  throw new NotALog(`it is a damaged zip archive (${messageOf(error).replace(/\..*/s, "")})`);
}

async function readArchive(zip: ZipFile, emit: Emit): Promise<void> {
  const entries = await entriesOf(zip).catch(damaged);
  // A log that is still being written has only its journal.
  const header = entries.get("header.json") ?? entries.get("_journal/start.json");
  const names = [...entries.keys()].sort(new Intl.Collator("en", { numeric: true }).compare);
  if (!header) {
    const isPlaywright = names.some((name) => name.endsWith(".trace"));
    throw new NotALog(
      isPlaywright
        ? "it is a Playwright trace, which holds no model calls"
        : "it is a zip archive, but not an Inspect log; unpack it, and give the log inside",
    );
  }
  const samples = names.filter((name) => /^samples\/(?:.*_epoch_\d+|.*\/sample)\.json$/.test(name));
  for (const entry of [header, ...samples.flatMap((name) => entries.get(name) ?? [])]) {
    if (entry.uncompressedSize > MOST_RECORD_BYTES) throw tooLong(entry.fileName);
    const text = await bytesOf(zip, entry).then(String, () => "");
    emit(recordAt(entry.fileName, parseLoosely(text), entry.uncompressedSize));
  }
}

/** A sample that was run again is in the archive twice, and the later one counts. */
async function entriesOf(zip: ZipFile): Promise<Map<string, Entry>> {
  const entries = new Map<string, Entry>();
  for await (const entry of zip.eachEntry()) entries.set(entry.fileName, entry);
  return entries;
}

async function bytesOf(zip: ZipFile, entry: Entry): Promise<Buffer> {
  if (entry.compressionMethod !== ZSTD) return buffer(await zip.openReadStreamPromise(entry));
  const { decompress } = await import("fzstd");
  const packed = await buffer(await zip.openReadStreamPromise(entry, { decodeFileData: false }));
  return Buffer.from(decompress(packed));
}
