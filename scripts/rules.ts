// Writes the list of rules into docs/findings.md from the rule table: npx tsx scripts/rules.ts
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { RULES } from "../src/analysis/rules/table.ts";

export const FINDINGS_PAGE = fileURLToPath(new URL("../docs/findings.md", import.meta.url));

const HEAD = "| Kind | | What the log shows |\n|---|---|---|\n";

export function withRuleList(page: string): string {
  const rows = RULES.map(({ kind, severity, help }) => `| \`${kind}\` | ${severity} | ${help} |\n`);
  return page.replace(/^\| Kind \| \|.*\n(?:\|.*\n)+/m, () => HEAD + rows.join(""));
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  writeFileSync(FINDINGS_PAGE, withRuleList(readFileSync(FINDINGS_PAGE, "utf8")));
