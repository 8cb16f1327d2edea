/**
 * The cost of recording a turn, and of listing many runs: npx tsx bench/store.ts
 *
 * - Recording: 500 turns of our own agent, each with a full 3,000-token view, through the writer (redact, append, sync,
 *   index), in turn with a bare append and sync of the same line. Page capture and its blobs are left aside. Medians.
 * - Listing: the built `ls` on 1,000 runs of 10 turns that it has seen before, in turn with `node -e 0`. Medians of 15.
 * - Ten times the runs: commands that read a whole folder, on 5,000 and on 500 such runs, with no index. Medians of 3.
 *
 * The environment is empty, since some variables slow every start of Node and would flatter a ratio.
 */
import { spawnSync } from "node:child_process";
import { fdatasyncSync, openSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { build } from "../scripts/build.mjs";
import { offeredTools } from "../src/agent/tools.ts";
import { layOut } from "../src/prompt/layout.ts";
import { SYSTEM_PROMPT } from "../src/prompt/system.ts";
import type { TurnDraft } from "../src/trace/draft.ts";
import { createRun } from "../src/trace/writer.ts";
import { BIN, medians, scratchFolder } from "./measure.ts";

const scratch = scratchFolder();
const header = { source: "agent", fidelity: "exact", task: "Find the wool blanket." } as const;
const tools = offeredTools({ canUpload: false });

function turnOf(number: number, lines: number): TurnDraft {
  const view = Array.from({ length: lines }, (_, at) => `[e${at}] link "Product ${at} on page ${number} of the shop"`);
  const input = layOut(SYSTEM_PROMPT, tools, { task: header.task, notes: [], steps: [], view: view.join("\n") });
  return { type: "turn", reply: { text: "", toolCalls: [{ name: "click", args: { ref: `e${number}` } }] }, input };
}

function recording() {
  const turns = Array.from({ length: 500 }, (_, at) => turnOf(at, 240));
  const writer = createRun("bench", header, { dir: join(scratch, "recording") });
  const bare = openSync(join(scratch, "bare.jsonl"), "a");
  const [ours, baseline] = medians(
    turns.length,
    (at) => writer.append(turns[at]),
    (at) => {
      writeSync(bare, `${JSON.stringify(turns[at])}\n`);
      fdatasyncSync(bare);
    },
  );
  writer.close();
  const more = (ours - baseline).toFixed(2);
  console.log(
    `Recording a turn: ${ours.toFixed(2)} ms, bare append and sync ${baseline.toFixed(2)} ms: ${more} ms more (target 1)`,
  );
}

function folderOf(runs: number) {
  const dir = join(scratch, `${runs}-runs`);
  for (let run = 0; run < runs; run++) {
    const writer = createRun(`run ${run}`, header, { dir, bulk: true });
    for (let turn = 0; turn < 10; turn++) writer.append(turnOf(turn, 5));
    writer.close();
  }
  return dir;
}

function node(dir: string, ...args: string[]) {
  const env = { TURNSCOPE_DIR: dir };
  const { status, stderr } = spawnSync(process.execPath, args, { env, stdio: ["ignore", "ignore", "pipe"] });
  if (status !== 0) throw new Error(String(stderr));
}

function listing() {
  const dir = folderOf(1000);
  node(dir, BIN, "ls");
  const [ours, baseline] = medians(
    15,
    () => node(dir, BIN, "ls"),
    () => node(dir, "-e", "0"),
  );
  console.log(
    `ls with 1,000 runs: ${ours.toFixed(0)} ms, node -e 0 ${baseline.toFixed(0)} ms: ${(ours / baseline).toFixed(1)}× (target 4)`,
  );
}

function scaling() {
  const folders = [5000, 500].map(folderOf);
  const commands = {
    ls: () => [],
    search: () => ["Product 3"],
    scan: () => [],
    export: (dir: string) => [dir, "--format", "html"],
  };
  for (const [command, argsFor] of Object.entries(commands)) {
    const afresh = (dir: string) => () => {
      rmSync(join(dir, "index.sqlite"), { force: true });
      node(dir, BIN, command, ...argsFor(dir));
    };
    const [many, few] = medians(3, ...folders.map(afresh));
    console.log(
      `Ten times the runs, ${command}: ${many.toFixed(0)} ms against ${few.toFixed(0)} ms: ${(many / few).toFixed(1)}× (target 11)`,
    );
  }
}

await build();
recording();
listing();
scaling();
