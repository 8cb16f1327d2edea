/** Against the real Gemini and Groq. It makes three small calls to each, which a free tier allows. */
import { config } from "dotenv";
import { describe, expect, test } from "vitest";
import { createChain } from "../../src/model/chain.ts";
import { explainFailure } from "../../src/model/failure.ts";
import { checkModel } from "../../src/model/listing.ts";
import { providersWithKeys, resolveModels } from "../../src/model/models.ts";
import type { Input, Message } from "../../src/trace/message.ts";
import { replyAsMessage } from "../../src/wire/decode.ts";

config();
const providers = providersWithKeys();

const question: Message = { role: "user", text: "Look up the code word for Oslo, then tell me what it is." };
const tools: Input["tools"] = [
  {
    name: "look_up",
    description: "Gives the code word for a city.",
    parameters: {
      type: "object",
      properties: { city: { type: "string" }, note: { type: "string" } },
      required: ["city"],
      additionalProperties: false,
    },
  },
];
const found = '{"$ref":"#/word","word":"marmalade"}';

test("a key is set", () => {
  expect(providers, "Set GEMINI_API_KEY or GROQ_API_KEY, in the environment or in .env").not.toEqual([]);
});

describe.each(providers)("%s", (provider) => {
  const models = resolveModels(provider);

  async function ask(messages: Message[], toolChoice: "auto" | "required") {
    const call = await createChain(models).ask({ messages, tools, params: { toolChoice } });
    if (!call.reply) throw new Error(explainFailure(call)?.message);
    return { ...call, reply: call.reply };
  }

  test("lists the default model", async () => {
    expect(await Promise.all(models.map(checkModel))).toMatchObject([{ ok: true }]);
  });

  test("calls a tool, and reads its result", async () => {
    const { reply, usage } = await ask([question], "required");
    expect(reply.toolCalls[0]).toMatchObject({ name: "look_up", args: { city: expect.stringMatching(/oslo/i) } });
    expect(usage?.input).toBeGreaterThan(0);
    const results = reply.toolCalls.map(({ id }): Message => ({ role: "tool", callId: id, text: found }));
    expect((await ask([question, replyAsMessage(reply), ...results], "auto")).reply.text).toMatch(/marmalade/i);
  });

  test("goes on from another provider's call, which has no id and no signature", async () => {
    const foreign: Message = { role: "assistant", text: "", toolCalls: [{ name: "look_up", args: { city: "Oslo" } }] };
    expect((await ask([question, foreign, { role: "tool", text: found }], "auto")).reply.text).toMatch(/marmalade/i);
  });
});
