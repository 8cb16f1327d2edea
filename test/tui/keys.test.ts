import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { KEYS_PAGE, keysPage } from "../../scripts/keys.ts";
import { commandFor, KEY_TABLE } from "../../src/tui/keys.ts";
import { ANYWHERE, SCREENS } from "../../src/tui/screens/table.ts";

it("gives every key one meaning, on some screen", () => {
  const handled = [ANYWHERE, ...Object.values(SCREENS).map(({ commands }) => commands)].flatMap(Object.keys);
  for (const { keys } of Object.values(KEY_TABLE).flat()) {
    for (const [command, names] of Object.entries(keys)) {
      for (const name of names) expect(commandFor(name)).toBe(command);
      expect(handled).toContain(command);
    }
  }
});

it("has docs/keys.md up to date (npx tsx scripts/keys.ts writes it)", () => {
  expect(readFileSync(KEYS_PAGE, "utf8").replaceAll("\r\n", "\n")).toBe(keysPage);
});
