import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "./support/folders.ts";

function checkFloors(file: string, text: string) {
  const source = tempFolder();
  mkdirSync(dirname(join(source, file)), { recursive: true });
  writeFileSync(join(source, file), text);
  return spawnSync(process.execPath, [join(import.meta.dirname, "../scripts/floors.mjs"), source]).status;
}

test.each([
  ["a lower floor", "runs/a.ts", 'import { a } from "../trace/a.ts";', 0],
  ["its own folder", "analysis/rules/a.ts", 'import { a } from "../steps/a.ts";', 0],
  ["a higher floor", "trace/a.ts", 'import type { A } from "../runs/a.ts";', 1],
  ["its own floor", "tui/a.tsx", 'export { a } from "../web/a.ts";', 1],
  ["a higher floor, lazily", "model/deep/a.ts", 'await import("../../cli/a.ts");', 1],
  ["an SDK, outside its folder", "agent/a.ts", 'import Groq from "groq-sdk/core";', 1],
  ["anything, from a folder on no floor", "misc/a.ts", "", 1],
])("importing %s", (_, file, text, status) => {
  expect(checkFloors(file, text)).toBe(status);
});
