/**
 * The proxy under more calls than it can store: `npx tsx bench/proxy-flood.ts`, after a build, on Linux.
 *
 * Clients send distinct requests with no pause, for ten seconds, through the built `turnscope proxy` to a loopback
 * server that answers at once. The proxy is then killed, or asked to stop, and the turns on disk are counted.
 */
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createReadStream, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { BIN, scratchFolder } from "./measure.ts";

const FLOOD_MS = 10_000;
const CASES = [
  { clients: 1, kilobytes: 1, signal: "SIGKILL" },
  { clients: 16, kilobytes: 200, signal: "SIGKILL" },
  { clients: 256, kilobytes: 200, signal: "SIGKILL" },
  { clients: 256, kilobytes: 200, signal: "SIGINT" },
] as const;

const reply = JSON.stringify({ choices: [{ message: { content: "Done." }, finish_reason: "stop" }] });
const upstream = createServer((incoming, response) => incoming.resume().on("end", () => response.end(reply)));
await once(upstream.listen(0, "127.0.0.1"), "listening");
const OPENAI_BASE_URL = `http://127.0.0.1:${(upstream.address() as AddressInfo).port}`;

/** Gives the number of calls that were answered before the proxy went away. */
async function callUntilGone(base: string, kilobytes: number): Promise<number> {
  for (let answered = 0; ; answered++) {
    const content = randomBytes(kilobytes * 500).toString("hex");
    const body = JSON.stringify({ model: "bench", messages: [{ role: "user", content }] });
    const call = fetch(`${base}/chat/completions`, { method: "POST", body }).then((response) => response.text());
    if ((await call.catch(() => undefined)) !== reply) return answered;
  }
}

async function repliesIn(path: string): Promise<number> {
  let replies = 0;
  for await (const line of createInterface(createReadStream(path))) if (line.includes('"reply":')) replies++;
  return replies;
}

const rows = [];
for (const { clients, kilobytes, signal } of CASES) {
  const cwd = scratchFolder();
  const proxy = spawn(process.execPath, [BIN, "proxy", "--json"], { cwd, env: { OPENAI_BASE_URL } });
  const { variables, path } = JSON.parse(String(await once(proxy.stdout, "data")));
  const callers = Array.from({ length: clients }, () => callUntilGone(variables.OPENAI_BASE_URL, kilobytes));
  await sleep(FLOOD_MS);

  const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${proxy.pid}/status`, "utf8"))?.[1]);
  const signalled = performance.now();
  proxy.kill(signal);
  await once(proxy, "exit");
  const stopMs = Math.round(performance.now() - signalled);
  const answered = (await Promise.all(callers)).reduce((sum, count) => sum + count);
  const lost = Math.max(0, answered - (await repliesIn(path)));
  rows.push({ clients, kilobytes, signal, answered, lost, "peak MB": Math.round(peak / 1024), "stop ms": stopMs });
}
console.table(rows);
upstream.close();
