/** A replay sends what was recorded, in a form that the model takes, and counts only replies to the whole of it. */
import { describe, expect, test } from "vitest";
import { createChain } from "../../src/model/chain.ts";
import { resolveModels } from "../../src/model/models.ts";
import { wasCut } from "../../src/replay/sampler.ts";
import type { Params } from "../../src/trace/message.ts";
import { type Json, startProvider } from "../support/providers.ts";
import { chatError } from "../support/providers-chat.ts";
import { say } from "../support/traces.ts";
import { clicks, MOVE_ON, REPEAT, setUp } from "./loops.ts";

describe("a setting that the model refuses", () => {
  /** The bodies sent by two calls to a server that refuses whatever `refusalOf` finds fault with. */
  async function sent(spec: string, params: Params, refusalOf: (body: Json) => unknown) {
    const server = await startProvider(spec.split(":")[0], ({ body }) => {
      const refusal = refusalOf(body);
      return refusal ? chatError(400, refusal) : REPEAT;
    });
    const { ask } = createChain(resolveModels(spec, server.env), { isExperiment: true });
    const input = { messages: [say("user", "Hi")], tools: [{ name: "click" }], params };
    const made = [await ask(input), await ask(input)];
    expect(made.map(({ error }) => error)).toEqual([undefined, undefined]);
    expect(made[1].attempts).toMatchObject([
      { notes: expect.arrayContaining([expect.stringMatching(/Limited|Dropped|Turned/)]) },
    ]);
    return server.requests.map(({ body }) => body);
  }

  test.each([
    [65_536, [65_536, 65_536]],
    [16_384, [65_536, 16_384, 16_384]],
  ])("an output limit above Groq's %i is lowered, and stays so", async (most, caps) => {
    const refusal = `\`max_completion_tokens\` must be less than or equal to \`${most}\``;
    const bodies = await sent(
      "groq",
      { maxOutputTokens: 128_000 },
      (body) => body.max_completion_tokens > most && refusal,
    );
    expect(bodies.map((body) => body.max_completion_tokens)).toEqual(caps);
  });

  test("Gemini's open range is kept within", async () => {
    const refusal =
      "It has a maxOutputTokens value of 128000 but the range is from 1 (inclusive) to 65537 (exclusive).";
    const capOf = (body) => body.generationConfig.maxOutputTokens;
    const bodies = await sent("gemini", { maxOutputTokens: 128_000 }, (body) => capOf(body) > 65_536 && refusal);
    expect(bodies.map(capOf)).toEqual([128_000, 65_536, 65_536]);
  });

  const recorded = { maxOutputTokens: 900, temperature: 0, other: { reasoning: { effort: "high" }, stop: "END" } };
  const asReasoningModel = (body) =>
    (body.max_tokens && "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.") ||
    (body.reasoning_effort !== "none" && "To use function tools, set reasoning_effort to 'none'.") ||
    (body.temperature === 0 && "Unsupported value: 'temperature' does not support 0 with this model.") ||
    (body.stop && "Unsupported parameter: 'stop' is not supported with this model.");

  test("a known reasoning model gets its own field and effort at once", async () => {
    const [first] = await sent("openai:gpt-5.6", recorded, asReasoningModel);
    expect(first).toMatchObject({ max_completion_tokens: 900, reasoning_effort: "none" });
  });

  test("one under another name is found out, a refusal at a time", async () => {
    expect(await sent("openai:house-model", recorded, asReasoningModel)).toHaveLength(6);
  });

  test("an effort that is refused is dropped", async () => {
    const refusal = "Function tools with reasoning_effort are not supported. Please use /v1/responses instead.";
    const bodies = await sent("openai:gpt-5.4", recorded, (body) => body.reasoning_effort && refusal);
    expect(bodies.map((body) => body.reasoning_effort)).toEqual(["high", undefined, undefined]);
  });
});

describe("an input that does not fit", () => {
  const page = Array.from({ length: 1200 }, (_, at) => `<li>Parcel ${at} of the day</li>`).join("\n");
  const long = () => clicks({ result: () => page });
  const counting = (prompt_tokens: number) => ({
    status: 200,
    body: { choices: [{ message: { content: "Done." }, finish_reason: "stop" }], usage: { prompt_tokens } },
  });

  test("is never cut after a 413, and gives no sample", async () => {
    const { replay, groq } = await setUp(long(), [REPEAT], ({ body }) =>
      JSON.stringify(body).length > 30_000 ? chatError(413, "Request too large: Limit 8000, Requested 20000") : MOVE_ON,
    );
    expect(await replay()).toMatchObject({
      verdict: "inconclusive",
      advice: expect.stringContaining("higher token limit"),
      models: [{ samples: 5 }, { samples: 0, errors: 5 }],
    });
    expect(new Set(groq.requests.map(({ body }) => JSON.stringify(body.messages))).size).toBe(1);
  });

  test("but an output limit that made it too large is lowered, once for all samples", async () => {
    const turns = clicks().map((turn) => ({ ...turn, input: { ...turn.input, params: { maxOutputTokens: 32_000 } } }));
    const { replay, groq } = await setUp(turns, [REPEAT], ({ body }) =>
      body.max_completion_tokens > 8000 ? chatError(413, "Request too large: Limit 8000, Requested 32100") : REPEAT,
    );
    expect([(await replay()).verdict, groq.requests.length]).toEqual(["context", 6]);
  });

  test("gives no sample when the server cuts it and says nothing", async () => {
    const { replay } = await setUp(long(), [REPEAT], [counting(4096)]);
    expect(await replay()).toMatchObject({
      verdict: "inconclusive",
      reason: expect.stringContaining("counted 4,096 tokens"),
      advice: expect.stringContaining("num_ctx"),
    });
  });

  test("is no fault of the model when the recording was cut too", async () => {
    const { replay } = await setUp(
      long().map((turn) => ({ ...turn, usage: { input: 4096 } })),
      [REPEAT],
      [MOVE_ON],
    );
    expect(await replay()).toMatchObject({ verdict: "context", reason: expect.stringContaining("only part") });
  });

  test.each([
    ["prose", "The parcel left the depot on time. ".repeat(600), 4400, false],
    ["indented code", `${" ".repeat(40)}return x;\n`.repeat(600), 2400, false],
    ["Russian", "Посылка вовремя покинула склад. ".repeat(600), 5000, false],
    ["a little over a window", "The parcel left the depot on time. ".repeat(600), 4096, true],
    ["whole messages dropped", "The parcel left the depot on time. ".repeat(600), 2900, true],
  ])("a count tells a cut from a thrifty tokenizer: %s", (_, text, input, isCut) => {
    expect(wasCut({ messages: [say("user", text)] }, { input })).toBe(isCut);
  });
});

describe("an edit that works is a result", () => {
  const system = "Never click twice.";
  const obeys = ({ body }) => (JSON.stringify(body).includes(system) ? MOVE_ON : REPEAT);

  test.each(["gemini", "groq"])("with %s alone, whether or not it made the recording", async (spec) => {
    const { replay } = await setUp(clicks(), obeys, obeys);
    expect(await replay({ spec, system })).toMatchObject({
      verdict: "context",
      reason: expect.stringMatching(/^The edit stops it: .* 5\/5 as recorded, 0\/5 edited/),
    });
  });

  test("and one that does not is none", async () => {
    expect((await (await setUp(clicks())).replay({ spec: "gemini", system })).verdict).toBe("inconclusive");
  });
});
