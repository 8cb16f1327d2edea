import { describe, expect, test } from "vitest";
import { wilson } from "../../src/replay/statistics.ts";
import { describeTrials } from "../../src/replay/wording.ts";
import type { Message } from "../../src/trace/message.ts";
import { calls, type Json } from "../support/providers.ts";
import { chatError } from "../support/providers-chat.ts";
import { say, turnWith } from "../support/traces.ts";
import { blindClicks, clicks, clicksWithLostArguments, MOVE_ON, needs, progress, REPEAT, setUp } from "./loops.ts";

const DOWN = chatError(503, "Overloaded", {}, { "retry-after": "0" });

test("Wilson intervals match their published values", () => {
  expect([wilson(0, 5), wilson(5, 5), wilson(3, 10), wilson(0, 0)]).toEqual([
    [0, 0.4345],
    [0.5655, 1],
    [0.1078, 0.6032],
    [0, 1],
  ]);
});

test("context: every model repeats, on five samples of the turn that established the loop", async () => {
  const { replay, gemini, groq } = await setUp(clicks());
  expect(await replay()).toMatchObject({
    verdict: "context",
    loop: { turn: 3 },
    models: [
      { model: "gemini:gemini-3.8-flash", recorded: true, samples: 5, repeated: 5, interval: [0.5655, 1] },
      { model: "groq:openai/gpt-oss-120b", recorded: false, samples: 5, repeated: 5 },
    ],
    notes: [expect.stringMatching(/not recorded; inferred 1 tool from the calls: click/)],
  });
  expect([gemini.requests.length, groq.requests.length]).toEqual([5, 5]);
  expect(groq.requests[0]?.body.messages).toHaveLength(6);
  expect(groq.requests[0]?.body.tools[0].function.parameters).toEqual({
    type: "object",
    properties: { selector: { type: "string" } },
    required: ["selector"],
  });
});

test("model: another clearly does not, and the result says what it did instead", async () => {
  const result = await (await setUp(clicks(), [REPEAT], [calls("scroll"), MOVE_ON])).replay();
  const instead = [
    { action: "done Express", count: 4 },
    { action: "scroll", count: 1 },
  ];
  expect(result).toMatchObject({ verdict: "model", models: [{ repeated: 5 }, { repeated: 0, instead }] });
});

test("adapter: the repeating stops once the lost arguments are put back", async () => {
  const result = await (await setUp(clicksWithLostArguments(), needs("#ship"), needs("#ship"))).replay();
  expect(result.verdict).toBe("adapter");
  expect(result.models.map(describeTrials)).toEqual(Array(2).fill("5/5 as recorded, 0/5 repaired"));
});

test("an adapter fault whose mending changes nothing is not the verdict", async () => {
  expect((await (await setUp(clicksWithLostArguments())).replay()).verdict).toBe("context");
});

test("an adapter fault that no provider would accept is said to be untestable, and costs no calls", async () => {
  const underOldRole = (message: Message) => (message.role === "tool" ? { ...message, sentAs: "function" } : message);
  const turns = clicks().map((turn) => ({ ...turn, input: { messages: turn.input.messages.map(underOldRole) } }));
  const plan = (await setUp(turns)).plan();
  expect([plan.calls, plan.notes.join()]).toEqual([10, expect.stringContaining("cannot be tested")]);
});

describe("inconclusive, with the reason and what would settle it", () => {
  test.each([
    [
      "the recorded model was not tried",
      [REPEAT],
      [REPEAT],
      { spec: "groq" },
      /gemini-3.8-flash, was not tried/,
      /Add it/,
    ],
    ["it did not reproduce", [REPEAT, REPEAT, MOVE_ON], [MOVE_ON], {}, /did not reproduce.*2\/5/, /--samples/],
    ["too few samples", [REPEAT], [MOVE_ON], { samples: 2 }, /Too few samples/, /--samples 5/],
    ["the intervals overlap", [REPEAT], [REPEAT, MOVE_ON], {}, /1\/5: their intervals overlap/, /--samples 15/],
    ["a provider was down", [REPEAT], [DOWN], {}, /0 good samples.*Overloaded/, /later/],
    ["most samples were errors", [REPEAT], [MOVE_ON, MOVE_ON, DOWN], {}, /2 good samples/, /later/],
    ["only one model was tried", [REPEAT], [REPEAT], { spec: "gemini" }, /one model/, /second model/],
  ])("%s", async (_, gemini, groq, options, reason, advice) => {
    expect(await (await setUp(clicks(), gemini, groq)).replay(options)).toMatchObject({
      verdict: "inconclusive",
      reason: expect.stringMatching(reason),
      advice: expect.stringMatching(advice),
    });
  });

  test("a provider that is down is not answered for by the other", async () => {
    const { replay, gemini } = await setUp(clicks(), [REPEAT], [DOWN]);
    expect((await replay()).models[1]).toMatchObject({ samples: 0, repeated: 0, errors: 5 });
    expect(gemini.requests).toHaveLength(5);
  });

  test("a malformed call is an error, and the model is told nothing more", async () => {
    const { replay, groq } = await setUp(clicks(), [REPEAT], [chatError(400, "bad call", { code: "tool_use_failed" })]);
    expect((await replay()).models[1]).toMatchObject({ samples: 0, errors: 5 });
    expect(new Set(groq.requests.map(({ body }) => JSON.stringify(body))).size).toBe(1);
  });
});

describe("repair", () => {
  test("shows the cause when the lost change stops the loop and padding of the same size does not", async () => {
    const { replay, groq } = await setUp(blindClicks(), needs("aria-expanded"), needs("aria-expanded"));
    const result = await replay({ repair: true });
    expect(result.verdict).toBe("context");
    expect(result.models[0]?.conclusion).toMatch(
      /^Repeats 5\/5 as recorded, 0\/5 repaired, 5\/5 placebo: .*shows the cause/,
    );
    expect(result.repair).toContain("aria-expanded true → false");

    const endings = new Set<string>(groq.requests.map(({ body }: Json) => body.messages.at(-1).content));
    const [recorded = 0, ...changed] = [...endings].map(({ length }) => length).sort((a, b) => a - b);
    const [shorter = 0, longer = 0] = changed.map((length) => length - recorded);
    expect(shorter / longer).toBeGreaterThan(0.8);
  });

  test("gives back the history that a sliding window dropped", async () => {
    const history = [say("user", "Read a, b and c, then answer.")];
    const turns = [..."abcabcabcabc"].map((path, at) => {
      const call = { id: `c${at}`, name: "read", args: { path } };
      const turn = turnWith([...history.slice(0, 1), ...history.slice(1).slice(-2)], {
        model: "gemini-3.8-flash",
        reply: { text: "", toolCalls: [call] },
      });
      history.push(
        { role: "assistant", text: "", toolCalls: [call] },
        { role: "tool", callId: call.id, text: `The text of file ${path}.` },
      );
      return turn;
    });
    const { replay } = await setUp(turns, ({ body }) =>
      new Set(JSON.stringify(body).match(/text of file ./g)).size === 3 ? MOVE_ON : calls("read", { path: "a" }),
    );
    const result = await replay({ spec: "gemini", repair: true });
    expect(result.models.map(describeTrials)).toEqual(["5/5 as recorded, 0/5 repaired, 5/5 placebo"]);
  });

  test("shows nothing when the model repeats whatever it is told", async () => {
    const result = await (await setUp(blindClicks())).replay({ repair: true });
    expect(result.models[0]?.conclusion).toBe(
      "Repeats 5/5 as recorded, 5/5 repaired, 5/5 placebo: the repair does not stop it.",
    );
  });

  test("shows nothing when any edit stops the loop", async () => {
    const { replay } = await setUp(blindClicks(), needs("</button>\\n"));
    const result = await replay({ spec: "gemini", repair: true });
    expect([result.verdict, result.models[0]?.conclusion]).toEqual([
      "inconclusive",
      expect.stringContaining("shows nothing"),
    ]);
  });

  test("says so when nothing is known to be lost, and refuses a run with no loop", async () => {
    expect((await setUp(clicks())).plan({ repair: true }).notes.join()).toContain("nothing to repair");
    const { plan } = await setUp(progress());
    expect(() => plan({ repair: true })).toThrow(/no loop/);
  });
});

describe("turn by turn", () => {
  test("with no loop there is no verdict, and each model's first departure is named", async () => {
    const followsTo = (last: number) => (turn: number) =>
      turn <= last ? calls("click", { selector: `#item${turn}` }) : MOVE_ON;
    const { replay } = await setUp(
      progress(),
      ({ body }) => followsTo(6)((body.contents.length + 1) / 2),
      ({ body }) => followsTo(3)(body.messages.length / 2),
    );
    const result = await replay();
    expect(result).toMatchObject({
      verdict: null,
      models: [
        { samples: 6, repeated: 6, divergesAt: null },
        { samples: 6, repeated: 3, divergesAt: 4 },
      ],
    });
    expect(result.decisions[3]).toMatchObject({
      turn: 4,
      recorded: "click #item4",
      replies: [{ same: true }, { same: false, action: "done Express" }],
    });
  });

  test("a range of a loop takes one sample a turn, and reaches a verdict only with more", async () => {
    const { replay } = await setUp(clicks());
    const [once, thrice] = [await replay({ turns: "2-4" }), await replay({ turns: "5", samples: 3 })];
    expect([once.verdict, once.decisions.map(({ turn }) => turn)]).toEqual(["inconclusive", [2, 3, 4]]);
    expect([thrice.verdict, thrice.loop?.turn]).toEqual(["context", 5]);
  });

  test.each([
    ["0", /no turn 0/],
    ["3-9", /no turn 9: .* has 6 turns/],
    ["4-2", /not a range/],
    ["two", /not a range/],
  ])("--turns %s is refused", async (turns, cause) => {
    const { plan } = await setUp(clicks());
    expect(() => plan({ turns })).toThrow(cause);
  });
});
