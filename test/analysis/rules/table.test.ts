import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { FINDINGS_PAGE, withRuleList } from "../../../scripts/rules.ts";
import { isFault } from "../../../src/analysis/rules/table.ts";

it("has its list in docs/findings.md up to date (npx tsx scripts/rules.ts writes it)", () => {
  const page = readFileSync(FINDINGS_PAGE, "utf8").replaceAll("\r\n", "\n");
  expect(page).toContain("| `loop` | fault |");
  expect(page).toBe(withRuleList(page));
});

it("tells a fault by its kind alone, for a program that passes no severity", () => {
  expect(["loop", "wait", "outage"].map((kind) => isFault({ kind }))).toEqual([true, false, false]);
  expect(isFault({ kind: "mine", severity: "note" })).toBe(false);
});
