/**
 * Our page view beside Playwright's AI snapshot, on any folder of pages: npx tsx bench/pages.ts [FOLDER]
 *
 * - Clicks come from the folder's `cases.json`, if it has one: `[{ page, click, selector?, expect }]`, where `expect`
 *   is "changed" or "unchanged". We see a change if the change line says so and the view differs. Playwright sees one
 *   if its snapshot differs a second after the click, refs and the focus mark aside.
 * - Size and time are taken on every `.html` file: tokens by the o200k tokenizer, and the median of 5 snapshots after
 *   one to warm up, in turn. Our time is capture and pruning. Each side has a Chromium of its own.
 */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "gpt-tokenizer";
import { launch } from "../src/browser/launch.ts";
import { openBrowser } from "../src/browser/session.ts";
import { DEFAULT_BUDGET, state } from "../src/page/pruners.ts";
import { elementNamed } from "../src/page/search.ts";
import { median } from "./measure.ts";
import { serveFolder } from "./serve-folder.ts";

type Case = { page: string; click: string; selector?: string; expect: "changed" | "unchanged" };

const ROUNDS = 5;
const folder = resolve(process.argv[2] ?? join(import.meta.dirname, "../test/fixtures/pages"));
const files = readdirSync(folder).filter((name) => name.endsWith(".html"));
if (files.length === 0) throw new Error(`There is no .html file in ${folder}.`);

const site = await serveFolder(folder);
const urlOf = (file: string) => `${site.url}/${encodeURIComponent(file)}`;
const session = await openBrowser({ url: urlOf(files[0]) });
const { browser, context } = await launch({});
const page = await context.newPage();

const ours = {
  name: "Turnscope",
  open: (file: string) => session.act({ name: "navigate", args: { url: urlOf(file) } }),
  view: async () => state(await session.snapshot(), { budget: DEFAULT_BUDGET }),
  async seesChange({ click }: Case) {
    const before = await ours.view();
    const target = elementNamed(await session.snapshot(), click);
    if (!target) throw new Error(`Nothing is called "${click}" in:\n${before}`);
    const { effect } = await session.act({ name: "click", args: { ref: target.ref } });
    return { saysSo: effect.changed, showsIt: before !== (await ours.view()) };
  },
};

const theirs = {
  name: "Playwright",
  open: (file: string) => page.goto(urlOf(file), { timeout: 120_000 }),
  view: () => page.ariaSnapshot({ mode: "ai" }),
  async seesChange({ click, selector }: Case) {
    const content = async () => (await theirs.view()).replace(/ \[(?:ref=\w+|active)\]/g, "");
    const before = await content();
    await (await locate(click, selector)).click({ force: true });
    await sleep(1000);
    const differs = before !== (await content());
    return { saysSo: differs, showsIt: differs };
  },
};

async function locate(text: string, selector?: string) {
  const frames = page.frames();
  const candidates = [
    ...frames.flatMap((frame) => (selector ? frame.locator(selector) : [])),
    ...frames.map((frame) => frame.getByText(text)),
  ];
  for (const candidate of candidates) if ((await candidate.count()) > 0) return candidate.first();
  throw new Error(`Playwright finds no "${text}" on ${page.url()}.`);
}

async function compareClicks(cases: Case[]) {
  const real = cases.filter(({ expect }) => expect === "changed").length;
  for (const side of [ours, theirs]) {
    const [blind, fooled]: string[][] = [[], []];
    for (const each of cases) {
      await side.open(each.page);
      const { saysSo, showsIt } = await side.seesChange(each);
      if (each.expect === "changed" && !(saysSo && showsIt)) blind.push(each.page);
      if (each.expect === "unchanged" && saysSo) fooled.push(each.page);
    }
    console.log(`${side.name}: blind on ${blind.length} of ${real} changes  ${blind.join(" ")}`);
    console.log(`${side.name}: a false change on ${fooled.length} of ${cases.length - real}  ${fooled.join(" ")}`);
    if (side === ours && blind.length + fooled.length > 0) process.exitCode = 1;
  }
}

async function measure(file: string) {
  const sides = [ours, theirs].map((side) => ({ side, tokens: 0, times: [] as number[] }));
  for (const each of sides) {
    await each.side.open(file);
    each.tokens = countTokens(await each.side.view());
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const { side, times } of sides) {
      const started = performance.now();
      await side.view();
      times.push(performance.now() - started);
    }
  }
  return { tokens: sides.map(({ tokens }) => tokens), ms: sides.map(({ times }) => median(times)) };
}

async function compareCost() {
  const pages = [];
  for (const file of files) pages.push(await measure(file));
  for (const unit of ["tokens", "ms"] as const) {
    const [mine, baseline] = [0, 1].map((side) => Math.round(median(pages.map((each) => each[unit][side]))));
    const ratio = median(pages.map((each) => each[unit][0] / each[unit][1])).toFixed(2);
    console.log(
      `Median of ${pages.length} pages: ${mine} ${unit} against Playwright's ${baseline}; median ratio ${ratio}×`,
    );
  }
}

try {
  const cases = join(folder, "cases.json");
  if (existsSync(cases)) await compareClicks(JSON.parse(readFileSync(cases, "utf8")));
  await compareCost();
} finally {
  await Promise.all([session.close(), browser.close()]);
  site.close();
}
