/**
 * How quick the TUI is: npx tsx bench/tui.ts
 *
 * The built program runs in a pseudo-terminal of 200×50, on indexed runs of 100 and of 10,000 turns. Two have our
 * agent's shape, where each request stands alone, and two a history that grows each turn. All loop at their end.
 *
 * First frame: from spawn until the diagnosis has been written, and until a key typed ahead has been answered. The
 * baseline is an Ink app that draws one word, bundled in the same way. Medians of 15, taken in turn. Target: 1.5 times.
 * The key is typed before the program has started, so one that is lost would hang the benchmark.
 *
 * Key to frame: from writing a key until the frame that answers it has been read, over 300 keys that move, jump and
 * change tabs. The baseline is an Ink app that only scrolls 48 plain rows of <Text>. Target: 1.2 times.
 */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import * as esbuild from "esbuild";
import { spawn } from "node-pty";
import { build, nodeBundle } from "../scripts/build.mjs";
import type { Message } from "../src/trace/message.ts";
import { createRun } from "../src/trace/writer.ts";
import { blindClick, progress, writeRun } from "../test/tui/runs.ts";
import { BIN, median, percentile, scratchFolder } from "./measure.ts";

// Ink brackets each frame as a synchronised update.
const FRAME = "│.*\x1b\\[\\?2026l";
const LOOP_TURNS = 40;
const STARTS = 15;
// Each of these changes the screen.
const KEYS = "kkkkkkkkkk2k3k4k1bbjjjjgjjjjGk".repeat(10);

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

function launch(args: string[]) {
  const child = spawn(process.execPath, args, { name: "xterm-256color", cols: 200, rows: 50, env });
  /** The time at which the output from now on first matches. */
  const until = (pattern: string) =>
    new Promise<number>((resolve) => {
      let output = "";
      const listener = child.onData((data) => {
        output += data;
        if (!new RegExp(pattern, "s").test(output)) return;
        listener.dispose();
        resolve(performance.now());
      });
    });
  const close = () =>
    new Promise((resolve) => {
      child.onExit(resolve);
      child.kill("SIGKILL");
    });
  return { child, until, close };
}

async function timeStart(args: string[], shown: string, answer?: string) {
  const started = performance.now();
  const { child, until, close } = launch(args);
  if (answer) child.write("?");
  const [frame, key] = (await Promise.all([until(shown), until(answer ?? shown)])).map((time) => time - started);
  await close();
  return { frame, key };
}

async function timeKeys(args: string[], ready: string) {
  const { child, until, close } = launch(args);
  await until(ready);
  const times = [];
  for (const key of KEYS) {
    await setTimeout(30);
    const pressed = performance.now();
    child.write(key);
    times.push((await until(FRAME)) - pressed);
  }
  await close();
  return [median(times), percentile(times, 0.95)];
}

function report(name: string, baselines: number[], times: number[]) {
  const figures = times.map((ms, at) => `${ms.toFixed(1).padStart(8)} ms  ${(ms / baselines[at]).toFixed(2)}×`);
  console.log(`  ${name.padEnd(30)}${figures.join("")}`);
}

type Subject = { name: string; args: string[] };

async function firstFrames(runs: Subject[]) {
  const empty = await inkApp("empty", "render(<Text>ready</Text>); setInterval(() => {}, 1000);");
  const baselines = [];
  const timed = runs.map((run) => ({ ...run, frames: [] as number[], keys: [] as number[] }));
  for (let round = 0; round < STARTS; round++) {
    baselines.push((await timeStart(empty, "ready")).frame);
    for (const { args, frames, keys } of timed) {
      const { frame, key } = await timeStart(args, "LOOP", "Keys");
      frames.push(frame);
      keys.push(key);
    }
  }
  const baseline = median(baselines);
  console.log("First frame, and first key answered");
  report("empty Ink app", [baseline], [baseline]);
  for (const { name, frames, keys } of timed) report(name, [baseline, baseline], [median(frames), median(keys)]);
}

async function keyToFrame(runs: Subject[]) {
  const scroller = await inkApp(
    "scroller",
    `function App() {
      const [top, setTop] = useState(0);
      useInput(() => setTop(top + 1));
      return Array.from({ length: 48 }, (_, at) => <Text key={at}>{top + at} │ {"ready ".repeat(25)}</Text>);
    }
    render(<App />, { maxFps: 1000 });`,
  );
  const baseline = await timeKeys(scroller, "ready");
  console.log("Key to frame, median and 95th percentile");
  report("Ink scrolling <Text> rows", baseline, baseline);
  for (const { name, args } of runs) report(name, baseline, await timeKeys(args, " quit"));
}

await build();
const runs = [100, 10_000].flatMap((turns) => [
  { name: `agent, ${turns} turns`, args: [BIN, "view", agentRun(turns)] },
  { name: `growing history, ${turns} turns`, args: [BIN, "view", growingRun(turns)] },
]);
execFileSync(process.execPath, [BIN, "ls"], { env });
await firstFrames(runs);
await keyToFrame(runs);
