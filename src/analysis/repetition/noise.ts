/**
 * Tells noise from news when a call gets its earlier answer again, but for a few values.
 *
 * A value is noise when it is not what the call was for: it would have moved whatever the agent did. Each sign below
 * is one way in which a log can show that. With no sign a value is news, so a count that a click raises is progress.
 * A loop is also withdrawn when the agent goes on to use such values.
 */
import { canonical, digestOf, likeness, wordsOf } from "../digest.ts";
import { type Mask, mask } from "../inputs/masks.ts";
import type { Step } from "../steps/step.ts";
import { type Drift, driftsBetween, readingIn } from "./drift.ts";

/** `step` beside an earlier try, `twin`. `recent` are the steps before it, oldest first, and `since` those after the twin. */
type Pair = { step: Step; twin: Step; recent: Step[]; since: Step[] };

const MOST_TWINS = 4;
const OPENING = 24;
const UNLIKE = 0.5;

/** The step with the answer of an earlier try in `recent`, if the two differ only in noise. */
export function withoutNoise(step: Step, recent: Step[]): Step {
  if (step.answer === undefined) return step;
  for (const twin of twinsOf(step, recent)) {
    const pair = { step, twin, recent, since: recent.slice(recent.indexOf(twin) + 1) };
    const same = { ...step, answer: twin.answer, view: step.changed === undefined ? twin.view : step.view };
    if (toldIn(step) === toldIn(twin)) return withMasksWeighed(same, twin);
    const drifts = driftsBetween(toldIn(twin), toldIn(step));
    const isDoubtful = (drift: Drift) => isOpaque(drift) && twin.action.key === step.action.key;
    if (!drifts?.every((drift) => isDoubtful(drift) || isNoise(drift, pair))) continue;
    return {
      ...same,
      noise: drifts.map(({ after }) => after),
      isDoubtful: !drifts.every((drift) => isNoise(drift, pair)),
    };
  }
  return step;
}

/** Earlier tries of the same action, newest first, and a call just before it of which it may be a rewording. */
function twinsOf({ action, text, pictures }: Step, recent: Step[]): Step[] {
  const isRewording = (earlier: Step) =>
    earlier === recent.at(-1) &&
    earlier.action.call.name === action.call.name &&
    earlier.text.startsWith(text.slice(0, OPENING));
  return recent
    .filter((earlier) => earlier.action.key === action.key || isRewording(earlier))
    .filter((earlier) => earlier.answer !== undefined && earlier.pictures === pictures)
    .slice(-MOST_TWINS)
    .reverse();
}

const toldIn = ({ text, beside }: Step) => `${text}\n\n${beside}`;

// A clock is hardly ever read on the quarter hour exactly. Departures and appointments are.
const ON_SCHEDULE = /(?:^|[t ])\d\d?:(?:00|15|30|45)(?::00(?:\.0+)?)?(?:z|[+-][\d:]+| ?[ap]m)?$/i;

/** The two are equal once masked, so what is left to ask is whether the masks hid the very point of the answer. */
function withMasksWeighed(step: Step, twin: Step): Step {
  if (step.result === twin.result) return { ...step, isDoubtful: twin.isDoubtful };
  const [before, after] = [hiddenIn(twin), hiddenIn(step)];
  const moved = after.flatMap(({ text }, at) => (text === before[at]?.text ? [] : [[before[at]?.text ?? "", text]]));
  const isTimetable = !step.failure && moved.some((values) => values.every((value) => ON_SCHEDULE.test(value)));
  return isTimetable
    ? { ...step, answer: digestOf(step.result ?? "") }
    : { ...step, noise: moved.map(([, value = ""]) => value) };
}

function hiddenIn({ result = "" }: Step): Mask[] {
  const hidden: Mask[] = [];
  mask(result, "tool", hidden);
  return hidden;
}

function isNoise(drift: Drift, pair: Pair): boolean {
  if (isShareDone(drift)) return false;
  return isInOneError(pair) || isOnEveryAnswer(drift, pair) || isGauge(drift, pair) || isTally(drift, pair);
}

/** `40%`, `3 of 8` and `3/8` tell how far something has come. */
function isShareDone({ line, after }: Drift): boolean {
  return line.split(after).some((rest, at) => at > 0 && /^(?: ?%| of \d|\/\d)/.test(rest)) && !SPENDING.test(line);
}

/** It cannot have changed the world. */
const isInert = ({ action, failure }: Step) => action.purpose === "read" || failure === "shown";

/** The call failed in the same words, and nothing was done in between that could have made it fail differently. */
function isInOneError({ step, twin, since }: Pair): boolean {
  const hasFailedAgain = step.failure === "shown" && twin.failure === "shown" && step.action.key === twin.action.key;
  return hasFailedAgain && since.every(isInert);
}

/** It is stamped on the answers to other calls too, is different each time, and moves even when nothing is done. */
function isOnEveryAnswer(drift: Drift, { step, recent }: Pair): boolean {
  if (!drift.isAside || readingIn(toldIn(step), drift) === undefined) return false;
  const stamped = [...recent, step].filter((each) => readingIn(toldIn(each), drift) !== undefined);
  const readings = stamped.map((each) => readingIn(toldIn(each), drift));
  if (new Set(readings).size < readings.length || !stamped.slice(1).some(isInert)) return false;
  const own = bodyOf(step, drift);
  const others = stamped.filter(
    (each) => each.action.key !== step.action.key && likeness(bodyOf(each, drift), own) < UNLIKE,
  );
  return others.length > 1 || others.some(isInert);
}

function bodyOf({ text }: Step, { line }: Drift): Set<string> {
  const stamp = wordsOf(line);
  return new Set([...wordsOf(text.slice(0, 2000))].filter((word) => !stamp.has(word)));
}

/**
 * It runs down like fuel, or counts the turns, through different actions that each show an effect of their own.
 * A value that is all that an action moves is that action's effect.
 */
function isGauge(drift: Drift, { step, twin, since }: Pair): boolean {
  const before = since.at(-1);
  if (!before || before.action.key === step.action.key) return false;
  const readings = [twin, ...since, step].map((each) => numberIn(readingIn(toldIn(each), drift)));
  const strides = readings.slice(1).map((reading, at) => reading - (readings[at] ?? Number.NaN));
  const countsTurns = /\b(?:tick|turn|step|round)s?\b/i.test(drift.lead) && strides.every((stride) => stride === 1);
  if (!countsTurns && !strides.every((stride) => stride < 0)) return false;
  const explained = wordsOf(`${drift.line} ${canonical([before.action.call, step.action.call])}`);
  const old = wordsOf(toldIn(before));
  return [...wordsOf(toldIn(step))].some((word) => !old.has(word) && !explained.has(word));
}

const SPENDING = /\b(?:tokens|context window)\b/i;
const COST = /\b(?:cost|spent|usage|budget)\b/i;
const CALLS = /\b(?:call(?:s|ed)?|attempts?|tried|repeated)\b/i;
const SENTENCE = 6;
// One model call adds less than this to a bill, and more than this to a count of tokens.
const MOST_COST = 0.5;
const FEWEST_TOKENS = 20;

/**
 * A remark beside the answer that adds up the run itself: how often this call was made, or what the run has spent.
 * Reading moves neither. After any other call the remark has to say what it counts, or it could be a basket.
 */
function isTally({ before, after, line, isAside }: Drift, { step, twin, recent }: Pair): boolean {
  const stride = numberIn(after) - numberIn(before);
  if (!isAside && !(CALLS.test(line) && line.split(" ").length >= SENTENCE)) return false;
  if (SPENDING.test(line) && Math.abs(stride) >= FEWEST_TOKENS) return true;
  if (Math.abs(stride) < MOST_COST) return COST.test(line) || (stride > 0 && isInert(step) && /\p{Sc}/u.test(line));
  if (stride !== 1 || twin.action.call.name !== step.action.call.name) return false;
  const tries = recent.filter(({ action }) => action.key === step.action.key).length + 1;
  const isSentence = line.split(" ").length >= SENTENCE;
  return isSentence && (CALLS.test(line) || (isInert(step) && numberIn(after) === tries));
}

function numberIn(value = ""): number {
  return Number.parseFloat(value.replace(/,(?=\d{3})/g, "").replace(",", "."));
}

/** An id with no label: a job that was taken, or only the number of the request. The log does not say which. */
function isOpaque({ before, after }: Drift): boolean {
  return [before, after].every((value) => /[\da-f]{8}/i.test(value) && /[a-f]/i.test(value));
}
