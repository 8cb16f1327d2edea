/**
 * The agent on the real apps of the npm package `todomvc`, which is unpacked on demand: npx tsx bench/todomvc.ts [APP…]
 *
 * The offline stand-in adds two items, completes one and filters, with all defences and then with the pruner alone.
 * A run is right if it ends as done, `check` would find no fault, and the last page shows the open item only.
 */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { runAgent } from "../src/agent/run-agent.ts";
import { readContext } from "../src/prompt/layout.ts";
import { openStore } from "../src/runs/store.ts";
import { scratchFolder } from "./measure.ts";
import { serveFolder } from "./serve-folder.ts";

const add = (item: string) => `Type "${item}" into "What needs to be done?". Press Enter.`;
const TASK = `${add("milk")} ${add("bread")} Check "milk". Click "Completed". Click "Active"`;
const MODES = { "all defences": {}, "pruner alone": { signal: false, guard: false } };

const scratch = scratchFolder();
const tarball = execFileSync("npm", ["pack", "todomvc@0.1.1", "--silent"], { cwd: scratch, encoding: "utf8" }).trim();
execFileSync("tar", ["xzf", tarball], { cwd: scratch });
const server = await serveFolder(join(scratch, "package/examples"));

const store = openStore(process.env.TURNSCOPE_DIR ?? join(scratch, "traces"));
const asked = process.argv.slice(2);
for (const name of asked.length > 0 ? asked : ["vanillajs", "react", "vue", "backbone", "angularjs", "knockoutjs"]) {
  for (const [mode, settings] of Object.entries(MODES)) {
    const url = `${server.url}/${name}/index.html`;
    const options = {
      task: TASK,
      url,
      name,
      model: "offline",
      dir: store.dir,
      allowHosts: ["127.0.0.1"],
      maxTurns: 15,
    };
    const { run: id, status, turns } = await runAgent({ ...options, ...settings });
    const run = await store.open(id);
    const view = readContext(run.turn(turns).input)?.view ?? "";
    const isRight =
      status === "done" && run.findings().length === 0 && view.includes('"bread"') && !view.includes('"milk"');
    console.log(`${isRight ? "right" : "WRONG"}  ${name.padEnd(12)} ${mode.padEnd(14)} ${status} after ${turns} turns`);
    if (!isRight) process.exitCode = 1;
  }
}
server.close();
store.close();
