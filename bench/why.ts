/** How often `why` finds lines planted among 500, and in how many calls. `npx tsx bench/why.ts [SEARCHES]` */
import { explain, SearchStopped } from "../src/replay/why/explain.ts";
import { partsOf } from "../src/replay/why/parts.ts";
import { history, PLANTED, randomFrom, SECOND } from "../test/replay/planted.ts";

const SEARCHES = Number(process.argv[2] ?? 200);
const LIMIT = 200;

type Story = { name: string; planted: string[]; decides(text: string, random: () => number): boolean };

const has = (text: string) => (line: string) => text.includes(line);
const STORIES: Story[] = [
  { name: "one line", planted: [PLANTED], decides: (text) => text.includes(PLANTED) },
  { name: "two that each suffice", planted: [PLANTED, SECOND], decides: (text) => [PLANTED, SECOND].some(has(text)) },
  {
    name: "two that are both needed",
    planted: [PLANTED, SECOND],
    decides: (text) => [PLANTED, SECOND].every(has(text)),
  },
  { name: "no cause", planted: [], decides: () => true },
  { name: "no cause, 7 times in 10", planted: [], decides: (_, random) => random() < 0.7 },
];

/** `noise` is the share of samples that give the opposite answer. */
async function search({ planted, decides }: Story, noise: number, seed: number) {
  const random = randomFrom(seed);
  const lines = Object.fromEntries(planted.map((line, at) => [(Math.floor(random() * 250) * 2 + at) % 500, line]));
  const input = history({ lines });
  let calls = 0;
  const { causes } = await explain({
    input,
    parts: partsOf(input, { tools: ["send"] }),
    callsLeft: () => LIMIT - calls,
    async observe(trial) {
      if (calls === LIMIT) throw new SearchStopped();
      calls++;
      const text = trial.input.messages.map((message) => message.text).join("\n");
      return { isRepeat: decides(text, random) !== random() < noise, action: "other" };
    },
  });
  const isWrong = causes.some(({ text }) => !planted.includes(text));
  return { calls, isWrong, isRight: !isWrong && causes.length === planted.length };
}

const rows = [];
for (const story of STORIES) {
  for (const noise of [0, 0.1]) {
    const results = [];
    for (let seed = 0; seed < SEARCHES; seed++) results.push(await search(story, noise, seed));
    const calls = results.map((result) => result.calls).sort((a, b) => a - b);
    rows.push({
      story: story.name,
      noise,
      right: results.filter(({ isRight }) => isRight).length,
      "wrong line": results.filter(({ isWrong }) => isWrong).length,
      "median calls": calls[Math.floor(SEARCHES / 2)],
      "most calls": calls.at(-1),
    });
  }
}
console.log(`${SEARCHES} searches a row`);
console.table(rows);
