/** Whether the model, when it repeated itself, had its earlier tries and their answers before it. */
import { type Message, STAND_INS } from "../../trace/message.ts";
import { counted } from "../../trace/text.ts";
import { isObject } from "../../wire/json.ts";
import { canonical } from "../digest.ts";
import type { StoredContext } from "../inputs/contexts.ts";
import { quote } from "../quote.ts";
import type { Loop } from "../repetition/loops.ts";
import type { RuleTurn } from "../rule.ts";
import { saysItIsWithheld } from "../rules/lost-result.ts";
import { describeAction } from "../steps/action.ts";
import { commandOf } from "../steps/purpose.ts";
import type { Step } from "../steps/step.ts";
import type { Explanation } from "./cause.ts";

const TELLING_ARGUMENT = 8;
const SEARCHED_MESSAGES = 2000;
// A prompt that grows by this much with a try has been told something of it.
const STEP_TOKENS = 5;

const PLAYED_BACK = {
  kind: "unknown",
  summary: "These replies were played back from a recording, so they do not show what a model makes of this input.",
  advice: "Run the agent with a live model, or add --live-from at the loop's first turn.",
};

/** `tries` are the loop's steps, up to those of `turn`. Empty when the log cannot tell. */
export function recall({ pattern, members, hasWaited }: Loop, tries: Step[], turn: RuleTurn): Explanation[] {
  const { context, run } = turn;
  const now = tries.at(-1);
  if (!now || run.notReplayable) return [];
  const same = tries.filter(({ action }) => pattern === "reworded" || action.key === now.action.key);
  const earlier = same.filter((step) => step.turn < turn.turn);
  const sample = same.findLast(({ result }) => result !== undefined) ?? now;
  if (sample.result === STAND_INS.result) return [];
  const needed = Math.max(Math.min(earlier.length, 2), 1);
  const held = context.hasHistory ? answersHeld(same, context) : mentionsIn(context, sample);
  if (held === undefined) return [];
  const what = pattern === "reworded" ? members[0].tool : describeAction(now.action);
  const answer = quote(sample.turn, sample.result);
  const own = quote(turn.turn, turn.reply?.text || (answer.length > 0 ? "" : argumentOf(now)));
  const quotes = [...answer, ...own.map(({ turn, text }) => ({ turn, text: text.replace(/^\w+: /, "") }))];

  if (held >= needed) {
    if (isPlayedBack(turn)) return [{ ...PLAYED_BACK, quotes }];
    if (isHollow(sample)) return [{ kind: "unknown", quotes, ...hollow(what, sample) }];
    const caveat = run.fidelity === "exact" ? "" : ", as far as the log shows";
    const advice = hasWaited
      ? "Give the wait a deadline, and check that what it waits for is still running."
      : pattern === "reworded"
        ? "Have the tool say why it cannot do better, and what would work, so that rewording stops."
        : "Suspect the model or the prompt: `turnscope replay` with a second model tells which. A guard against repeats would stop it.";
    const summary = `The model had its earlier tries of ${what} and their answers in its input${caveat}, and tried it again.`;
    return [{ kind: "ignored", summary, quotes, advice }];
  }
  // A prompt may tell of earlier steps in words of its own, and a log that is not exact may leave them out.
  const mayTell =
    held > 0 || context.tokens >= (turn.previous?.context.tokens ?? Number.POSITIVE_INFINITY) + STEP_TOKENS;
  if (context.hasHistory ? run.fidelity === "partial" : mayTell || run.fidelity !== "exact") return [];
  const left = held === 0 ? "none" : `only ${held}`;
  return [
    {
      kind: "lost-history",
      summary: `The input of turn ${turn.turn} had ${left} of the ${counted(needed, "earlier answer")} to ${what}, so the model could not see that it was repeating itself.`,
      quotes,
      advice: "Keep more of the history, or give the model a list of what it has tried and what came of it.",
    },
  ];
}

function isPlayedBack({ run: { source, parent }, turn }: RuleTurn): boolean {
  return source === "record" && parent !== undefined && turn < (parent.turn ?? Number.POSITIVE_INFINITY);
}

/** A placeholder, or what a function that returns nothing comes out as. A command may rightly print nothing. */
function isHollow(step: Step): boolean {
  const { action, result, carrier } = step;
  const { purpose, call } = action;
  if (saysItIsWithheld(step)) return true;
  if (purpose !== "read" || commandOf(call.args) !== undefined || carrier?.message.images) return false;
  return result !== undefined && /^\s*(?:None|null|nil)?\s*$/.test(result);
}

function hollow(what: string, { result = "" }: Step): Pick<Explanation, "summary" | "advice"> {
  return {
    summary: `${what} was answered with ${result.trim() || "nothing"} each time. Log what the tool returned, to tell whether it had no result or the harness lost it.`,
    advice: 'Check that the tool returns its result, and have it say "nothing found" in words when there is none.',
  };
}

function answersHeld(tries: Step[], context: StoredContext): number | undefined {
  const said = new Set(tries.flatMap(({ carrier }) => carrier?.fingerprint.says ?? []));
  if (said.size === 0) return undefined;
  return context.latest(SEARCHED_MESSAGES).filter(({ fingerprint }) => said.has(fingerprint.says)).length;
}

/** For an input that is written afresh: how often it gives the answer, or names the call. */
function mentionsIn(context: StoredContext, step: Step): number {
  const linesOf = (messages: Message[]) => messages.flatMap(({ text }) => text.split("\n"));
  const messages = context.latest(SEARCHED_MESSAGES).map(({ message }) => message);
  const lines = linesOf(messages.filter(({ role, section }) => role !== "system" && section !== "page"));
  const steps = linesOf(messages.filter(({ section }) => section === "history"));
  const answer = step.result?.trim().split("\n", 1)[0]?.slice(0, 80);
  const { name } = step.action.call;
  const argument = argumentOf(step);
  const said = step.reply?.text.trim().split("\n").at(-1) ?? "";
  return Math.max(
    answer ? lines.filter((line) => line.includes(answer)).length : 0,
    lines.filter((line) => line.includes(name) && line.includes(argument)).length,
    said.length >= TELLING_ARGUMENT ? lines.filter((line) => line === said).length : 0,
    argument.length >= TELLING_ARGUMENT ? steps.filter((line) => line.includes(argument)).length : 0,
  );
}

/** The argument that says most, or else the call's name. */
function argumentOf({ action: { call } }: Step): string {
  const values = isObject(call.args) ? Object.values(call.args) : [call.args];
  const texts = values.map((value) => (typeof value === "string" ? value : canonical(value)));
  return texts.toSorted((a, b) => b.length - a.length)[0] || call.name;
}
