import { chromium } from "playwright";
import { expect, onTestFinished, test } from "vitest";
import { describeDecision } from "../../src/analysis/steps/decision.ts";
import { ensureBrowser } from "../../src/browser/find.ts";
import { turnsOf, upstream } from "../record/support.ts";
import { servePage } from "../support/site.ts";
import { type Move, provider } from "./provider.ts";
import { python, sandbox } from "./support.ts";

/** A person sees the button turn green. No page view that is made of roles and text does. */
const PAGE = `<title>Checkout</title><style>.chosen { background: green; color: white }</style>
  <h1>Checkout</h1><button onclick="this.classList.toggle('chosen')">Gift wrap</button>`;

const CLICKS = 5;

/** Gives its debugging address. */
async function startBrowser(wall: string) {
  const spare = await upstream();
  spare.close();
  const args = [`--remote-debugging-port=${new URL(spare.url).port}`, `--proxy-server=${wall}`];
  const browser = await chromium.launch({ executablePath: await ensureBrowser(), args });
  onTestFinished(() => browser.close());
  return spare.url;
}

const lastMatch = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].at(-1)?.[1];
const kindsIn = ({ findings }) => findings.map(({ kind }) => kind);
const blindSpotIn = ({ findings }) => findings.find(({ kind }) => kind === "blind-spot")?.summary;

test.each([
  ["alone, its loop is found", false],
  ["with --browser, its blind spot is named too", true],
])("browser-use: %s, and it plays back", async (_, isWatched) => {
  const server = await provider((request, { replies }) => {
    const click = { index: Number(lastMatch(request, /\[(\d+)\]<button/g)) };
    const action = replies < CLICKS ? { click } : { done: { text: "I gave up.", success: false } };
    return { text: JSON.stringify({ evaluation_previous_goal: "", memory: "", next_goal: "Wrap", action: [action] }) };
  });
  const [box, page] = await Promise.all([sandbox(server.env), servePage(PAGE)]);
  const agent = (cdp: string) => ["--", ...python("browser-use", "with_browser_use.py"), cdp, page];

  const cdp = await startBrowser(box.wall);
  const recorded = await box.turnscope("record", ...(isWatched ? ["--browser", cdp] : []), ...agent(cdp));

  expect(server.faults).toEqual([]);
  expect(recorded, recorded.stderr).toMatchObject({ code: 0, turns: CLICKS + 1, unstored: {} });
  const decisions = (await turnsOf(box.traces)).map(({ reply }) => describeDecision(reply).split(" ")[0]);
  expect(decisions).toEqual([...Array(CLICKS).fill("click"), "done"]);
  expect(kindsIn(recorded)).toContain("loop");
  expect(blindSpotIn(recorded)).toEqual(isWatched ? expect.stringMatching(/Gift wrap.*chosen/s) : undefined);

  // Its prompts name each tab by a random id.
  const again = agent(await startBrowser(box.wall));
  const played = await box.turnscope("record", "--playback", recorded.run, "--loose", ...again);

  expect(played, played.stderr).toMatchObject({ code: 0, playback: { played: CLICKS + 1, missed: 0 } });
});

test("Playwright MCP: a loop of clicks and snapshots is found with its blind spot, and plays back", async () => {
  const page = await servePage(PAGE);
  const server = await provider((request, { calls }): Move => {
    if (calls === 0) return { name: "browser_navigate", args: { url: page } };
    if (calls > 2 * CLICKS) return { text: "I gave up." };
    if (calls % 2 === 1) return { name: "browser_snapshot", args: {} };
    return { name: "browser_click", args: { target: lastMatch(request, /Gift wrap\\" (?:\[active\] )?\[ref=(\w+)/g) } };
  });
  const box = await sandbox(server.env);
  const agent = (cdp: string) => ["--", ...box.node("with-playwright-mcp.mjs"), cdp];

  const cdp = await startBrowser(box.wall);
  const recorded = await box.turnscope("record", "--browser", cdp, ...agent(cdp));

  expect(server.faults).toEqual([]);
  expect(recorded, recorded.stderr).toMatchObject({ code: 0, turns: 2 * CLICKS + 2 });
  expect(kindsIn(recorded)).toContain("loop");
  expect(blindSpotIn(recorded)).toMatch(/Gift wrap.*chosen/s);

  const again = agent(await startBrowser(box.wall));
  const played = await box.turnscope("record", "--playback", recorded.run, "--masked", ...again);

  expect(played, played.stderr).toMatchObject({ code: 0, playback: { played: recorded.turns, missed: 0 } });
});

test("Stagehand is recorded, and plays back", async () => {
  const server = await provider((request) => {
    const elementId = lastMatch(request, /\[([\d-]+)\] button/g);
    const action = { elementId, description: "Gift wrap", method: "click", arguments: [] };
    return { text: JSON.stringify({ action, twoStep: false }) };
  });
  const box = await sandbox(server.env);
  const agent = ["--", ...box.node("with-stagehand.mjs"), await ensureBrowser(), await servePage(PAGE)];

  const recorded = await box.turnscope("record", ...agent);

  expect(server.faults).toEqual([]);
  expect(recorded, recorded.stderr).toMatchObject({ code: 0, turns: 1, findings: [] });
  expect(recorded.stderr).toContain("class: chosen");
  expect((await turnsOf(box.traces))[0].input.messages.at(-1)?.text).toContain("button: Gift wrap");

  const played = await box.turnscope("record", "--playback", recorded.run, "--loose", ...agent);

  expect(played, played.stderr).toMatchObject({ code: 0, playback: { played: 1, missed: 0 } });
  expect(played.stderr).toContain("class: chosen");
});
