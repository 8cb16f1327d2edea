/**
 * The agent plays MiniWoB++: npx tsx bench/miniwob.ts FOLDER --model MODELS [--tasks A,B] [--seeds N] [--vision]
 *
 * FOLDER is a copy of Farama-Foundation/miniwob-plusplus. The agent gets a task's instruction and its page, and nothing
 * else. The page gives the score. Its time limit is lifted, since one model call may take longer than a whole episode.
 */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { Hono } from "hono";
import { runAgent } from "../src/agent/run-agent.ts";
import { launch } from "../src/browser/launch.ts";
import { labelOf } from "../src/model/label.ts";
import { median, scratchFolder } from "./measure.ts";
import { serveFolder } from "./serve-folder.ts";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string" },
    tasks: { type: "string" },
    seeds: { type: "string", default: "1" },
    "max-turns": { type: "string", default: "20" },
    vision: { type: "boolean" },
    /** Where to keep the traces. */
    dir: { type: "string" },
  },
});

function refuse(problem: string): never {
  console.error(problem);
  process.exit(2);
}

const root = resolve(positionals[0] ?? ".", "miniwob/html");
if (!existsSync(join(root, "miniwob"))) refuse("Give the folder of a copy of Farama-Foundation/miniwob-plusplus.");
const model = flags.model ?? refuse("Name the model that plays, as in --model groq.");
const known = readdirSync(join(root, "miniwob")).flatMap((file) => /^(.*)\.html$/.exec(file)?.[1] ?? []);
const tasks = flags.tasks?.split(",") ?? known;
for (const task of tasks) if (!known.includes(task)) refuse(`There is no task "${task}" in ${root}.`);
const [seeds, maxTurns] = [flags.seeds, flags["max-turns"]].map(Number);
if (![seeds, maxTurns].every((count) => Number.isInteger(count) && count > 0))
  refuse("--seeds and --max-turns take a whole number above 0.");

/** Starts one seeded episode, hides the scoreboard, and reports the reward, less its discount for time. */
const refereeFor = (seed: number) => `
  <style>#reward-display, #click-canvas, #sync-task-cover { display: none !important }</style>
  <script>addEventListener("load", () => {
    core.EPISODE_MAX_TIME = 2 ** 31 - 1;
    core.countdownTimer = () => {};
    const end = core.endEpisode;
    core.endEpisode = (...args) => { end(...args); fetch("/reward/" + WOB_RAW_REWARD_GLOBAL, { method: "POST" }) };
    Math.seedrandom("${seed}");
    core.startEpisodeReal();
  })</script>`;

let onReward = (_reward: number) => {};
const routes = new Hono()
  // A task keeps its own address: under a `<base>`, its links to its own parts would lead to another page.
  .get("/miniwob/:file", (context) => {
    const file = context.req.param("file");
    if (!known.some((task) => file === `${task}.html`)) return context.notFound();
    const page = readFileSync(join(root, "miniwob", file), "utf8");
    return context.html(page + refereeFor(Number(context.req.query("seed"))));
  })
  .post("/reward/:reward", (context) => {
    onReward(Number(context.req.param("reward")));
    return context.body(null, 204);
  });

const site = await serveFolder(root, routes);
const { browser, context } = await launch({});
const dir = flags.dir ?? scratchFolder();

/** The same seed gives the same episode, so the instruction is read from a visit of its own. */
async function instructionAt(url: string): Promise<string> {
  const page = await context.newPage();
  await page.goto(url);
  await page.waitForFunction("WOB_TASK_READY");
  const said = await page.evaluate<string | { utterance: string }>("core.getUtterance()");
  await page.close();
  return typeof said === "string" ? said : said.utterance;
}

async function play(name: string, seed: number) {
  const url = `${site.url}/miniwob/${name}.html?seed=${seed}`;
  const task = await instructionAt(url);
  const over = new AbortController();
  let reward: number | undefined;
  let tokens = 0;
  onReward = (given) => {
    reward ??= given;
  };
  const { turns, status, reason } = await runAgent({
    ...{ task, url, name, model, dir, maxTurns, vision: flags.vision, abort: over.signal },
    allowHosts: [new URL(url).hostname],
    onEvent(event) {
      if (event.type === "turn") tokens += (event.usage?.input ?? 0) + (event.usage?.output ?? 0);
      if (event.type === "outcome" && reward !== undefined) over.abort();
    },
  });
  const ending = reward === undefined ? `no reward (${status}) ${reason ?? ""}` : `reward ${reward.toFixed(2)}`;
  console.log(`${name} #${seed}: ${ending.trim()}; turns ${turns}, tokens ${tokens}`);
  return { reward: reward ?? 0, turns, tokens };
}

try {
  const episodes = [];
  for (const task of tasks) for (let seed = 1; seed <= seeds; seed++) episodes.push(await play(task, seed));
  const won = episodes.filter(({ reward }) => reward > 0);
  const [turns, tokens] = (["turns", "tokens"] as const).map((unit) => median(episodes.map((each) => each[unit])));
  console.log(`\n${labelOf(model)}: a reward above 0 in ${won.length} of ${episodes.length} episodes`);
  console.log(`The full reward in ${won.filter(({ reward }) => reward === 1).length}`);
  console.log(`Median of an episode: ${turns} turns, ${tokens} tokens as the provider counts them`);
} finally {
  await browser.close();
  site.close();
}
