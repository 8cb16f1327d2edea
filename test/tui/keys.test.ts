import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { KEYS_PAGE, keysPage } from "../../scripts/keys.ts";
import { actionFor, KEY_TABLE } from "../../src/tui/keys.ts";

it("gives no key two meanings in one place", () => {
  for (const { keys, places } of Object.values(KEY_TABLE).flat()) {
    for (const [action, names] of Object.entries(keys)) {
      for (const name of names) expect(places.map((place) => actionFor(name, place))).toEqual(places.map(() => action));
    }
  }
});

it("has docs/keys.md up to date (npx tsx scripts/keys.ts writes it)", () => {
  expect(readFileSync(KEYS_PAGE, "utf8").replaceAll("\r\n", "\n")).toBe(keysPage);
});
