/** The many ways of writing that a run passed. */
import { shorten } from "../../../analysis/digest.ts";
import type { ScannedRun } from "../result.ts";
import type { Row } from "../user-table.ts";

export type Outcome = Pick<ScannedRun, "passed" | "verdict">;

// The first that a row has decides. A grader's own word comes before a score, and that before a mere status.
const GRADES = "passed pass ispassed resolved isresolved correct iscorrect solved failed fail outcome verdict reward";
export const COLUMNS: string[] = `${GRADES} score grade success succeeded result status`.split(" ");
const MESSAGES = ["verifiermessage", "gradermessage", "failurereason", "reason", "feedback", "explanation", "message"];

const PASSES =
  /^(?:true|t|yes|y|ok|pass(?:ed)?|success(?:ful)?|succeeded|resolved|solved|correct|wahr|vrai|[✓✔✅]\uFE0F?)$/i;
const FAILS =
  /^(?:false|f|no|n|fail(?:ed|ure)?|unresolved|unsolved|incorrect|wrong|error|timeout|falsch|faux|[✗✘❌])$/i;
const BLANKS = /^(?:|:?-+:?|\?|#?n\/?a|nan|null|none|unknown|skip(?:ped)?|pending)$/i;

/** A reward passes at 1. Null for a blank, and undefined for what is no outcome at all. */
export function gradeOf(value: unknown): boolean | null | undefined {
  if (typeof value === "object" && value !== null) return undefined;
  const text = String(value ?? "").trim();
  if (BLANKS.test(text)) return null;
  if (PASSES.test(text) || FAILS.test(text)) return PASSES.test(text);
  const reward = rewardOf(text);
  return reward <= 1 ? reward === 1 : undefined;
}

/** `0.5`, `0,5` or `50%`. */
export function rewardOf(value: unknown): number {
  const text = String(value).trim();
  return Number(text.replace(",", ".").replace(/\s?%$/, "")) / (text.endsWith("%") ? 100 : 1);
}

export function outcomeIn(cells: Row["cells"], column: string): Outcome | undefined {
  const grade = gradeOf(cells[column]);
  if (typeof grade !== "boolean") return undefined;
  const message = MESSAGES.map((name) => cells[name]).find((value) => typeof value === "string" && value !== "");
  return { passed: grade !== column.startsWith("fail"), verdict: message ? shorten(String(message), 300) : undefined };
}
