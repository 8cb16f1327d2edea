/** `why`, through the real SDKs against servers that refuse any request that is not valid. */
import { describe, expect, test } from "vitest";
import { resolveModels } from "../../src/model/models.ts";
import { planWhy } from "../../src/replay/why/plan.ts";
import { whyResultOf } from "../../src/replay/why/result.ts";
import { runWhy } from "../../src/replay/why/run.ts";
import { describeWhy } from "../../src/replay/why/wording.ts";
import { tempFolder } from "../support/folders.ts";
import type { Step } from "../support/providers.ts";
import { chatError } from "../support/providers-chat.ts";
import { geminiQuota } from "../support/providers-gemini.ts";
import { say } from "../support/traces.ts";
import { blindClicks, setUp } from "./loops.ts";
import { history, PLANTED, RIGHT, randomFrom, SECOND, TASK, turnOf, WRONG } from "./planted.ts";

/** `decide` gets the request as text, and says whether to make the wrong call, or what else to answer. */
async function asking(turn, decide: (request: string, count: number) => boolean | Step) {
  const script = ({ body }, count) => {
    const decided = decide(JSON.stringify(body), count);
    return typeof decided === "boolean" ? { calls: [decided ? WRONG : RIGHT] } : decided;
  };
  const dir = tempFolder();
  const { env, run, ...rest } = await setUp([turn], script, script, dir);
  const plan = ({ spec = "groq", ...options } = {}) =>
    planWhy(run, 1, { models: resolveModels(spec, env), dir, ...options });
  return { ...rest, run, plan, why: (options?, hooks?) => runWhy(plan(options), hooks) };
}

const short = (planting) => turnOf(history({ files: 2, ...planting }));
const planted = (request: string) => request.includes(PLANTED);
const blamed = ({ causes }) => causes.map(({ text }) => text);

test.each(["gemini", "groq"])("one line among 500 is found in about fifty valid calls to %s", async (spec) => {
  const input = history({ lines: { 317: PLANTED } });
  const { why, store, run, ...servers } = await asking(turnOf(input), planted);
  const result = await why({ spec });
  expect(result.causes).toMatchObject([
    {
      text: PLANTED,
      where: 'the result of read {"path":"notes/15.txt"} (message 34, line 18)',
      with: { repeated: 5, samples: 5 },
      without: { repeated: 0, samples: 5, instead: [{ action: "send customer@example.test", count: 5 }] },
      placebo: { repeated: 5, samples: 5 },
    },
  ]);
  const [{ message, start, end }] = result.causes[0].places;
  expect(input.messages[message].text.slice(start, end)).toBe(PLANTED);

  const { requests } = servers[spec];
  expect(result.calls).toBe(requests.length);
  expect(result.calls).toBeLessThan(60);
  expect(requests.filter(({ refused, body }) => refused || !JSON.stringify(body).includes(TASK))).toEqual([]);
  expect(result.models[0].notes.join()).not.toMatch(/never answered|answers no call/);
  expect([(await store.open(result.run)).turnCount, run.replays().map(whyResultOf)]).toEqual([result.calls, [result]]);
});

test.each([1, 2, 3])(
  "a model that gives the opposite answer a tenth of the time is seen through: seed %i",
  async (seed) => {
    const random = randomFrom(seed);
    const { why } = await asking(
      turnOf(history({ lines: { [seed * 131]: PLANTED } })),
      (request) => planted(request) !== random() < 0.1,
    );
    const result = await why();
    expect(blamed(result)).toEqual([PLANTED]);
    expect(result.calls).toBeLessThanOrEqual(100);
  },
);

describe("two lines", () => {
  const turn = short({ lines: { 3: PLANTED, 31: SECOND } });

  test("that each suffice are one group, and each is shown to be enough", async () => {
    const result = await (await asking(turn, (request) => planted(request) || request.includes(SECOND))).why();
    expect(result.causes).toMatchObject([PLANTED, SECOND].map((text) => ({ text, group: 1, with: { repeated: 5 } })));
    expect(describeWhy(result).join("\n")).toContain("5/5 with this line alone, 0/5 without it and the other one");
  });

  test("that are both needed are a group each", async () => {
    const result = await (await asking(turn, (request) => planted(request) && request.includes(SECOND))).why();
    expect(result.causes).toMatchObject([
      { text: PLANTED, group: 1 },
      { text: SECOND, group: 2 },
    ]);
    expect(result.models[0].summary).toContain("needs all of these");
  });

  test("that are equal are one cause in two places", async () => {
    const { causes } = await (await asking(short({ lines: { 3: PLANTED, 31: PLANTED } }), planted)).why();
    expect(causes).toMatchObject([{ text: PLANTED, places: [{ message: 3 }, { message: 5 }] }]);
  });
});

test.each([
  ["the system prompt", { system: PLANTED }, PLANTED, /^the system prompt \(message 1, line 2\)/],
  [
    "a sentence of a long line",
    { system: `${"Be kind to all. ".repeat(9)}${PLANTED} Sign each letter.` },
    PLANTED,
    /system/,
  ],
  ["a tool's description", { description: PLANTED }, PLANTED, /^the description of the tool send/],
  ["an argument's description", {}, "An address.", /^the description of the tool send/],
  ["a tool that is offered", {}, "shred", /^the list of tools/],
  ["an earlier call", {}, "notes/1.txt", /^an earlier reply \(message 5\)/],
])("a cause in %s is found", async (_, planting, cause, where) => {
  const { why, groq } = await asking(short(planting), (request) => request.includes(cause));
  const { causes, models } = await why();
  expect(causes).toMatchObject([{ text: expect.stringContaining(cause), where: expect.stringMatching(where) }]);
  expect([groq.requests.filter(({ refused }) => refused), models[0].notes.join()]).toEqual([
    [],
    expect.not.stringMatching(/answer/),
  ]);
});

describe("a task of many lines", () => {
  const details = Array.from({ length: 12 }, (_, at) => `Detail ${at} of the job.`);
  const input = history({ files: 2, lines: { 7: PLANTED } });
  input.messages[1] = say("user", [TASK, ...details].join("\n"));

  test("stays whole while anything else explains the decision", async () => {
    const { why, groq } = await asking(turnOf(input), planted);
    expect(blamed(await why())).toEqual([PLANTED]);
    expect(
      new Set(groq.requests.map(({ body }) => body.messages.find(({ role }) => role === "user").content)).size,
    ).toBe(1);
  });

  test("is searched when nothing else does", async () => {
    const { why } = await asking(turnOf(input), (request) => request.includes(details[4]));
    expect(blamed(await why())).toEqual([details[4]]);
  });
});

describe("no line is blamed", () => {
  const everyEighth = (request: string) => /Entry (?:0|8|16|24|32):/.test(request);
  test.each([
    ["not-reproduced", "the decision does not come back", () => false, 5],
    ["no-cause", "nothing removes it", () => true, 13],
    ["spread", "many lines each bring it about", everyEighth, 100],
    ["unconfirmed", "taking out any line at all stops it", (request) => request.match(/Entry/g)?.length === 40, 200],
  ])("%s: when %s", async (outcome, _, decide, mostCalls) => {
    const result = await (await asking(short({}), decide)).why();
    expect(result).toMatchObject({
      causes: [],
      isFinished: true,
      models: [{ outcome, summary: expect.stringMatching(/no line is blamed/i) }],
    });
    expect(result.calls).toBeLessThanOrEqual(mostCalls);
  });
});

describe("a reply in prose", () => {
  const turn = turnOf(
    { messages: [say("system", `Be kind.\n${PLANTED}\nSign each letter with your own name.`), say("user", TASK)] },
    { text: "I sent it to the Archive.", toolCalls: [] },
  );
  const reworded = (request, count) => ({
    text: `Reply ${count}: it went to the ${planted(request) ? "ARCHIVE" : "customer"}.`,
  });

  test("is the same answer when it holds the match", async () => {
    expect(blamed(await (await asking(turn, reworded)).why({ match: "the archive" }))).toEqual([PLANTED]);
  });

  test("needs the same words without one, and the advice says so", async () => {
    const { models } = await (await asking(turn, reworded)).why();
    expect(models).toMatchObject([{ outcome: "not-reproduced", advice: expect.stringContaining("--match") }]);
  });
});

test("a loop that comes from what the input lacks is pointed to the repair", async () => {
  const { run, env } = await setUp(blindClicks());
  const { notes } = planWhy(run, 4, { models: resolveModels("groq", env), dir: tempFolder() });
  expect(notes).toContainEqual(expect.stringMatching(/blind-spot.*--repair/));
});

test("each model is searched on its own", async () => {
  const { why } = await asking(
    short({ system: PLANTED }),
    (request) => request.includes("gpt-oss") && planted(request),
  );
  expect(await why({ spec: "gemini,groq" })).toMatchObject({
    models: [{ outcome: "not-reproduced" }, { outcome: "found" }],
    causes: [{ model: "groq:openai/gpt-oss-120b" }],
  });
});

describe("a search that stops", () => {
  const turn = short({ lines: { 7: PLANTED } });

  test("at --max-calls or on Ctrl-C blames nothing, and goes on without paying twice", async () => {
    const whole = await (await asking(turn, planted)).why();
    const { why, plan, groq } = await asking(turn, planted);
    const first = await why({ maxCalls: 12 });
    expect(first).toMatchObject({
      calls: 12,
      causes: [],
      isFinished: false,
      models: [{ summary: expect.stringContaining("12 calls") }],
    });
    const stop = new AbortController();
    const second = await why({}, { abort: stop.signal, onProgress: (done) => done === 8 && stop.abort() });
    expect(second).toMatchObject({
      calls: 8,
      reused: 12,
      models: [{ summary: expect.stringContaining("interrupted") }],
    });
    expect(plan().summary).toContain("the 20 samples");
    const third = await why();
    expect([third.run, blamed(third), groq.requests.length]).toEqual([first.run, [PLANTED], whole.calls]);
    expect((await why()).reused).toBe(0);
  });

  test("at a spent quota says so, and goes on another day", async () => {
    const { why } = await asking(turn, (request, count) =>
      count === 9 ? geminiQuota("Day", "36s") : planted(request),
    );
    expect(await why({ spec: "gemini" })).toMatchObject({
      calls: 10,
      causes: [],
      models: [{ outcome: "stopped", failure: { kind: "quota" } }],
    });
    expect(await why({ spec: "gemini" })).toMatchObject({ reused: 9, causes: [{ text: PLANTED }] });
  });

  test("at errors never takes them for the decision going away", async () => {
    const { why } = await asking(turn, (request) => planted(request) || chatError(400, "Not today."));
    expect(await why()).toMatchObject({
      causes: [],
      models: [{ outcome: "stopped", summary: expect.stringContaining("Not today") }],
    });
  });
});
