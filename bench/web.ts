/** The time to export a growing history as HTML at two lengths, and how the viewer keeps up with the longer one. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium, type Page } from "playwright";
import { ensureBrowser } from "../src/browser/find.ts";
import type { Message } from "../src/trace/message.ts";
import { createRun } from "../src/trace/writer.ts";
import { BIN, median, scratchFolder } from "./measure.ts";

const [SHORT, LONG, ROUNDS] = [1000, 10_000, 3];
const dir = scratchFolder();
const env = { ...process.env, TURNSCOPE_DIR: dir };
const reportOf = (id: string) => join(dir, `${id}.html`);

function growingRun(turns: number): string {
  const writer = createRun(`growing-${turns}`, { source: "import", fidelity: "exact" }, { dir, bulk: true });
  let messages: Message[] = [{ role: "user", text: "Read every file." }];
  for (let turn = 1; turn <= turns; turn++) {
    const toolCalls = [{ id: `call_${turn}`, name: "read", args: { path: `file-${turn}.txt` } }];
    const keep = turn > 1 ? 2 * turn - 3 : undefined;
    writer.append({ type: "turn", keep, input: { messages }, reply: { text: "", toolCalls } });
    messages = [
      { role: "assistant", text: "", toolCalls },
      { role: "tool", callId: `call_${turn}`, text: `Contents of file-${turn}.txt: ${`word${turn} `.repeat(40)}` },
    ];
  }
  writer.close();
  return writer.id;
}

/** Processor seconds, which a busy machine changes little. */
function exportTime(id: string): number {
  const tell = "data:text/javascript,process.on('exit',()=>console.log(JSON.stringify(process.cpuUsage())))";
  const printed = execFileSync(process.execPath, ["--import", tell, BIN, "export", id, "--out", reportOf(id)], { env });
  const { user, system } = JSON.parse(String(printed).trim().split("\n").at(-1) ?? "");
  return (user + system) / 1e6;
}

/** For each step, the milliseconds until it shows, and in brackets those that the page's own thread worked. */
async function useViewer(page: Page, address: string): Promise<Record<string, string>> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const worked = async () =>
    (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration")?.value ?? 0;
  const steps: [name: string, act: () => Promise<unknown>, shows: string][] = [
    ["open", () => page.goto(address), "Input 1 → 2"],
    [
      "scroll",
      () => page.locator(".rows").evaluate((list) => list.scrollTo(0, list.scrollHeight / 2)),
      "file-5005.txt",
    ],
    ["last turn", () => page.keyboard.press("G"), `Turn ${LONG}`],
    ["turn before", () => page.keyboard.press("k"), `Input ${LONG - 1} → ${LONG}`],
    [
      "search",
      () =>
        page
          .getByRole("searchbox")
          .fill("contents of")
          .then(() => page.keyboard.press("Enter")),
      "9,999 matches",
    ],
  ];
  const times: Record<string, string> = {};
  for (const [name, act, shows] of steps) {
    const [started, before] = [performance.now(), await worked()];
    await act();
    await page.waitForFunction((text) => document.getElementById("root")?.textContent?.includes(text), shows);
    times[name] = `${Math.round(performance.now() - started)} (${Math.round(1000 * ((await worked()) - before))})`;
  }
  return times;
}

const [short, long] = [growingRun(SHORT), growingRun(LONG)];
const rounds = Array.from({ length: ROUNDS }, () => [short, long].map(exportTime));
const medianOf = (at: number) => median(rounds.map((round) => round[at]));
console.table(
  [short, long].map((id, at) => ({
    turns: [SHORT, LONG][at],
    "first export, s": rounds[0][at].toFixed(2),
    "median, s": medianOf(at).toFixed(2),
    MB: (statSync(reportOf(id)).size / 1e6).toFixed(1),
  })),
);
console.log(`Ten times the turns: ${(medianOf(1) / medianOf(0)).toFixed(1)}× the time (target 11×)`);

const server = spawn(process.execPath, [BIN, "serve", long], { env, stdio: ["ignore", "pipe", "ignore"] });
const browser = await chromium.launch({ executablePath: await ensureBrowser() });
try {
  const served = String(await once(server.stdout, "data")).trim();
  console.table({
    served: await useViewer(await browser.newPage(), served),
    report: await useViewer(await browser.newPage(), pathToFileURL(reportOf(long)).href),
  });
} finally {
  server.kill("SIGINT");
  await browser.close();
}
