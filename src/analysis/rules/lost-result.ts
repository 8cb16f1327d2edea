import { STAND_INS } from "../../trace/message.ts";
import { counted } from "../../trace/text.ts";
import { isObject } from "../../wire/json.ts";
import { canonical, parseJson, shorten } from "../digest.ts";
import { quote } from "../quote.ts";
import type { Rule, RuleTurn } from "../rule.ts";
import { describeAction } from "../steps/action.ts";
import { commandOf } from "../steps/purpose.ts";
import { type Step, substanceOf } from "../steps/step.ts";
import { unwrapped } from "../wrapping.ts";

// What a language prints for a value that was never turned into text, or never awaited.
const UNSERIALISED =
  /\[object [A-Z]\w+\]|<(?:[\w.]+ object|function) [^>]*\bat 0x[\da-f]+>|<Response \[\d+\]>|\b(?:[a-z]+\.)+[A-Z][\w$]+@[\da-f]{6,8}\b(?!\.)|System\.[\w.]+`\d\[[\w.,]+\]/g;
const WITHHELD =
  /\b(?:omitted|elided|cleared|truncated|pruned|compacted|stripped|removed|hidden|placeholder|not shown)\b/i;
const STANDS_FOR_SOMETHING = /^(?:[[(<][^"{<\n]*\p{L}[^"{<\n]*[\])>]|\{\{ ?[\w.]+ ?\}\}|undefined)$/u;
const SEARCHES = /search|find|grep|glob|query|list/i;
const ABOUT_ITSELF = /^\W*(?:\w+ ){0,3}(?:result|output|response)\b/i;
const RUNS_CODE = /^(?:code|script|expression|function)$/;
const LONGEST_WRAPPING = 24;
const LONGEST_PLACEHOLDER = 160;

export const SEND_IT_WHOLE =
  "Send each result whole once. Clear or shorten only those that the model has already seen.";

export const lostResult: Rule = {
  kind: "lost-result",
  severity: "fault",
  help: "A result first reached the model as something else: `[object Object]`, or one placeholder for different results",

  visit(turn, { report }) {
    for (const step of turn.steps) {
      const sent = step.carrier?.message.text ?? step.result;
      if (!sent || sent.length > 4000) continue;
      const artefact = artefactIn(sent, step);
      const twin = artefact ? undefined : twinOf(step, sent, turn);
      if (!artefact && !twin) continue;
      const shown = artefact ?? shorten(sent, 80);
      report({
        subject: shown,
        problem: { detail: artefact?.replace(/ object .*/, " object>").replace(/@.*/, "") ?? shown },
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
          : SEND_IT_WHOLE,
      });
    }
  },
};

/** It is all that the result says, or a whole field of it. A file or a test's output may hold those words among others. */
function artefactIn(sent: string, { action: { call, purpose } }: Step): string | undefined {
  const { args } = call;
  const [artefact] = sent.match(UNSERIALISED) ?? [];
  if (!artefact || /object/i.test(canonical(args))) return undefined;
  // The status may be all that there is to tell of something sent.
  if (artefact.startsWith("<Response") && purpose !== "read") return undefined;
  // What the model's own code prints is its true result.
  if (commandOf(args) !== undefined || (isObject(args) && Object.keys(args).some((key) => RUNS_CODE.test(key))))
    return undefined;
  const text = unwrapped(sent);
  const json = parseJson(text);
  const fields = isObject(json) ? Object.values(json).filter((field) => typeof field === "string") : [];
  const isField = fields.some((field) => field.includes(artefact) && !/\w/.test(field.replace(UNSERIALISED, "")));
  return isField || text.replace(UNSERIALISED, "").replace(/\W/g, "").length <= LONGEST_WRAPPING ? artefact : undefined;
}

/** It is short, and is no picture, no error and no way of saying that nothing was found. */
function mayBePlaceholder(step: Step): boolean {
  const { result = "", action, failure, carrier } = step;
  if (result.length > LONGEST_PLACEHOLDER || result === STAND_INS.result || carrier?.message.images) return false;
  return action.purpose !== "write" && !failure && substanceOf(step) > 0;
}

export function saysItIsWithheld(step: Step): boolean {
  const { result = "" } = step;
  if (!WITHHELD.test(result.slice(0, LONGEST_PLACEHOLDER)) || !mayBePlaceholder(step)) return false;
  return [STANDS_FOR_SOMETHING, ABOUT_ITSELF].some((shape) => shape.test(unwrapped(result)));
}

/** An earlier step, whose result must have been another, that was given the same few words in place of it. */
function twinOf(step: Step, sent: string, { run, earlier, steps }: RuleTurn): Step | undefined {
  // A history that was saved at the end may have had its old results cleared by then.
  if (run.fidelity !== "exact" || sent.length > LONGEST_PLACEHOLDER || sent === STAND_INS.result) return undefined;
  const answered = [...earlier, ...steps].filter(({ carrier, action }) => carrier && action.purpose !== "say");
  const alike = answered.filter(({ carrier }) => carrier?.masked === step.carrier?.masked);
  if (step.result !== sent) return alike.find(({ result }) => result !== step.result);
  const isPlaceholder = saysItIsWithheld(step) || (alike.length === answered.length && isAllThereIs(alike, sent));
  return isPlaceholder ? alike.find(({ action }) => action.key !== step.action.key) : undefined;
}

/** In any language, no real result is all that different tools for reading ever give. A search may just find nothing. */
function isAllThereIs(steps: Step[], sent: string): boolean {
  const readers = new Set(
    steps.filter(({ action }) => action.purpose === "read").map(({ action }) => action.call.name),
  );
  if (steps.length < 3 || readers.size < 2 || [...readers].every((name) => SEARCHES.test(name))) return false;
  return STANDS_FOR_SOMETHING.test(unwrapped(sent)) && steps.every(mayBePlaceholder);
}
