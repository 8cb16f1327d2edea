/** Writes a command's result to the file that a flag names. */
import { createWriteStream, existsSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { codeOf, messageOf, UserError } from "../trace/errors.ts";

const REASONS: Record<string, string> = { ENOENT: "its folder does not exist", ENOSPC: "the disk is full" };

/** A file that is there already stays as it was unless all of the new one could be written. */
export async function writeOut(pieces: Iterable<string>, path: string): Promise<void> {
  const write = (to: string, flush = false) =>
    pipeline(Readable.from(pieces), createWriteStream(to, { mode: 0o600, flush }));
  try {
    // A device or a pipe cannot be replaced, and holds nothing to lose.
    if (existsSync(path) && !statSync(path).isFile()) return await write(path);
    const target = existsSync(path) ? realpathSync(path) : path;
    const draft = `${target}.${process.pid}.part`;
    try {
      await write(draft, true);
      renameSync(draft, target);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch (error) {
    const code = codeOf(error);
    if (code === undefined) throw error;
    const cure =
      code === "ENOSPC" ? "Make room, or name a file on another disk." : "Name a file that you can write to.";
    throw new UserError(`Cannot write ${path}: ${REASONS[code] ?? messageOf(error)}.`, cure);
  }
}
