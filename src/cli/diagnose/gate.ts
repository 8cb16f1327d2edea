/** What CI needs of `check` and `scan`: which findings fail it, and a JUnit report. */
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { describeTurns, type Finding, isFault } from "../../analysis/report.ts";
import type { Rule } from "../../analysis/rule.ts";
import { messageOf, UserError } from "../../trace/errors.ts";
import { printable } from "../../trace/text.ts";
import { writeOut } from "../../trace/write-out.ts";

export type GateFlags = { rules?: string; failOn?: string[]; junit?: string };

type Gated = Pick<Finding, "kind" | "severity" | "firstTurn" | "lastTurn" | "summary" | "advice">;

export type Gate = (finding: Gated) => boolean;

const WORDS: Record<string, Gate> = {
  fault: isFault,
  note: (finding) => !isFault(finding),
  any: () => true,
  none: () => false,
};

/** A name that no rule has is an error: a misspelt kind would let everything through. */
export async function gateOf(names: string[] | undefined, ownRules: Rule[] = []): Promise<Gate> {
  if (!names) return isFault;
  const kinds = [...(await import("../../analysis/rules/table.ts")).RULES, ...ownRules].map(({ kind }) => kind);
  const gates = (names.length > 0 ? names : [""]).map((name): Gate => {
    if (kinds.includes(name)) return ({ kind }) => kind === name;
    const word = Object.entries(WORDS).find(([word]) => word === name.replace(/s$/, "").replace(/^all$/, "any"));
    if (word) return word[1];
    const cure = `Give --fail-on a comma list of ${[...Object.keys(WORDS), ...kinds].join(", ")}.`;
    throw new UserError(`There is no kind of finding named "${name}".`, cure);
  });
  return (finding) => gates.some((gate) => gate(finding));
}

/** A test case for each run, which fails on the findings that `gate` picks. A file that was not read is skipped. */
export function writeJunit(
  path: string,
  runs: { id: string; findings: Gated[] }[],
  gate: Gate,
  skipped: { path: string; reason: string }[] = [],
): void {
  const testCase = (name: string, body: string) =>
    `    <testcase classname="turnscope" name="${xml(name)}">${body}</testcase>`;
  const described = (findings: Gated[]) =>
    xml(
      findings.map((each) => `${each.kind}, ${describeTurns(each)}: ${each.summary}\nTry: ${each.advice}`).join("\n\n"),
    );
  const cases = runs.map(({ id, findings }) => {
    const [failing, others] = [findings.filter(gate), findings.filter((finding) => !gate(finding))];
    const [first] = failing;
    const heading = first && `type="${xml(first.kind)}" message="${xml(`${first.kind}: ${first.summary}`)}"`;
    const failure = heading ? `<failure ${heading}>${described(failing)}</failure>` : "";
    return testCase(id, failure + (others.length > 0 ? `<system-out>${described(others)}</system-out>` : ""));
  });
  const unread = skipped.map((file) => testCase(file.path, `<skipped message="${xml(file.reason)}"/>`));
  const failures = runs.filter(({ findings }) => findings.some(gate)).length;
  const counts = `name="turnscope" tests="${cases.length + unread.length}" failures="${failures}" errors="0"`;
  const suite = [`  <testsuite ${counts} skipped="${unread.length}">`, ...cases, ...unread, "  </testsuite>"];
  const lines = ['<?xml version="1.0" encoding="UTF-8"?>', `<testsuites ${counts}>`, ...suite, "</testsuites>", ""];
  try {
    mkdirSync(dirname(path), { recursive: true });
  } catch (error) {
    throw new UserError(`Cannot write the JUnit report to ${path}: ${messageOf(error)}.`, "Give --junit another path.");
  }
  writeOut([lines.join("\n")], path, 0o666);
}

/** XML has no way to hold control characters, so `printable` spells them out. */
function xml(text: string): string {
  return printable(text)
    .replace(/[\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD")
    .replace(/[&<>"]/g, (character) => `&${{ "&": "amp", "<": "lt", ">": "gt" }[character] ?? "quot"};`);
}
