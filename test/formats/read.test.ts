import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { MOST_NESTING, MOST_RECORD_BYTES } from "../../src/formats/file/limits.ts";
import { splitterFor } from "../../src/formats/file/split.ts";
import { readTime } from "../../src/formats/shared/time.ts";
import { tempFolder } from "../support/folders.ts";
import { FRAMEWORK_SHAPES } from "./frameworks/samples.ts";
import { ALL_SHAPES, assistant, SAMPLES, TASK, user } from "./samples.ts";
import { callsOf, jsonl, read, readPath } from "./support.ts";

test.each([...ALL_SHAPES, ...FRAMEWORK_SHAPES])("reads %s (%s)", async (format, _, records) => {
  const { runs, header, turns, warnings } = await read(records);
  expect(runs.map(({ closes }) => closes)).toEqual([1]);
  expect(header).toMatchObject({ format, task: TASK });
  expect(warnings).toEqual([]);
  expect(turns.map(callsOf)).toEqual([[["read", { path: "notes.txt" }]], []]);
  const told = turns[0].outcome?.results ?? turns[1].input.messages.filter(({ role }) => role === "tool");
  expect(told.map(({ text }) => text)).toEqual(["milk"]);
  if (format !== "browser-use") expect(turns[1].reply?.text).toBe("Milk.");
  if (header.fidelity !== "exact") expect(header.fidelityNote).toMatch(/\w+\.$/);
});

const utf16 = (text: string) => Buffer.from(text, "utf16le");
const pretty = (value: unknown) => JSON.stringify(value, null, 2);

const WAYS: Record<string, (records: unknown[]) => string | Buffer> = {
  "a byte-order mark": (records) => `\ufeff${jsonl(records)}`,
  CRLF: (records) => jsonl(records).replaceAll("\n", "\r\n"),
  "CR alone": (records) => jsonl(records).replaceAll("\n", "\r"),
  "blank lines": (records) => `\n \n${jsonl(records).replaceAll("\n", "\n\t\n")}`,
  "no last line break": (records) => jsonl(records).trimEnd(),
  "UTF-16": (records) => utf16(`\ufeff${jsonl(records)}`),
  "UTF-16, big-endian": (records) => utf16(`\ufeff${jsonl(records)}`).swap16(),
  "UTF-16 with no mark": (records) => utf16(jsonl(records)),
  gzip: (records) => gzipSync(jsonl(records)),
  "an array on one line": (records) => JSON.stringify(records),
  "a pretty-printed array": pretty,
  "pretty-printed records": (records) => records.map(pretty).join("\n"),
  "no indentation": (records) => pretty(records).replace(/^ +/gm, ""),
  "no line breaks": (records) => records.map((record) => JSON.stringify(record)).join(""),
  "a logger's prefix": (records) => jsonl(records).replace(/^\{/gm, "2026-01-02 03:04:05,678 - agent - INFO - {"),
  "all at once": (records) => gzipSync(utf16(`\ufeff${pretty(records).replaceAll("\n", "\r\n")}`)),
};

describe.each(Object.entries(WAYS))("a file saved with %s", (_, save) => {
  test("gives the same runs, in every format", async () => {
    for (const records of Object.values(SAMPLES)) expect(await read(save(records))).toEqual(await read(records));
  });
});

test("reads Windows-1252, and the NaN that Python writes", async () => {
  const { turns } = await read(Buffer.from('{"prompt":"café NaN","response":"ok","cost":NaN,"x":-Infinity}', "latin1"));
  expect(turns[0].input.messages[0].text).toBe("café NaN");
});

test("values come out the same wherever the chunks break", () => {
  const values = [{ a: 'x"}]\\', b: [[], {}] }, { c: "笔记" }];
  for (const text of [pretty(values), jsonl(values)]) {
    const bytes = Buffer.from(text);
    for (let cut = 0; cut <= bytes.length; cut++) {
      const slices: string[] = [];
      const splitter = splitterFor(bytes, (slice) => slices.push(slice.bytes.toString()));
      splitter.push(bytes.subarray(0, cut));
      splitter.push(bytes.subarray(cut));
      splitter.end();
      expect(slices.filter(Boolean).map((slice) => JSON.parse(slice))).toEqual(values);
    }
  }
});

test("reads a folder with a file for each event, in the order of their numbers", async () => {
  const folder = tempFolder();
  mkdirSync(join(folder, "events"));
  for (const [at, event] of SAMPLES.openhands.entries())
    writeFileSync(join(folder, `events/event-${at + 8}.json`), pretty(event));
  writeFileSync(join(folder, "events/event-12.json"), "{");
  const { drafts, warnings } = await readPath(folder);
  expect(drafts).toEqual((await read(SAMPLES.openhands)).drafts);
  expect(warnings).toEqual(["Skipped line 1 of event-12.json: it is not valid JSON."]);
});

describe("damage", () => {
  const call = (prompt: string) => JSON.stringify({ prompt, response: "ok" });

  test.each([
    ["a torn last line", `${call("a")}\n${call("b")}\n{"prompt":"c`, 3],
    ["a bad line in the middle", `${call("a")}\n\nTraceback (most recent call last):\n${call("b")}\n`, 3],
    ["a torn first line", `{"prompt":"x",\n${call("a")}\n${call("b")}\n`, 1],
    ["a banner", `[INFO] starting\n${call("a")}\n${call("b")}\n`, 1],
    ["a line that is no object", `${call("a")}\n42\n${call("b")}\n`, 2],
    ["a line that is no call", `${call("a")}\n{"event":"heartbeat"}\n${call("b")}\n`, 2],
    ["an array that is cut short", `[\n${call("a")},\n${call("b")},\n{"prompt":`, 4],
    ["a torn element of an array", `[\n${call("a")},\n{"prompt":"x\n${call("b")}\n]`, 3],
    [
      "an archive that is cut short",
      gzipSync(`${call("a")}\n${call("b")}\n${call("the end of it")}`, { level: 0 }).subarray(0, -16),
      3,
    ],
  ])("%s is skipped with its number", async (_, content, line) => {
    const { turns, warnings } = await read(content);
    expect(turns.map(({ input }) => input.messages[0].text)).toEqual(["a", "b"]);
    expect(warnings).toEqual([expect.stringContaining(`Skipped line ${line}:`)]);
  });

  test("a flood of warnings is counted", async () => {
    const { warnings } = await read(`${call("a")}\n${"junk\n".repeat(150)}`);
    expect(warnings).toHaveLength(101);
    expect(warnings.at(-1)).toBe("Left out 50 more warnings.");
  });

  test.each([
    ["an empty file", "", /holds no records/],
    ["prose", "Dear diary,\nnothing today.\n", /it is plain text/],
    ["a picture", Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"), /it is (a picture|binary data)/],
    ["a torn document", pretty(SAMPLES.atif[0]).slice(0, -40), /cut short/],
    ["other JSON", '{"name":"app","version":"1.0.0"}', /fields are: name, version/],
  ])("%s is refused with the list of what we read", async (_, content, message) => {
    await expect(read(content)).rejects.toMatchObject({
      name: "UserError",
      message: expect.stringMatching(message),
      cure: expect.stringMatching(/Claude Code.*browser-use.*call logs/),
    });
  });

  test("a missing file, a damaged archive and a log with no calls are each named", async () => {
    await expect(readPath("/no/such.jsonl")).rejects.toThrow("Cannot read /no/such.jsonl: there is no such file.");
    await expect(read(Buffer.from(`1f8b0800${"ff".repeat(20)}`, "hex"))).rejects.toThrow("gzip data is damaged");
    await expect(read([user("Hello?")])).rejects.toThrow(/no model call .* reads as chat/);
  });
});

describe("limits", () => {
  const nested = (levels: number) => "[".repeat(levels) + "]".repeat(levels);

  test("nesting is read up to the limit and refused past it", async () => {
    const line = (levels: number) => `{"prompt":"a","response":"b","dom":${nested(levels - 1)}}`;
    expect((await read(line(MOST_NESTING))).turns).toHaveLength(1);
    await expect(read(`${line(2)}\n${line(MOST_NESTING + 1)}`)).rejects.toThrow(/line 2 is nested deeper .* 500/);
    await expect(read("[".repeat(100_000))).rejects.toThrow(/nested deeper/);
  });

  test("a line is refused as soon as it passes the limit", () => {
    const chunk = Buffer.alloc(MOST_RECORD_BYTES / 16, "a");
    const splitter = splitterFor(Buffer.from('{"a":"'), () => {});
    for (let count = 0; count < 16; count++) splitter.push(chunk);
    expect(() => splitter.push(chunk)).toThrow(/line 1 is longer than the limit of 256 MB/);
  });
});

test("each array of messages in a file is a run", async () => {
  const { runs } = await read([
    [user("a"), assistant("1")],
    [user("b"), assistant("2")],
  ]);
  expect(runs.map(({ header }) => header.task)).toEqual(["a", "b"]);
});

test.each([
  1767323045,
  1767323045000,
  1767323045000000,
  "1767323045000000000",
  "1767323045.0",
  "2026-01-02T03:04:05Z",
  "2026-01-02 03:04:05",
  "2026-01-02 03:04:05,000",
  "2026/01/02 3:04:05",
  "20260102T030405Z",
  "2026-01-02T05:04:05.000000+02:00",
  "2026-01-01 22:04:05 -0500",
  "2026-01-02 03:04:05 UTC",
  "Fri, 02 Jan 2026 03:04:05 GMT",
  "Fri Jan  2 03:04:05 2026",
])("reads the time %s", (raw) => {
  expect(readTime(raw)).toBe("2026-01-02T03:04:05.000Z");
});

test.each(["01/02/2026", "Step 2", 12, 1e300, null])("%s is no time", (raw) => {
  expect(readTime(raw)).toBeUndefined();
});

test("two records on one line, as where two files were joined, are both read", async () => {
  const call = (prompt: string) => JSON.stringify({ prompt, response: "} {" });
  const { turns, warnings } = await read(`${call("a")}\n${call("b")}${call("c")}\n${call("d")}junk${call("e")}\n`);
  expect(turns.map(({ input }) => input.messages[0].text)).toEqual(["a", "b", "c"]);
  expect(warnings).toEqual(["Skipped line 3: it is not valid JSON."]);
});
