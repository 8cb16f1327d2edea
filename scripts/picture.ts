// Makes docs/tui.svg from the built program, open on the demo's broken run: npx tsx scripts/picture.ts
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openTerminal } from "../test/support/terminal.ts";
import { build } from "./build.mjs";
import { THEMES, terminalSvg } from "./terminal-svg.ts";

const RUN = "sample-broken";
const TITLE = "Turnscope, open on a run that loops because its pruner dropped the attribute that each click changed";

const root = join(import.meta.dirname, "..");
const dir = mkdtempSync(join(tmpdir(), "turnscope-picture-"));
cpSync(join(root, "traces", RUN), join(dir, RUN), { recursive: true });
await build();

const command = [process.execPath, join(root, "dist/bin/turnscope.js"), "view", RUN];
const terminal = openTerminal(command, { columns: 118, rows: 28, env: { TURNSCOPE_DIR: dir } });
try {
  await terminal.waitFor("q quit");
  writeFileSync(join(root, "docs/tui.svg"), terminalSvg(terminal.emulator, THEMES.dark, TITLE));
} finally {
  await terminal.close();
  rmSync(dir, { recursive: true, force: true });
}
