/**
 * How quick the TUI is: npx tsx bench/tui.ts
 *
 * The built program runs in a pseudo-terminal of 200×50, on indexed runs of 100 and of 10,000 turns. Two have our
 * agent's shape, where each request stands alone, and two a history that grows each turn. All loop at their end.
 *
 * First frame: from spawn until the diagnosis has been written, and until a key typed ahead has been answered. The
 * baseline is an Ink app that draws one word, bundled in the same way. Medians of 15. Target: 1.5 times. The key is
 * typed before the program has started, so one that is lost would hang the benchmark. To show Ink's own share, an app
 * that draws a screen of plain rows is timed too.
 *
 * Key to frame: from writing a key until the frame that answers it has been read, over 300 keys that move, jump and
 * change tabs. The baseline is an Ink app that only scrolls those 48 rows of <Text>. Target: 1.2 times.
 *
 * The programs take turns. Beside each time is, on Linux, the CPU time of the main thread, which a busy machine
 * disturbs less. `npx tsx bench/tui.ts 5` takes five starts, and a third of the keys.
 */
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import * as esbuild from "esbuild";
import { spawn } from "node-pty";
import { build, nodeBundle } from "../scripts/build.mjs";
import type { Message } from "../src/trace/message.ts";
import { createRun } from "../src/trace/writer.ts";
import { blindClick, progress, writeRun } from "../test/tui/runs.ts";
import { BIN, percentile, scratchFolder } from "./measure.ts";

// Ink brackets each frame as a synchronised update.
const FRAME = "│.*\x1b\\[\\?2026l";
const LOOP_TURNS = 40;
const STARTS = Number(process.argv[2] ?? 15);
// Each of these changes the screen.
const KEYS = "kkkkkkkkkk2k3k4k1bbjjjjgjjjjGk".repeat(Math.ceil((STARTS * 2) / 3));

const dir = scratchFolder();
const env = { PATH: process.env.PATH, TURNSCOPE_DIR: dir };

function listing(seed: number, lines: number) {
  const item = (at: number) => `[e${at}] link "Item ${seed + at} of the catalogue" near="Shelf ${at}"`;
  return Array.from({ length: lines }, (_, at) => item(at)).join("\n");
}

function agentRun(turns: number) {
  const steps = Array.from({ length: turns - LOOP_TURNS }, (_, at) => ({
    ...progress(`n${at}`),
    page: listing(at, 60),
  }));
  return writeRun(dir, "agent", [...steps, ...Array.from({ length: LOOP_TURNS }, (_, at) => blindClick(at))]).id;
}

function growingRun(turns: number) {
  const writer = createRun("growing", { source: "import", fidelity: "exact" }, { dir, bulk: true });
  let messages: Message[] = [{ role: "user", text: "Read the catalogue." }];
  for (let at = 0, keep = 0; at < turns; at++) {
    const page = Math.min(at, turns - LOOP_TURNS);
    const toolCalls = [{ id: `call_${at}`, name: "read", args: { page } }];
    writer.append({ type: "turn", keep, input: { messages }, reply: { text: "", toolCalls } });
    keep += messages.length;
    const result: Message = { role: "tool", callId: `call_${at}`, toolName: "read", text: listing(page, 20) };
    messages = [{ role: "assistant", text: "", toolCalls }, result];
  }
  writer.close();
  return writer.id;
}

async function inkApp(name: string, body: string) {
  const contents = `import { useState } from "react"; import { render, Text, useInput } from "ink"; ${body}`;
  const stdin = { contents, loader: "tsx", resolveDir: import.meta.dirname } as const;
  const outdir = join(dir, name);
  await esbuild.build({ ...nodeBundle, stdin, jsx: "automatic", outdir, outExtension: { ".js": ".mjs" } });
  return [join(outdir, "stdin.mjs")];
}

type Time = { wall: number; cpu: number };
type Subject = { name: string; args: string[]; shown: string };

function timeOf(pid: number): Time {
  const statistics = `/proc/${pid}/schedstat`;
  const cpu = existsSync(statistics) ? Number.parseInt(readFileSync(statistics, "utf8"), 10) / 1e6 : Number.NaN;
  return { wall: performance.now(), cpu };
}

function launch({ args }: Subject) {
  let since: Time = { wall: performance.now(), cpu: 0 };
  const child = spawn(process.execPath, args, { name: "xterm-256color", cols: 200, rows: 50, env });
  /** The time from the start, or from the last `press`, until the output from now on matches. */
  const until = (pattern: string) =>
    new Promise<Time>((resolve) => {
      let output = "";
      const listener = child.onData((data) => {
        output += data;
        if (!new RegExp(pattern, "s").test(output)) return;
        listener.dispose();
        const { wall, cpu } = timeOf(child.pid);
        resolve({ wall: wall - since.wall, cpu: cpu - since.cpu });
      });
    });
  function press(key: string) {
    since = timeOf(child.pid);
    child.write(key);
    return until(FRAME);
  }
  const close = () =>
    new Promise((resolve) => {
      child.onExit(resolve);
      child.kill("SIGKILL");
    });
  return { child, until, press, close };
}

/** The first row is the baseline. */
function report(title: string, rows: [name: string, times: Time[]][], share = 0.5) {
  const figure = (times: Time[], clock: keyof Time) =>
    percentile(
      times.map((time) => time[clock]),
      share,
    );
  console.log(title);
  for (const [name, times] of rows) {
    const cells = (["wall", "cpu"] as const).map((clock) => {
      const ms = figure(times, clock);
      return `  ${clock} ${ms.toFixed(1).padStart(7)} ms ${(ms / figure(rows[0][1], clock)).toFixed(2)}×`;
    });
    console.log(`  ${name.padEnd(30)}${cells.join("")}`);
  }
}

async function firstFrames(subjects: Subject[], answering: Subject[]) {
  const timed = subjects.map((subject) => ({ subject, frames: [] as Time[], keys: [] as Time[] }));
  for (let round = 0; round < STARTS; round++) {
    for (const { subject, frames, keys } of timed) {
      const { child, until, close } = launch(subject);
      const isAsked = answering.includes(subject);
      if (isAsked) child.write("?");
      const [frame, key] = await Promise.all([until(subject.shown), until(isAsked ? "Keys" : subject.shown)]);
      frames.push(frame);
      keys.push(key);
      await close();
    }
  }
  report(
    "First frame",
    timed.map(({ subject, frames }) => [subject.name, frames]),
  );
  report(
    "A key typed ahead, answered",
    timed.map(({ subject, keys }) => [subject.name, keys]),
  );
}

async function keyToFrame(subjects: Subject[]) {
  const apps = subjects.map((subject) => ({ ...subject, ...launch(subject), times: [] as Time[] }));
  await Promise.all(apps.map(({ until }) => until(FRAME)));
  for (const key of KEYS) {
    for (const { press, times } of apps) {
      await setTimeout(10);
      times.push(await press(key));
    }
  }
  await Promise.all(apps.map(({ close }) => close()));
  const rows = apps.map(({ name, times }): [string, Time[]] => [name, times]);
  report("Key to frame, median", rows);
  report("Key to frame, 95th percentile", rows, 0.95);
}

const EMPTY = "render(<Text>ready</Text>); setInterval(() => {}, 1000);";
const SCROLLER = `function App() {
  const [top, setTop] = useState(0);
  useInput(() => setTop((top) => top + 1));
  return Array.from({ length: 48 }, (_, at) => <Text key={at}>{top + at} │ {"ready ".repeat(25)}</Text>);
}
render(<App />, { maxFps: 1000 });`;

await build();
const empty = { name: "empty Ink app", args: await inkApp("empty", EMPTY), shown: "ready" };
const scroller = { name: "Ink, 48 plain rows", args: await inkApp("scroller", SCROLLER), shown: "ready" };
const runs = [100, 10_000].flatMap((turns) => [
  { name: `agent, ${turns} turns`, args: [BIN, "view", agentRun(turns)], shown: "LOOP" },
  { name: `growing history, ${turns} turns`, args: [BIN, "view", growingRun(turns)], shown: "LOOP" },
]);
execFileSync(process.execPath, [BIN, "ls"], { env });
await firstFrames([empty, scroller, ...runs], runs);
await keyToFrame([scroller, ...runs]);
