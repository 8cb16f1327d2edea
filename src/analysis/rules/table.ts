/** Every built-in rule. A new kind of finding is one file beside this, and one line here. */
import * as z from "zod";
import { UserError } from "../../trace/errors.ts";
import type { Finding } from "../report.ts";
import type { Rule } from "../rule.ts";
import { adapterFault } from "./adapter-fault.ts";
import { blindSpot } from "./blind-spot.ts";
import { cacheBreak } from "./cache-break.ts";
import { cutInput } from "./cut-input.ts";
import { cutReply } from "./cut-reply.ts";
import { droppedTools } from "./dropped-tools.ts";
import { duplicateMessage } from "./duplicate-message.ts";
import { falseSuccess } from "./false-success.ts";
import { loop } from "./loop.ts";
import { lostHistory } from "./lost-history.ts";
import { lostInstructions } from "./lost-instructions.ts";
import { lostResult } from "./lost-result.ts";
import { noEffect } from "./no-effect.ts";
import { outage } from "./outage.ts";
import { possibleLoop } from "./possible-loop.ts";
import { sameView } from "./same-view.ts";
import { unnamedTarget } from "./unnamed-target.ts";
import { wait } from "./wait.ts";

export const RULES: Rule[] = [
  loop,
  blindSpot,
  lostHistory,
  adapterFault,
  lostInstructions,
  lostResult,
  cutReply,
  cutInput,
  duplicateMessage,
  noEffect,
  sameView,
  unnamedTarget,
  droppedTools,
  falseSuccess,
  cacheBreak,
  possibleLoop,
  wait,
  outage,
];

const OwnRule = z.object({
  kind: z.string().regex(/^[a-z][\w-]*$/i, "expected a name such as my-rule"),
  severity: z.enum(["fault", "note"]),
  help: z.string(),
  visit: z.function(),
});

/** A user's rules, once they are seen to be rules. `origin` opens the sentence of an error. */
export function checkRules(rules: unknown[], origin: string): Rule[] {
  const kinds = new Set(RULES.map(({ kind }) => kind));
  for (const rule of rules) {
    const { data, error } = OwnRule.safeParse(rule);
    if (!data) {
      const problems = error.issues.map(({ path, message }) => [...path, message].join(": "));
      throw new UserError(
        `${origin} is not a rule (${problems.join("; ")}).`,
        "A rule is { kind, severity, help, visit }.",
      );
    }
    if (kinds.has(data.kind))
      throw new UserError(`There are two rules named ${data.kind}.`, "Give yours another kind.");
    kinds.add(data.kind);
  }
  return rules as Rule[];
}

/** Whether a finding makes `check` exit 1. For a built-in rule, its kind alone is enough to tell. */
export function isFault({ kind, severity }: Pick<Finding, "kind"> & Partial<Pick<Finding, "severity">>): boolean {
  return (severity ?? RULES.find((rule) => rule.kind === kind)?.severity) !== "note";
}
