/** Snapshots, screenshots and images, each stored once under the hash of its content. */
import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hashOf } from "./hash.ts";

const BLOB_NAME = /^[\da-f]{32}\.[a-z]{3,4}$/;

export function writeBlob(runFolder: string, content: string | Uint8Array, extension: string): string {
  const name = `${hashOf(content)}.${extension}`;
  const path = join(runFolder, "blobs", name);
  if (!existsSync(path)) {
    mkdirSync(join(runFolder, "blobs"), { recursive: true, mode: 0o700 });
    // Renamed into place, so that a name never stands for half its content.
    writeFileSync(`${path}.part`, content, { mode: 0o600 });
    renameSync(`${path}.part`, path);
  }
  return name;
}

/** Where a blob is, if it exists. Names come from traces, so neither a name nor a link may lead out of the run. */
export function blobPath(runFolder: string, name: string): string | undefined {
  if (!BLOB_NAME.test(name)) return undefined;
  const folder = join(runFolder, "blobs");
  const path = join(folder, name);
  try {
    return lstatSync(folder).isDirectory() && lstatSync(path).isFile() ? path : undefined;
  } catch {
    return undefined;
  }
}

export function readBlob(runFolder: string, name: string): Buffer | undefined {
  const path = blobPath(runFolder, name);
  return path === undefined ? undefined : readFileSync(path);
}

/** Judged by content: a declared type is untrusted, and a viewer picks its program by the extension. */
export function imageExtension(bytes: Uint8Array): "png" | "jpg" | "gif" | "webp" | "bin" {
  const head = Buffer.from(bytes.subarray(0, 12)).toString("latin1");
  if (head.startsWith("\x89PNG")) return "png";
  if (head.startsWith("\xff\xd8")) return "jpg";
  if (head.startsWith("GIF8")) return "gif";
  return head.endsWith("WEBP") ? "webp" : "bin";
}
