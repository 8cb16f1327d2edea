/**
 * What the recording proxy adds to a model call: `npx tsx bench/proxy.ts`, after a build.
 *
 * The built `turnscope proxy` stands before a loopback server that answers at once. One client, on kept-alive
 * connections, sends each request directly (the baseline) and through the proxy, in alternating order and with no
 * pause, so the recorder is always at work on earlier calls. The figures are medians of 400 calls, after 100 to warm
 * up. For a stream it is the time to the first event. Last, 50 calls go at once, and the stored turns are counted.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { BIN, median, scratchFolder } from "./measure.ts";

const WARM_UP = 100;
const CALLS = 400;
const AT_ONCE = 50;
const CASES = [
  { name: "2 KB request", kilobytes: 2, stream: false },
  { name: "100 KB request", kilobytes: 100, stream: false },
  { name: "20 KB, streamed", kilobytes: 20, stream: true },
];

const agent = new Agent({ keepAlive: true });

const upstream = createServer((incoming, response) => {
  incoming.resume().on("end", () => {
    if (incoming.headers.accept !== "text/event-stream") {
      response.end(JSON.stringify({ choices: [{ message: { content: "Done." }, finish_reason: "stop" }] }));
      return;
    }
    const event = (choice: object) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`;
    response.setHeader("content-type", "text/event-stream");
    for (let word = 0; word < 50; word++) response.write(event({ delta: { content: "word " } }));
    response.end(`${event({ delta: {}, finish_reason: "stop" })}data: [DONE]\n\n`);
  });
});

function bodyOf(kilobytes: number, call: number): string {
  const history = Array.from({ length: kilobytes }, (_, step) => ({
    role: step % 2 === 0 ? "user" : "assistant",
    content: `Step ${step}. ${"The page lists a few more things. ".repeat(29)}`,
  }));
  return JSON.stringify({ model: "bench", messages: [...history, { role: "user", content: `Call ${call}` }] });
}

function time(base: string, body: string, stream: boolean): Promise<number> {
  const headers = { accept: stream ? "text/event-stream" : "application/json" };
  return new Promise((resolve, reject) => {
    const start = performance.now();
    request(`${base}/chat/completions`, { method: "POST", agent, headers }, (response) => {
      let firstAt = 0;
      response.on("data", () => (firstAt ||= performance.now()));
      response.on("end", () => resolve((stream ? firstAt : performance.now()) - start));
    })
      .on("error", reject)
      .end(body);
  });
}

await once(upstream.listen(0, "127.0.0.1"), "listening");
const direct = `http://127.0.0.1:${(upstream.address() as AddressInfo).port}`;
const dir = scratchFolder();
const bases = ["OPENAI_BASE_URL", "GROQ_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"];
const proxy = spawn(process.execPath, [BIN, "proxy", "--json"], {
  cwd: dir,
  env: { TURNSCOPE_DIR: dir, ...Object.fromEntries(bases.map((name) => [name, direct])) },
  stdio: ["ignore", "pipe", "ignore"],
});
const { variables, path } = JSON.parse(String(await once(proxy.stdout, "data")));
const proxied: string = variables.OPENAI_BASE_URL;

const rows: Record<string, Record<string, number>> = {};
for (const { name, kilobytes, stream } of CASES) {
  const times = new Map([direct, proxied].map((base) => [base, [] as number[]]));
  for (let call = 0; call < WARM_UP + CALLS; call++) {
    const body = bodyOf(kilobytes, call);
    for (const base of call % 2 ? [direct, proxied] : [proxied, direct])
      times.get(base)?.push(await time(base, body, stream));
  }
  const [baseline = 0, through = 0] = [...times.values()].map((each) => median(each.slice(WARM_UP)));
  const figures = {
    "direct ms": baseline,
    "proxied ms": through,
    "added ms": through - baseline,
    ratio: through / baseline,
  };
  rows[name] = Object.fromEntries(Object.entries(figures).map(([label, figure]) => [label, Number(figure.toFixed(2))]));
}
console.table(rows);

await Promise.all(Array.from({ length: AT_ONCE }, (_, call) => time(proxied, bodyOf(20, call), true)));
proxy.kill("SIGINT");
await once(proxy, "exit");
const stored = readFileSync(path, "utf8").match(/^\{"type":"turn"/gm)?.length;
console.log(
  `${stored} of ${CASES.length * (WARM_UP + CALLS) + AT_ONCE} calls stored, the last ${AT_ONCE} made at once.`,
);

agent.destroy();
upstream.close();
