/**
 * How the built program copes with big logs: npx tsx bench/logs.ts
 *
 * Every figure is a whole process, on logs that are written here. "First" runs get an empty trace folder, so they
 * read, convert, index and analyse. Times are medians of 3 (15 for the second time), taken in turn with their baseline.
 *
 * - The growing log has a line per OpenAI call, each resending the history, with results of about 600 bytes.
 *   Its baselines are a Node script that reads the file and parses each line, and `jq -c .`.
 * - The growing prompt is the same history as one text, which grows at its end.
 * - Ten times the turns: a list of chat messages, a line each, of 10,000 and of 100,000 turns.
 * - Memory is the peak resident size, once for each of two 1 GB logs: the growing one, and one whose every prompt is new.
 * - Disk is the imported run's folder over its distinct content: each message once, as the log spells it.
 */
import { spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readdirSync, rmSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { build } from "../scripts/build.mjs";
import { BIN, medians, scratchFolder } from "./measure.ts";

const MB = 1e6;
const ROUNDS = 3;
const BARE = `for (const line of require("fs").readFileSync(process.argv[1], "utf8").split("\\n")) if (line) JSON.parse(line)`;
const REPORT_PEAK = `data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))`;

const scratch = scratchFolder();
const emptyFolder = () => mkdtempSync(join(scratch, "traces-"));

function listing(seed: number, lines: number) {
  return Array.from(
    { length: lines },
    (_, at) => `${at}: export const item${seed}x${at} = "shelf ${(seed * 31 + at) % 997}";`,
  ).join("\n");
}

function exchange(turn: number, lines = 15) {
  const call = {
    id: `call_${turn}`,
    type: "function",
    function: { name: "read_file", arguments: `{"path":"src/m${turn}.ts"}` },
  };
  return [
    { role: "assistant", content: null, tool_calls: [call] },
    { role: "tool", tool_call_id: call.id, content: listing(turn, lines) },
  ];
}

const OPENING = [
  { role: "system", content: "Use the tools." },
  { role: "user", content: "Review the code." },
];

function* growingCalls() {
  let history = JSON.stringify(OPENING).slice(1, -1);
  for (let turn = 0; ; turn++) {
    const [reply, result] = exchange(turn).map((message) => JSON.stringify(message));
    yield `{"timestamp":${1_767_000_000 + turn},"request":{"model":"m","messages":[${history}]},"response":{"choices":[{"message":${reply}}]}}`;
    history += `,${reply},${result}`;
  }
}

function* freshPrompts() {
  for (let turn = 0; ; turn++)
    yield JSON.stringify({ prompt: listing(turn, 500), tool_calls: [{ name: "open", args: { page: turn } }] });
}

function* growingPrompt() {
  let prompt = "Review the code.";
  for (let turn = 0; ; turn++) {
    yield JSON.stringify({ prompt, tool_calls: [{ name: "open", args: { page: turn } }] });
    prompt += `\n${listing(turn, 15)}`;
  }
}

function* chatMessages(turns: number) {
  yield* OPENING.map((message) => JSON.stringify(message));
  for (let turn = 0; turn < turns; turn++) yield* exchange(turn, 3).map((message) => JSON.stringify(message));
}

function writeLog(name: string, lines: Iterable<string>, bytes = Number.POSITIVE_INFINITY) {
  const path = join(scratch, `${name}.jsonl`);
  const fd = openSync(path, "w");
  let [size, lastLine] = [0, 0];
  for (const line of lines) {
    lastLine = writeSync(fd, `${line}\n`);
    size += lastLine;
    if (size >= bytes) break;
  }
  closeSync(fd);
  return { path, lastLine };
}

function run(program: string, args: string[], dir?: string) {
  const env = { PATH: process.env.PATH, TURNSCOPE_DIR: dir };
  const { status, stderr } = spawnSync(program, args, { env, stdio: ["ignore", "ignore", "pipe"], encoding: "utf8" });
  if (status !== 0) throw new Error(`${args.join(" ")} exited with ${status}: ${stderr}`);
  return stderr;
}

const node = (...args: string[]) => run(process.execPath, args);
const turnscope = (dir: string, ...args: string[]) => run(process.execPath, [BIN, ...args], dir);
const firstCheck = (path: string) => () => turnscope(emptyFolder(), "check", path);

function report(work: string, [figure, baseline]: number[], unit: string, against: string, target: number) {
  const ratio = figure / baseline;
  const amounts = `${Math.round(figure)} ${unit} against ${Math.round(baseline)} ${unit} (${against})`;
  console.log(
    `${work.padEnd(34)} ${ratio.toFixed(2).padStart(5)}×  target ${target}×  ${ratio <= target ? "met   " : "MISSED"}  ${amounts}`,
  );
}

function sizeOf(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter(
    (name) => !name.startsWith("index.sqlite"),
  );
  return paths
    .map((name) => statSync(join(folder, name)))
    .reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0);
}

function measureGrowingLog() {
  const { path, lastLine } = writeLog("growing", growingCalls(), 100 * MB);
  const tenth = writeLog("tenth", growingCalls(), 10 * MB).path;
  const [check, bare, small] = medians(ROUNDS, firstCheck(path), () => node("-e", BARE, path), firstCheck(tenth));
  report("first check, 100 MB", [check, bare], "ms", "read and parse", 1.5);
  if (spawnSync("jq", ["--version"]).error) console.log("jq is not installed, so that baseline is left out.");
  else
    report("first check, 100 MB", [check, ...medians(ROUNDS, () => run("jq", ["-c", ".", path]))], "ms", "jq -c .", 1);
  report("ten times the bytes", [check, small], "ms", "10 MB", 11);

  const dir = emptyFolder();
  turnscope(dir, "check", path);
  const [diff, show, idle] = medians(
    15,
    () => turnscope(dir, "diff", path, "400"),
    () => turnscope(dir, "show", path, "400"),
    () => node("-e", "0"),
  );
  report("second diff", [diff, idle], "ms", "node -e 0", 4);
  report("second show", [show, idle], "ms", "node -e 0", 4);

  const kept = emptyFolder();
  turnscope(kept, "import", path);
  // The last line holds every message once.
  report("imported, on disk", [sizeOf(kept) / 1e3, lastLine / 1e3], "kB", "distinct content", 3);
}

function measureGrowingPrompt() {
  const { path, lastLine } = writeLog("prompt", growingPrompt(), 100 * MB);
  const times = medians(ROUNDS, firstCheck(path), () => node("-e", BARE, path));
  report("first check, one growing prompt", times, "ms", "read and parse", 2.5);
  const kept = emptyFolder();
  turnscope(kept, "import", path);
  report("the same, on disk", [sizeOf(kept) / 1e3, lastLine / 1e3], "kB", "distinct content", 3);
}

function measureTurns() {
  const [many, few] = [100_000, 10_000].map((turns) => firstCheck(writeLog(`chat-${turns}`, chatMessages(turns)).path));
  report("ten times the turns", medians(ROUNDS, many, few), "ms", "10,000 turns", 11);
}

function measureMemory(name: string, lines: Iterable<string>) {
  const { path } = writeLog(name, lines, 1000 * MB);
  const dir = emptyFolder();
  const kibibytes = Number(
    run(process.execPath, ["--import", REPORT_PEAK, BIN, "check", path], dir).trim().split("\n").at(-1),
  );
  report(`memory, 1 GB, ${name}`, [(kibibytes * 1024) / MB, 400], "MB", "the limit", 1);
  for (const big of [path, dir]) rmSync(big, { recursive: true });
}

await build();
measureGrowingLog();
measureGrowingPrompt();
measureTurns();
measureMemory("growing", growingCalls());
measureMemory("all new", freshPrompts());
