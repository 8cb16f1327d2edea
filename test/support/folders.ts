import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

const made: string[] = [];
afterAll(() => {
  for (const folder of made) rmSync(folder, { recursive: true, force: true });
});

/** An empty folder, removed when the test file ends. */
export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), "turnscope-test-"));
  made.push(folder);
  return folder;
}

export function fixture(name: string) {
  return join(import.meta.dirname, "../fixtures", name);
}
