// Installs the dependencies unless they are there, current, and built for this Node. Uses only Node itself.
import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

function npm(reason, ...args) {
  console.error(`${reason} (npm ${args.join(" ")})`);
  // Its output goes to stderr, which leaves stdout to the command that was asked for.
  const { status } = spawnSync("npm", args, {
    cwd: root,
    stdio: ["ignore", 2, 2],
    shell: process.platform === "win32",
  });
  if (status !== 0) process.exit(2);
}

if (Number.parseInt(process.versions.node, 10) < 20) {
  console.error(`Turnscope needs Node 20 or later, and this is Node ${process.versions.node}.`);
  process.exit(2);
}

const installed = join(root, "node_modules/.package-lock.json");
if (!existsSync(installed) || statSync(installed).mtimeMs < statSync(join(root, "package-lock.json")).mtimeMs) {
  npm("Installing dependencies. SQLite may have to compile, which takes a minute or two.", "ci", "--include=dev");
}

const sqlite = spawnSync(process.execPath, ["-e", "new (require('better-sqlite3'))(':memory:')"], { cwd: root });
if (sqlite.status !== 0) npm("Building the native modules for this version of Node.", "rebuild");
