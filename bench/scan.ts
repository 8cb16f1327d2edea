/**
 * How fast a scan is: npx tsx bench/scan.ts [FOLDER]
 *
 * FOLDER holds Claude Code sessions, which are copied into a scratch home. Without it, 1,000 small ones are written.
 * Every figure is a whole process, the median of ROUNDS (3) taken in turn: its time on the clock, and on all cores
 * together. The baseline is a Node script that reads each file and parses each line. A first scan gets an empty trace
 * folder; a second gets the first's, after a line is added to one file.
 *
 * CCUSAGE and CODEBURN, if set, are the commands that start those programs. They read the same home, with empty caches
 * and their bundled prices, and ccusage's totals are set beside ours.
 */
import { spawnSync } from "node:child_process";
import { appendFileSync, copyFileSync, mkdirSync, mkdtempSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BIN, median, scratchFolder } from "./measure.ts";

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const BARE = `for (const name of fs.readdirSync(process.argv[1]))
  for (const line of fs.readFileSync(path.join(process.argv[1], name), "utf8").split("\\n")) try { if (line) JSON.parse(line) } catch {}`;
const REPORT_PEAK = `data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))`;

const home = scratchFolder();
const sessions = join(home, ".claude/projects/bench");
const emptyFolder = () => mkdtempSync(join(home, "empty-"));

function sessionOf(seed: number) {
  const messages = Array.from({ length: 10 }, (_, turn) => {
    const call = { type: "tool_use", id: `toolu_${seed}x${turn}`, name: "Read", input: { file_path: `m${turn}.ts` } };
    const usage = {
      input_tokens: 4,
      output_tokens: 50,
      cache_read_input_tokens: 900 * turn,
      cache_creation_input_tokens: 900,
    };
    const content = Array.from(
      { length: 80 },
      (_, at) => `${at}: export const item${seed}x${turn} = "shelf ${at}";`,
    ).join("\n");
    return [
      { role: "assistant", id: `msg_${seed}x${turn}`, model: "claude-sonnet-4-5", content: [call], usage },
      { role: "user", content: [{ type: "tool_result", tool_use_id: call.id, content }] },
    ];
  });
  const lines = [{ role: "user", content: `Review module ${seed}.` }, ...messages.flat()].map((message, at) => ({
    type: message.role,
    sessionId: `s${seed}`,
    uuid: `${seed}-${at}`,
    parentUuid: at === 0 ? null : `${seed}-${at - 1}`,
    timestamp: new Date(Date.UTC(2026, 2, 1, 0, seed, at)).toISOString(),
    message,
  }));
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

function fillHome(folder: string | undefined) {
  mkdirSync(sessions, { recursive: true });
  if (!folder) for (let at = 0; at < 1000; at++) writeFileSync(join(sessions, `${at}.jsonl`), sessionOf(at));
  const names = folder ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  for (const [at, name] of names.filter((name) => name.endsWith(".jsonl")).entries())
    copyFileSync(join(folder ?? "", name), join(sessions, `${at}.jsonl`));
}

/** The shell's `times` ends with its children's user and system time. */
function run(command: string[], variables: Record<string, string> = {}) {
  const env = { PATH: process.env.PATH, HOME: home, ...variables };
  const started = performance.now();
  const script = '"$@"; code=$?; times >&2; exit $code';
  const { status, stdout, stderr } = spawnSync("sh", ["-c", script, "sh", ...command], {
    env,
    encoding: "utf8",
    maxBuffer: 1 << 30,
  });
  if (status !== 0) throw new Error(`${command.join(" ")} exited with ${status}: ${stderr}`);
  const times = [...stderr.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  const cpu = times.reduce((sum, [, minutes, seconds]) => sum + Number(minutes) * 60 + Number(seconds), 0);
  return { clock: (performance.now() - started) / 1000, cpu, stdout, stderr };
}

let dir = "";
const SCAN = [process.execPath, "--import", REPORT_PEAK, BIN, "scan", "--local", "--json", "--fail-on", "none"];
const { CCUSAGE, CODEBURN } = process.env;

const works: Record<string, () => ReturnType<typeof run>> = {
  "read and parse": () => run([process.execPath, "-e", BARE, sessions]),
  "first scan"() {
    dir = emptyFolder();
    return run(SCAN, { TURNSCOPE_DIR: dir });
  },
  "second scan"() {
    appendFileSync(join(sessions, "0.jsonl"), "\n");
    return run(SCAN, { TURNSCOPE_DIR: dir });
  },
};
if (CCUSAGE) works.ccusage = () => run([...CCUSAGE.split(" "), "claude", "daily", "--offline", "--json"]);
if (CODEBURN)
  works.CodeBurn = () => {
    // With a fresh list of prices, even an empty one, it downloads none.
    const cache = emptyFolder();
    writeFileSync(join(cache, "litellm-pricing.json"), JSON.stringify({ timestamp: Date.now(), data: {} }));
    const report = ["report", "--provider", "claude", "--from", "2025-01-01", "--format", "json"];
    return run([...CODEBURN.split(" "), ...report], { CODEBURN_CACHE_DIR: cache });
  };

fillHome(process.argv[2]);
const megabytes = (folder: string) =>
  (readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0) / 1e6).toFixed(1);
console.log(`${readdirSync(sessions).length} sessions, ${megabytes(sessions)} MB`);

const rounds = Array.from({ length: ROUNDS }, () =>
  Object.fromEntries(Object.entries(works).map(([name, work]) => [name, work()])),
);
for (const name of Object.keys(works)) {
  const figures = (["clock", "cpu"] as const).map((measure) => {
    const [own, baseline] = [name, "read and parse"].map((each) => median(rounds.map((round) => round[each][measure])));
    return `${measure} ${own.toFixed(2).padStart(6)} s ${(own / baseline).toFixed(1).padStart(5)}×`;
  });
  console.log(name.padEnd(16), figures.join("   "));
}
console.log("Targets: a first scan in 2×, and ahead of the other two; a second of 1,000 runs in 1 s.");

const [last] = rounds.slice(-1);
const peak = Math.max(...(last["first scan"].stderr.match(/^\d+$/gm) ?? []).map(Number));
console.log(`Peak memory ${Math.round(peak / 1000)} MB, and ${megabytes(dir)} MB written.`);
const { tokens, dollars } = JSON.parse(last["first scan"].stdout).totals;
console.log("Input, output, read, written, dollars");
console.log("  Turnscope", tokens.input, tokens.output, tokens.cacheRead, tokens.cacheWrite, dollars?.toFixed(2));
if (last.ccusage) {
  const { inputTokens, outputTokens, cacheReadTokens, cacheCreationTokens, totalCost } = JSON.parse(
    last.ccusage.stdout,
  ).totals;
  console.log("  ccusage  ", inputTokens, outputTokens, cacheReadTokens, cacheCreationTokens, totalCost.toFixed(2));
}
if (last.CodeBurn) console.log("  CodeBurn ", JSON.stringify(JSON.parse(last.CodeBurn.stdout).overview));
