// `npm run bench` runs every speed benchmark, one at a time; `npm run bench -- logs tui` runs only those.
import { spawnSync } from "node:child_process";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { build } from "../scripts/build.mjs";

const asked = process.argv.slice(2);
await build();
console.log(`Node ${process.versions.node}, ${process.platform}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of asked.length > 0
  ? asked
  : ["store", "logs", "scan", "tui", "web", "proxy", "proxy-flood", "pages"]) {
  console.log(`\n## ${name}`);
  const script = fileURLToPath(new URL(`${name}.ts`, import.meta.url));
  const { status } = spawnSync(process.execPath, ["--import", "tsx", script], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
