import fc from "fast-check";
import stringWidth from "string-width";
import { describe, expect, it } from "vitest";
import { clip, columnsOf, fit, highlight, line, plain, strong, textWidth } from "../../src/tui/text/cells.ts";
import { atMost, beside, pack, wrap } from "../../src/tui/text/flow.ts";
import { scrollable } from "../../src/tui/text/scroll.ts";

const PIECES = [
  "a",
  "word",
  " ",
  "  ",
  "배송",
  "옵션",
  "👍",
  "👩‍👩‍👧",
  "🇰🇷",
  "e\u0301",
  "漢",
  "\t",
  "\n",
  "\r\n",
  "\x1b[2J",
  "\x9b",
];
const anyText = fc.array(fc.constantFrom(...PIECES), { maxLength: 60 }).map((pieces) => pieces.join(""));
const texts = (rows: Iterable<ReturnType<typeof line>>) => Array.from(rows, plain);

describe("cells", () => {
  it.each([
    ["배송 옵션", 9],
    ["배송".normalize("NFD"), 4],
    ["👩‍👩‍👧", 2],
    ["🇰🇷", 2],
    ["❤️", 2],
    ["e\u0301", 1],
    ["│→…", 3],
  ])("measures %s as %i cells", (text, cells) => expect(textWidth(text)).toBe(cells));

  it("fits any text to exactly the width", () => {
    fc.assert(
      fc.property(anyText, fc.integer({ min: 0, max: 40 }), (text, width) => {
        expect(stringWidth(plain(fit(line(text), width)))).toBe(width);
      }),
    );
  });

  it("never cuts a character in half", () => {
    expect(plain(clip(line("ab👩‍👩‍👧cd"), 4))).toBe("ab…");
    expect(plain(clip(line("배송 옵션"), 9))).toBe("배송 옵션");
  });

  it("marks a match that crosses spans, in any case", () => {
    const row = highlight(line("a Deli", strong("very (x)")), "delivery (");
    expect(plain(row)).toBe("a Delivery (x)");
    expect(plain(row.filter(({ isMarked }) => isMarked))).toBe("Delivery (");
  });
});

describe("wrap", () => {
  it("stays within the width, keeps every visible character and lets no control through", () => {
    fc.assert(
      fc.property(anyText, fc.integer({ min: 4, max: 40 }), (text, width) => {
        const rows = texts(wrap(text, width, line("> "), line("> ")));
        for (const row of rows) expect(stringWidth(row)).toBeLessThanOrEqual(width);
        expect(rows.join("")).not.toMatch(/\p{Cc}/u);
        expect(rows.join("").replace(/[> ]/g, "")).toBe(plain(line(text)).replaceAll(" ", ""));
      }),
    );
  });

  it("breaks at spaces and keeps indentation", () => {
    expect(texts(wrap("  one two three\n\nfour", 9))).toEqual(["  one two", "three", "", "four"]);
  });

  it("says when rows were left out", () => {
    expect(texts(atMost(wrap("one two three", 5), 2, 5))).toEqual(["one ", "two …"]);
  });

  it("sets columns side by side, and packs items without splitting them", () => {
    expect(texts(beside([wrap("배송 옵션", 5), wrap("x", 5)], 5))).toEqual(["배송  │ x    ", "옵션  │      "]);
    expect(texts(pack([line("a b"), line("c d"), line("e f")], 10))).toEqual(["a b   c d", "e f"]);
  });
});

describe("scrolling", () => {
  function endless() {
    const made = { count: 0 };
    function* rows() {
      for (;;) yield line(`row ${++made.count}`);
    }
    return { made, rows: scrollable(rows()) };
  }

  it("lays out only what has been looked at", () => {
    const { made, rows } = endless();
    expect(texts(rows.window(10, 2).rows)).toEqual(["row 11", "row 12"]);
    expect(made.count).toBe(13);
  });

  it("ends a text that is too long with where to find the rest", () => {
    const window = endless().rows.window(Number.POSITIVE_INFINITY, 2);
    expect(texts(window.rows)).toEqual(["row 20000", "… too long to show: o opens all of it"]);
    expect(window.hasMore).toBe(false);
  });
});

it("turns padding into gaps, and keeps padding that is drawn", () => {
  const padding = " ".repeat(10);
  const bar = { text: padding, isMarked: true };
  expect(columnsOf(line(padding, "a", "", "b", strong("c"), padding, padding, bar, padding))).toEqual([
    { gap: 10, spans: [{ text: "ab" }, strong("c")] },
    { gap: 20, spans: [bar] },
  ]);
});
