import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { CallError } from "../../src/trace/events.ts";
import { type Input, Message, Params, Reply, Tool, Usage } from "../../src/trace/message.ts";
import { DECODERS, decodeReply, decodeRequest } from "../../src/wire/decode.ts";
import { toChat } from "../../src/wire/to-chat.ts";
import { toGemini } from "../../src/wire/to-gemini.ts";
import type { Json, Request } from "../support/providers.ts";
import { groq } from "../support/providers-chat.ts";
import { gemini, SIGNATURE } from "../support/providers-gemini.ts";

const GROQ = { model: "qwen/qwen3.8-27b", images: 3, capField: "max_tokens", validatesCalls: true } as const;
const asRequest = (model: string, body: unknown, path = ""): Request => ({ path, headers: {}, model, body });
const viaJson = (value: unknown) => JSON.parse(JSON.stringify(value));

const words = fc.string({ unit: "grapheme", minLength: 1 }).filter((text) => text.trim() !== "");
const args = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 3 }).map(viaJson);
const toolName = fc.constantFrom("click", "read_file");
const exchange = fc.record({ name: toolName, args, result: words });

/** A history that any provider would take as it is. */
const soundInput = fc
  .tuple(words, words, fc.array(fc.tuple(words, fc.array(exchange, { minLength: 1, maxLength: 3 })), { maxLength: 4 }))
  .map(([system, task, steps]): Input => {
    const history = steps.flatMap(([text, made], step): Message[] => [
      { role: "assistant", text, toolCalls: made.map(({ name, args }, at) => ({ id: `${step}-${at}`, name, args })) },
      ...made.map(({ result }, at): Message => ({ role: "tool", text: result, callId: `${step}-${at}` })),
    ]);
    return {
      messages: [{ role: "system", text: system }, { role: "user", text: task }, ...history],
      tools: [
        { name: "click", parameters: { type: "object", properties: { ref: { type: "string" } }, required: ["ref"] } },
      ],
      params: { toolChoice: { name: "click" }, maxOutputTokens: 100 },
    };
  });

const someId = fc.constantFrom(undefined, "a", "b", "call_1", "x".repeat(60));
const someName = fc.oneof(toolName, fc.string({ unit: "grapheme", maxLength: 70 }));

/** Whatever a faulty agent might have recorded. */
const anyInput: fc.Arbitrary<Input> = fc.record({
  messages: fc.array(
    fc.record(
      {
        role: fc.constantFrom("system", "user", "assistant", "tool"),
        text: fc.oneof(fc.constantFrom("", " ", '{"$ref":"#/x"}'), words),
        images: fc.array(fc.constantFrom({ data: "AAAA" }, { url: "https://example.com/a.png" }, {}), { maxLength: 2 }),
        toolCalls: fc.array(
          fc.record({
            id: someId,
            name: someName,
            args: fc.jsonValue({ maxDepth: 1 }),
            signature: fc.constantFrom(undefined, SIGNATURE),
          }),
          { maxLength: 3 },
        ),
        callId: someId,
        toolName: someName,
        sentAs: fc.constantFrom("function", "user"),
      },
      { requiredKeys: ["role", "text"] },
    ),
    { maxLength: 10 },
  ),
  tools: fc.array(
    fc.record({
      name: someName,
      parameters: fc.constantFrom(undefined, {}, { type: "STRING" }, { type: "OBJECT", $schema: "x" }),
    }),
    { maxLength: 4 },
  ),
  params: fc.constantFrom<Params>(
    {},
    { toolChoice: "required", other: { n: 2, response_format: { type: "json_object" } } },
  ),
});

test("a sound history goes to a chat server and back whole, with nothing to report", () => {
  fc.assert(
    fc.property(soundInput, (input) => {
      const { body, notes } = toChat(input, GROQ);
      expect(decodeRequest(JSON.stringify(body))?.input).toEqual(input);
      expect(notes).toEqual([]);
    }),
  );
});

test("a sound history goes to Gemini and back with only names and signatures added", () => {
  fc.assert(
    fc.property(soundInput, (input) => {
      expect(decodeRequest(JSON.stringify(toGemini(input).body))?.input).toMatchObject(input);
    }),
  );
});

test("any history at all becomes a request that strict servers accept, and none of its text is lost", () => {
  fc.assert(
    fc.property(anyInput, (input) => {
      const [forGemini, forGroq] = [toGemini(input).body, toChat(input, GROQ).body].map(viaJson);
      expect(gemini.refuse(asRequest("gemini-3.8-flash", forGemini))).toBeUndefined();
      expect(groq.refuse(asRequest(GROQ.model, forGroq))).toBeUndefined();
      for (const body of [forGemini, forGroq]) {
        const sent = decodeRequest(body)
          ?.input.messages.map(({ text }) => text)
          .join("\n");
        for (const { text } of input.messages) expect(sent).toContain(text.trim());
      }
    }),
    { numRuns: 500 },
  );
});

test("a streamed reply reads as the whole one does", () => {
  const said = fc.record({ text: words, calls: fc.array(fc.record({ name: toolName, args }), { maxLength: 3 }) });
  fc.assert(
    fc.property(said, (reply) => {
      const fromGemini = (path: string) => gemini.answer(reply, asRequest("m", { contents: [] }, path)).body;
      const fromGroq = (stream: boolean) => groq.answer(reply, asRequest("m", { messages: [], stream })).body;
      expect(decodeReply(fromGemini(":stream?alt=sse"))).toEqual(decodeReply(fromGemini("")));
      expect(decodeReply(fromGroq(true))).toEqual(decodeReply(fromGroq(false)));
      expect(decodeReply(fromGroq(true)).reply).toMatchObject({ text: reply.text, toolCalls: reply.calls });
    }),
  );
});

/** Replaces one value, anywhere in the document. */
function mutated(document: Json, position: number, replacement: unknown) {
  const places: [Json, string][] = [];
  const visit = (node: Json) => {
    if (typeof node !== "object" || node === null) return;
    for (const key of Object.keys(node)) {
      places.push([node, key]);
      visit(node[key]);
    }
  };
  visit(document);
  const [holder, key] = places[position % places.length] as [Json, string];
  holder[key] = replacement;
  return document;
}

test("a damaged body never throws, and what comes of it can be stored", () => {
  const Storable = z.object({
    input: z
      .object({ messages: z.array(Message), tools: z.array(Tool).optional(), params: Params.optional() })
      .optional(),
    reply: Reply.optional(),
    error: CallError.optional(),
    usage: Usage.optional(),
    modelVersion: z.string().optional(),
  });
  const said = { text: "Hi", calls: [{ name: "f", args: { n: 1 } }] };
  const blocks = [
    { type: "tool_use", id: "a", name: "f", input: {} },
    { type: "tool_result", tool_use_id: "a", content: [{ type: "image", source: { data: "AAAA" } }] },
  ];
  const items = [
    { type: "function_call", call_id: "a", name: "f", arguments: "{}" },
    { type: "reasoning", summary: [{ text: "Hm." }] },
  ];
  const bodies = fc.oneof(
    soundInput.map((input) => toGemini(input).body),
    soundInput.map((input) => toChat(input, GROQ).body),
    fc.constantFrom(
      gemini.answer(said, asRequest("m", { contents: [] }, ":stream")).body,
      groq.answer(said, asRequest("m", { messages: [] })).body,
      { system: "s", messages: [{ role: "user", content: blocks }], content: blocks, usage: { input_tokens: 1 } },
      { input: items, output: items, error: { message: "m", code: 500, details: [{ reason: "r" }] } },
    ),
  );
  const dialects = fc.constantFrom(undefined, ...(Object.keys(DECODERS) as (keyof typeof DECODERS)[]));
  fc.assert(
    fc.property(bodies, fc.nat(), fc.jsonValue({ maxDepth: 2 }), dialects, (body, position, replacement, dialect) => {
      const damaged = JSON.stringify(mutated(viaJson(body), position, replacement));
      for (const text of [damaged, `data: ${damaged}\n\n`, damaged.slice(0, position % damaged.length)]) {
        expect(
          Storable.safeParse({ ...decodeRequest(text, dialect), ...decodeReply(text, { dialect }) }).error,
        ).toBeUndefined();
      }
    }),
    { numRuns: 1500 },
  );
});
