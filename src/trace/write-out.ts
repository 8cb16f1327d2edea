/** Writes a command's result to the file that a flag names. */
import * as fs from "node:fs";
import { codeOf, messageOf, UserError } from "./errors.ts";

const REASONS: Record<string, string> = { ENOENT: "its folder does not exist", ENOSPC: "the disk is full" };

/** A file that is there already stays as it was unless all of the new one could be written. `mode` is for a new one. */
export function writeOut(pieces: Iterable<string>, path: string, mode = 0o600): void {
  try {
    const earlier = fs.statSync(path, { throwIfNoEntry: false });
    if (!earlier) replace(path, pieces, mode);
    // A device or a pipe cannot be replaced, and holds nothing to lose.
    else if (!earlier.isFile()) withOpen(path, mode, (fd) => writeAll(fd, pieces));
    else {
      fs.accessSync(path, fs.constants.W_OK);
      replace(fs.realpathSync(path), pieces, earlier.mode);
    }
  } catch (error) {
    const code = codeOf(error);
    if (code === undefined) throw error;
    const cure =
      code === "ENOSPC" ? "Make room, or name a file on another disk." : "Name a file that you can write to.";
    throw new UserError(`Cannot write ${path}: ${REASONS[code] ?? messageOf(error)}.`, cure);
  }
}

function replace(path: string, pieces: Iterable<string>, mode: number): void {
  const draft = `${path}.${process.pid}.part`;
  try {
    withOpen(draft, mode, (fd) => {
      writeAll(fd, pieces);
      fs.fsyncSync(fd);
    });
    fs.renameSync(draft, path);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

function writeAll(fd: number, pieces: Iterable<string>): void {
  for (const piece of pieces) fs.writeFileSync(fd, piece);
}

function withOpen(path: string, mode: number, work: (fd: number) => void): void {
  const fd = fs.openSync(path, "w", mode);
  try {
    work(fd);
  } finally {
    fs.closeSync(fd);
  }
}
