/** What is in a trace folder, judged without the index. */
import { existsSync, readdirSync, rmSync, type Stats, statSync } from "node:fs";
import { join, sep } from "node:path";
import { codeOf, messageOf, UserError } from "../trace/errors.ts";
import { TRACE_FILE } from "../trace/events.ts";
import { isAlive, writerOf } from "../trace/files.ts";
import { readSpan, withFile } from "../trace/reader.ts";

export type StoredTrace = { id: string; path: string; stats: Stats };

const HEADER = /^\uFEFF?\{ ?"type": ?"run", ?"version": ?\d+/;
const OLD_MAC_LINE_END = /\r[^\n]/;
const HEAD_BYTES = 4096;

/** The most recently written first. */
export function storedTraces(dir: string): StoredTrace[] {
  return folderNames(dir)
    .flatMap((id) => {
      // `join` tidies its result, which takes as long as the `stat`.
      const path = dir + sep + id + sep + TRACE_FILE;
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats ? [{ id, path, stats }] : [];
    })
    .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
}

/** Removes what interrupted imports left behind. */
export function removeUnfinished(dir: string): void {
  for (const folder of folderNames(dir).map((name) => join(dir, name))) {
    if (existsSync(join(folder, TRACE_FILE))) continue;
    try {
      const pid = readdirSync(folder).map(writerOf).find(Boolean);
      if (pid && !isAlive(pid)) rmSync(folder, { recursive: true });
    } catch {
      // It is someone else's, or another import has just removed it.
    }
  }
}

function folderNames(dir: string): string[] {
  try {
    return readdirSync(dir, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? [entry.name] : []));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw new UserError(`Cannot read the trace folder: ${messageOf(error)}.`, "Set TURNSCOPE_DIR to another folder.");
  }
}

/** Whether a file is in our format as we write it, and so can be read in place. */
export function isNative(path: string): boolean {
  const head = statSync(path).isFile() ? headOf(path) : "";
  return HEADER.test(head) && !OLD_MAC_LINE_END.test(head);
}

/** A header names its source right after its id, ahead of all that a user or a model wrote. */
export function isReplay(path: string): boolean {
  return /"source": ?"(\w+)"/.exec(headOf(path))?.[1] === "replay";
}

function headOf(path: string): string {
  try {
    return withFile(path, (fd) => readSpan(fd, { offset: 0, length: HEAD_BYTES })).toString();
  } catch (error) {
    throw new UserError(`Cannot read ${path}: ${messageOf(error)}.`, "Check the file's permissions.");
  }
}
