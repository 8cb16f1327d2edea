import { spawnSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeOut } from "../../src/trace/write-out.ts";
import { BIN } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

const SAMPLE = join(import.meta.dirname, "../../traces/sample-broken");

function folderWithReport() {
  const folder = tempFolder();
  writeFileSync(join(folder, "report.html"), "earlier", { mode: 0o640 });
  return { folder, path: join(folder, "report.html") };
}

test("an export that cannot be written whole exits 2, and leaves the earlier file and nothing else", () => {
  const { folder, path } = folderWithReport();
  // A limit on the size of files fails a write halfway, as a full disk does.
  const command = ["-c", 'ulimit -f 600; exec "$@"', "sh", process.execPath, BIN, "export", SAMPLE, "--out", path];
  const { status, stderr } = spawnSync("sh", command, { cwd: tempFolder(), encoding: "utf8" });
  expect([status, stderr]).toEqual([2, expect.stringContaining(`Cannot write ${path}`)]);
  expect([readFileSync(path, "utf8"), readdirSync(folder)]).toEqual(["earlier", ["report.html"]]);
});

test("so does one whose source fails halfway", () => {
  const { folder, path } = folderWithReport();
  function* pieces() {
    yield "half";
    throw new Error("The source broke.");
  }
  expect(() => writeOut(pieces(), path)).toThrow("The source broke.");
  expect([readFileSync(path, "utf8"), readdirSync(folder)]).toEqual(["earlier", ["report.html"]]);
});

test("a link stays a link to the file that is written, which keeps its permissions", () => {
  const { folder, path } = folderWithReport();
  symlinkSync(path, join(folder, "link"));
  writeOut(["new ", "text"], join(folder, "link"));
  expect([readFileSync(path, "utf8"), lstatSync(join(folder, "link")).isSymbolicLink()]).toEqual(["new text", true]);
  expect(lstatSync(path).mode & 0o777).toBe(0o640);
});
