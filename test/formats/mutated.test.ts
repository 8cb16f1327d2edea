/** Whatever is done to a log, reading it gives valid events or a clear error. */
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createAnalyser } from "../../src/analysis/analyser.ts";
import { createEncoder } from "../../src/trace/encode.ts";
import { UserError } from "../../src/trace/errors.ts";
import { createPacker } from "../../src/trace/history.ts";
import { parseLine } from "../../src/trace/reader.ts";
import { createRedactor } from "../../src/trace/redact.ts";
import { FRAMEWORK_SHAPES } from "./frameworks/samples.ts";
import { ALL_SHAPES } from "./samples.ts";
import { jsonl, read } from "./support.ts";

async function expectEventsOrRefusal(content: unknown[] | Buffer) {
  const runs = await read(content).then(
    (result) => result.runs,
    (error) => (error instanceof UserError ? [] : Promise.reject(error)),
  );
  for (const { header, drafts, closes } of runs) {
    expect(closes).toBe(1);
    const encode = createEncoder({
      redact: createRedactor(),
      storeBlob: () => "blob",
      packer: createPacker(),
      turns: 0,
    });
    const analyser = createAnalyser(() => undefined);
    for (const stored of [{ type: "run", version: 1, id: "id", ...header }, ...drafts.map(encode)]) {
      const { event, problem } = parseLine(JSON.stringify(stored));
      expect(problem).toBeUndefined();
      if (event) analyser.add(event);
    }
    expect(analyser.report().timeline).toHaveLength(drafts.filter(({ type }) => type === "turn").length);
  }
}

type Holder = Record<string, unknown>;

function slotsIn(value: unknown): [Holder, string][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[value as Holder, key], ...slotsIn(inner)]);
}

const oddValue = fc.oneof(
  fc.constantFrom(
    undefined,
    null,
    true,
    0,
    -1,
    1.5,
    1e300,
    "",
    "{",
    "[]",
    "__proto__",
    "constructor",
    [],
    {},
    [null],
    [[]],
    { toString: 1 },
  ),
  fc.jsonValue({ maxDepth: 2 }),
);

test.each([...ALL_SHAPES, ...FRAMEWORK_SHAPES])(
  "%s (%s) with values replaced, removed or moved",
  async (_, __, records) => {
    const edit = fc.record({ at: fc.nat(), value: oddValue, from: fc.option(fc.nat(), { freq: 2 }) });
    const property = fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 3 }), async (edits) => {
      const copy = JSON.parse(JSON.stringify(records));
      const slots = slotsIn(copy);
      for (const { at, value, from } of edits) {
        const [holder, key] = slots[at % slots.length];
        const [source, name] = slots[(from ?? 0) % slots.length];
        holder[key] = structuredClone(from === null ? value : source[name]);
      }
      await expectEventsOrRefusal(copy);
    });
    await fc.assert(property, { numRuns: 40 });
  },
);

test("any file with bytes changed, dropped or cut off", async () => {
  const file = fc.constantFrom(
    ...ALL_SHAPES.flatMap(([, , records]) => {
      const lines = jsonl([...records]);
      return [
        Buffer.from(lines),
        Buffer.from(JSON.stringify(records, null, 1)),
        Buffer.from(lines, "utf16le"),
        gzipSync(lines),
      ];
    }),
  );
  const property = fc.asyncProperty(
    file,
    fc.nat(),
    fc.oneof(fc.nat(8), fc.nat()),
    fc.uint8Array({ maxLength: 4 }),
    (bytes, place, dropped, put) => {
      const at = place % bytes.length;
      return expectEventsOrRefusal(Buffer.concat([bytes.subarray(0, at), put, bytes.subarray(at + dropped)]));
    },
  );
  await fc.assert(property, { numRuns: 300 });
});
