import { STAND_INS } from "../../trace/message.ts";
import { counted } from "../../trace/text.ts";
import { canonical, shorten } from "../digest.ts";
import { quote } from "../quote.ts";
import type { Rule, RuleTurn } from "../rule.ts";
import { describeAction } from "../steps/action.ts";
import type { Step } from "../steps/step.ts";

// What a language prints for a value that was never turned into text, or never awaited.
const UNSERIALISED = /\[object (?:Object|Promise|Response)\]|<(?:coroutine|generator|async_generator) object [^>]*>/g;
const WITHHELD = /\b(?:omitted|elided|cleared|truncated|pruned|compacted|stripped|removed|hidden|placeholder)\b/i;
const ABOUT_ITSELF = /^\s*[[(<].*[\])>]\s*$|\b(?:result|output|response)s?\b/is;
const LONGEST_WRAPPING = 24;
const LONGEST_PLACEHOLDER = 160;

export const lostResult: Rule = {
  kind: "lost-result",
  severity: "fault",
  help: "A result first reached the model as something else: `[object Object]`, or one placeholder for different results",

  visit(turn, { report }) {
    for (const step of turn.steps) {
      const sent = step.carrier?.message.text ?? step.result;
      if (!sent || sent.length > 4000) continue;
      const [artefact] = isUnserialised(sent, step) ? (sent.match(UNSERIALISED) ?? []) : [];
      const twin = artefact ? undefined : twinOf(step, sent, turn);
      if (!artefact && !twin) continue;
      const shown = artefact ?? shorten(sent, 80);
      report({
        subject: shown,
        problem: { detail: artefact?.replace(/ object .*/, " object>") ?? shown },
        firstTurn: twin?.turn,
        summary: (count) =>
          artefact
            ? `${counted(count, "result")} of ${step.action.call.name} reached the model as ${shown}.`
            : `Different results reached the model as one placeholder, ${shown}, so it never saw them.`,
        evidence: [twin, step].flatMap((each) =>
          each ? `Turn ${each.turn}: ${describeAction(each.action)} → ${shown}` : [],
        ),
        quotes: quote(turn.next?.turn ?? turn.turn, sent, artefact),
        advice: artefact
          ? "Await the tool's result and serialise it, as JSON for instance, before it goes into the message."
          : "Send each result whole once. Clear or shorten only those that the model has already seen.",
      });
    }
  },
};

/** It is all that the result says. A file or a test's output may well hold those words among others. */
function isUnserialised(sent: string, { action }: Step): boolean {
  const rest = sent.replace(UNSERIALISED, "");
  if (rest === sent || rest.replace(/\W/g, "").length > LONGEST_WRAPPING) return false;
  return !/object/i.test(canonical(action.call.args));
}

/** An earlier step, whose result must have been another, that was given the same few words in place of it. */
function twinOf(step: Step, sent: string, { run, earlier, steps }: RuleTurn): Step | undefined {
  // A history that was saved at the end may have had its old results cleared by then.
  if (run.fidelity !== "exact" || sent.length > LONGEST_PLACEHOLDER || sent === STAND_INS.result) return undefined;
  const isRecorded = step.result !== sent;
  const saysSo = step.action.purpose !== "write" && WITHHELD.test(sent) && ABOUT_ITSELF.test(sent);
  if (!isRecorded && !saysSo) return undefined;
  return [...earlier, ...steps].find(
    (other) =>
      other.carrier?.masked === step.carrier?.masked &&
      other.carrier !== undefined &&
      (isRecorded ? other.result !== step.result : other.action.key !== step.action.key),
  );
}
