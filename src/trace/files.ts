import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { codeOf, messageOf, UserError } from "./errors.ts";

/** A small text file that a user wrote, however it was saved: UTF-8 or UTF-16, with a byte-order mark or CRLF. */
export function readUserText(path: string, what: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    const reason = codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error);
    throw new UserError(`Cannot read ${what} ${path}: ${reason}.`, "Check the path.");
  }
  const mark = bytes.subarray(0, 2).toString("hex");
  const encoding = mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(bytes).replaceAll("\r\n", "\n");
}

/** The trace folder: `TURNSCOPE_DIR`, or `./traces`. */
export function traceDir(): string {
  return resolve(process.env.TURNSCOPE_DIR || "traces");
}

/** Where a trace is until it is whole. The name tells whether its writer still lives. */
export const unfinishedPath = (path: string): string => `${path}.${process.pid}.part`;

export const writerOf = (name: string): number | undefined =>
  Number(/\.jsonl\.(\d+)\.part$/.exec(name)?.[1]) || undefined;

export function isAlive(pid: number): boolean {
  try {
    // Signal 0 only asks. A number below 1 would ask about a whole group.
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
