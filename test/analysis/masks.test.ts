import { expect, it } from "vitest";
import { mask } from "../../src/analysis/inputs/masks.ts";

it.each([
  ["Chunk ID: 4fa2c1, Wall time: 1.002 seconds", "Chunk ID: ‹id›, Wall time: ‹duration›"],
  [
    '{"pid": 4100, "elapsed_ms": 31, "timestamp": 1793696403}',
    '{"pid": ‹id›, "elapsed_ms": ‹duration›, "timestamp": ‹clock›}',
  ],
  ["Step 3 of 40 at 2026-11-03T09:00:02.000Z", "Step ‹step› of 40 at ‹clock›"],
  ["<Cart object at 0x7f3a2c001d90> after 1m3s", "<Cart object at ‹id›> after ‹duration›"],
  ["# Current Cost\n$3.68", "# Current Cost\n$‹step›"],
  ["# Context Window Usage\n12,500 / 200K tokens used (6%)", "# Context Window Usage\n‹step›"],
  ["[412]<button>Go</button>", "[‹id›]<button>Go</button>"],
  ["Today's date is Tuesday, December 29, 2026.", "Today's date is ‹clock›."],
  ["<current_date>2026-12-29</current_date> Today:2026-12-29", "<current_date>‹clock›</current_date> Today:‹clock›"],
  [
    "You have repeated an action 5 times in the last 6 actions",
    "You have repeated an action ‹step› times in the last ‹step› actions",
  ],
])("masks the noise in %s", (text, masked) => {
  expect(mask(text, "user")).toBe(masked);
});

it.each([
  "Page 3 of 9",
  "4 items, $12.50",
  "Departs 10:30 on 2026-11-03",
  "order 1793696403",
  "rows[3] = 7",
  "call_count",
  "a turnip 5",
  "Clicked 5 times",
  "12 passed, 1 failed",
])("leaves %s alone", (text) => {
  expect(mask(text, "user")).toBe(text);
});
