/** Remarks that a harness adds to an answer about the run itself: how often a call was made, and what has been spent. */
import { spelledOut } from "../steps/purpose.ts";
import { type Drift, numberIn, REMARK_START } from "./drift.ts";

const EDGE = 400;
const REMINDER = [
  /\b(?:you|your|this|same|identical|repeated)\b/i,
  /\b(?:call(?:s|ed)?|executed|invoked|attempts?|tried|repeated)\b/i,
  /\b(?:times?|same|identical|these|again|in a row)\b/i,
];

const isReminder = (text: string) => REMINDER.every((words) => words.test(text));

/** Its words change as well as its number, and it may start only at the second or third call. */
export function withoutReminders(text: string): string {
  // From the start of a line, so that two texts with reminders of unequal length are cut alike.
  const tail = text.lastIndexOf("\n", text.length - EDGE) + 1;
  if (!isReminder(text.slice(tail))) return text.trimEnd();
  const kept = text.slice(0, tail) + text.slice(tail).replace(/.+\n?/g, upToReminder);
  // The tag that opened a reminder may stand on the line above it.
  return kept
    .trimEnd()
    .replace(/\n<[\w-]+>$/, "")
    .trimEnd();
}

function upToReminder(line: string): string {
  const start = Math.max(line.length - EDGE, 0);
  const remarks = line.slice(start).split(REMARK_START);
  const at = remarks.findIndex(isReminder);
  return at < 0 ? line : line.slice(0, start) + remarks.slice(0, at).join("");
}

const TOKENS = /\b(?:tokens|token (?:usage|count))\b/;
const CONTEXT = /\bcontext (?:window|used|usage|left)\b/;
const ALLOWANCE = /\b(?:calls|steps|turns|iterations|credits) (?:used|left|remaining)\b/;
const COST = /\b(?:cost|spent|usage|budget)\b/;
const RUN_COST = /\b(?:session|run|api|llm|model) (?:cost|spend)\b/;
const MONEY = /\p{Sc}|\b(?:usd|eur|cents)\b/iu;
const GOODS = /\b(?:basket|cart|order|wallet|price|quote|balance)\b/;
// One model call adds less than this to a bill as a rule, and more than this to a count of tokens.
const USUAL_COST = 0.5;
const FEWEST_TOKENS = 20;

/**
 * It measures what the run has used up. A call that `isInert` cannot move a sum of money, so it may be in any
 * language. After any other call the remark has to say what it counts, or it could be a basket.
 */
export function isMeter({ before, after, line, remark }: Drift, isInert: boolean): boolean {
  const words = spelledOut(remark);
  const stride = numberIn(after) - numberIn(before);
  if (GOODS.test(words)) return false;
  const isShare = remark.includes(`${after}%`);
  const isSmall = Math.abs(stride) < USUAL_COST && !isShare;
  if (CONTEXT.test(spelledOut(line)) || RUN_COST.test(words) || (isSmall && COST.test(words))) return true;
  if (TOKENS.test(words) && (isShare || Math.abs(stride) >= FEWEST_TOKENS)) return true;
  const isMoney = MONEY.test(remark) && (COST.test(words) || (isSmall && stride > 0));
  return isInert && (ALLOWANCE.test(words) || isMoney);
}
