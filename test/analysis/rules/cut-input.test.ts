import { expect, it } from "vitest";
import { chat, findingsOf, times, withEach } from "../scripts.ts";

/** Each turn adds about 1,000 tokens. */
const counting = (...counts: number[]) =>
  withEach(
    chat(times(counts.length - 1, (at) => [["read_file", { at }, `${at} ${"word ".repeat(800)}`]])),
    (_, at) => ({
      usage: { input: counts[at] },
    }),
  );

it.each([
  ["a count that stops at the window", counting(20, 1020, 2048, 2048, 2048), "3-5"],
  ["a text that takes more tokens than we think", counting(20, 3020, 6020, 8192, 8192, 8192), "4-6"],
  ["a server that drops whole messages", counting(20, 1020, 2010, 1890, 1950, 1900), "3-6"],
])("reports %s", (_, turns, span) => {
  expect(findingsOf(turns)).toEqual([`cut-input ${span}`]);
});

it.each([
  ["a count that follows the input", counting(20, 1020, 2030, 3040, 4050)],
  ["a tokenizer that is thriftier than our estimate", counting(10, 510, 1010, 1510, 2010)],
  ["a stub's constant count", counting(1000, 1000, 1000, 1000, 1000)],
  ["a steady count of only what was not cached", counting(20, 1100, 1100, 1100, 1100)],
  ["a count of only what was not cached", counting(20, 1020, 1012, 1016, 1010)],
])("is quiet for %s", (_, turns) => {
  expect(findingsOf(turns)).toEqual([]);
});

it("is quiet where the harness may have trimmed what the log shows whole", () => {
  expect(findingsOf(counting(20, 1020, 2048, 2048, 2048), { fidelity: "reconstructed" })).toEqual([]);
});
