/**
 * How the built program copes with big logs: npx tsx bench/logs.ts [shapes|again|scale|memory]
 *
 * Every figure is a whole process, on logs that are written here (see log-shapes.ts). "First" runs get an empty trace
 * folder, so they read, convert, index and analyse. Times are medians of 3 (15 for a second reading), taken in turn
 * with their baseline: a Node script that reads the file and parses each line. Memory is the peak resident size.
 * Disk is the imported run's folder over the log's distinct content.
 */
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { build } from "../scripts/build.mjs";
import * as shapes from "./log-shapes.ts";
import { BIN, medians, scratchFolder } from "./measure.ts";

const MB = 1e6;
const ROUNDS = 3;
const BARE = `for (const line of require("fs").readFileSync(process.argv[1], "utf8").split("\\n")) if (line) JSON.parse(line)`;
const REPORT_PEAK = `data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))`;

const scratch = scratchFolder();
const emptyFolder = () => mkdtempSync(join(scratch, "traces-"));

function logOf(lines: Iterable<string>, bytes?: number) {
  const path = join(emptyFolder(), "log.jsonl");
  shapes.writeLog(path, lines, bytes);
  return path;
}

function run(args: string[], dir?: string) {
  const env = { PATH: process.env.PATH, TURNSCOPE_DIR: dir };
  const { status, stderr } = spawnSync(process.execPath, args, { env, stdio: ["ignore", "ignore", "pipe"] });
  if (status !== 0) throw new Error(`${args.join(" ")} exited with ${status}: ${stderr}`);
  return String(stderr);
}

const first =
  (command: string, path: string, ...more: string[]) =>
  () =>
    run([BIN, command, path, ...more], emptyFolder());

function report(work: string, [figure, baseline]: number[], unit: string, against: string, target: number) {
  const ratio = figure / baseline;
  const amounts = `${Math.round(figure)} ${unit} against ${Math.round(baseline)} ${unit} (${against})`;
  console.log(
    `${work.padEnd(42)} ${ratio.toFixed(2).padStart(5)}×  target ${target}×  ${ratio <= target ? "met   " : "MISSED"}  ${amounts}`,
  );
}

function sizeOf(folder: string) {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => !name.startsWith("index.sqlite"))
    .map((name) => statSync(join(folder, name)))
    .reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0);
}

/** Each line of text and each message once, as the log spells it. */
function distinctBytes(path: string) {
  const pieces = new Set(readFileSync(path, "utf8").split(/\\n|\n|(?<=\},)(?=\{"role")/));
  return [...pieces].reduce((sum, piece) => sum + piece.length + 1, 0);
}

function measureShape(name: string, lines: Iterable<string>, target: number, bytes = 100 * MB) {
  const path = logOf(lines, bytes);
  const times = medians(ROUNDS, first("check", path), () => run(["-e", BARE, path]));
  report(`first check, ${name}`, times, "ms", "read and parse", target);
  const kept = emptyFolder();
  run([BIN, "import", path], kept);
  report("  imported, on disk", [sizeOf(kept) / 1e3, distinctBytes(path) / 1e3], "kB", "distinct content", 3);
}

function measureShapes() {
  measureShape("growing messages", shapes.growingCalls(), 1.5);
  measureShape("one growing prompt", shapes.growingPrompt(), 3);
  measureShape("a sliding prompt", shapes.slidingPrompt(), 3);
  measureShape("old messages edited", shapes.editedCalls(), 4);
  measureShape("separate calls of 6 kB", shapes.separateCalls(130), 4);
  measureShape("60,000 calls of 0.5 kB", shapes.separateCalls(7), 10, 30 * MB);
}

function measureAgain() {
  const [path, dir] = [logOf(shapes.growingCalls(), 100 * MB), emptyFolder()];
  run([BIN, "check", path], dir);
  const again = (command: string) => () => run([BIN, command, path, "400"], dir);
  const [diff, show, idle] = medians(15, again("diff"), again("show"), () => run(["-e", "0"]));
  report("second diff", [diff, idle], "ms", "node -e 0", 4);
  report("second show", [show, idle], "ms", "node -e 0", 4);
}

function measureScale() {
  const logs = [20_000, 2000].map((turns) => logOf(shapes.chatMessages(turns)));
  const commands = [["check"], ["import"], ["cost"], ["scan"], ["export", "--format", "md"]];
  for (const [command, ...more] of commands) {
    const times = medians(ROUNDS, ...logs.map((path) => first(command, path, ...more)));
    report(`ten times the turns, ${[command, ...more].join(" ")}`, times, "ms", "2,000 turns", 11);
  }
}

function measureMemory() {
  const logs = {
    "growing messages": shapes.growingCalls,
    "one growing prompt": shapes.growingPrompt,
    "all new": shapes.freshPrompts,
  };
  for (const [name, lines] of Object.entries(logs)) {
    const [path, dir] = [logOf(lines(), 1000 * MB), emptyFolder()];
    const kibibytes = Number(run(["--import", REPORT_PEAK, BIN, "check", path], dir).trim().split("\n").at(-1));
    report(`memory, 1 GB, ${name}`, [(kibibytes * 1024) / MB, 400], "MB", "the limit", 1);
    for (const big of [path, dir]) rmSync(big, { recursive: true });
  }
}

await build();
const parts = { shapes: measureShapes, again: measureAgain, scale: measureScale, memory: measureMemory };
for (const [name, measure] of Object.entries(parts)) if ((process.argv[2] ?? name) === name) measure();
