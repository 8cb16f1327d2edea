import fc from "fast-check";
import { expect, test } from "vitest";
import { skippingRepeats } from "../../src/formats/file/repeats.ts";
import { parseJson } from "../../src/wire/json.ts";

const parse = (bytes: Buffer) => parseJson(bytes.toString());
const lineOf = (messages: unknown[], at = 0) =>
  Buffer.from(JSON.stringify({ at, request: { messages }, pad: "x".repeat(9000) }));

test("gives what parsing the whole line gives, however the history changes", () => {
  const text = fc.oneof(fc.string({ unit: fc.constantFrom(...'"\\[]{},é') }), fc.constant('"messages":['));
  const item = fc.oneof(
    { arbitrary: fc.record({ text, parts: fc.array(text) }), weight: 20 },
    { arbitrary: fc.jsonValue({ maxDepth: 1 }), weight: 1 },
  );
  const step = fc.record({
    dropped: fc.nat(2),
    added: fc.array(item, { maxLength: 4 }),
    torn: fc.option(fc.nat(300), { freq: 2 }),
  });
  const property = fc.property(fc.array(step, { maxLength: 30, size: "max" }), (steps) => {
    const parseNext = skippingRepeats(parse);
    let history: unknown[] = [];
    for (const [at, { dropped, added, torn }] of steps.entries()) {
      history = [...history.slice(0, history.length - dropped), ...added];
      const line = lineOf(history, at * 7);
      if (torn !== null && at % 5 === 4) line[torn] = 0x22;
      expect(parseNext(line)).toEqual(parse(line));
    }
  });
  fc.assert(property);
});

test("parses a growing history only once", () => {
  let parsed = 0;
  const parseNext = skippingRepeats((bytes) => {
    parsed += bytes.toString().split("marker").length - 1;
    return parse(bytes);
  });
  const history = Array.from({ length: 50 }, (_, at) => ({ text: `marker ${at}` }));
  for (let length = 1; length <= 50; length++) parseNext(lineOf(history.slice(0, length)));
  expect(parsed).toBe(50);
});
