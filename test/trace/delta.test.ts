import fc from "fast-check";
import { expect, test } from "vitest";
import { applyDelta, deltaBetween } from "../../src/trace/delta.ts";

test("applying a delta gives the exact text", () => {
  const piece = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom(`{"role":"user","content":"the same again"},`, "\\n"),
  );
  const body = fc.array(piece).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(body, body, (base, text) => {
      expect(applyDelta(base, JSON.parse(JSON.stringify(deltaBetween(base, text))))).toBe(text);
    }),
  );
});

test("a body that changes at both ends costs only what changed", () => {
  const messages = Array.from({ length: 200 }, (_, at) => ({ role: "user", content: `Message ${at} `.repeat(20) }));
  const body = (clock: string, count: number) => JSON.stringify({ system: clock, messages: messages.slice(0, count) });
  expect(JSON.stringify(deltaBetween(body("09:00", 199), body("09:01", 200))).length).toBeLessThan(1000);
});
