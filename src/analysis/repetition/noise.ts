/**
 * Tells noise from news when a call gets its earlier answer again, but for a few values.
 *
 * A value is noise when it is not what the call was for: it would have moved whatever the agent did. Each sign below
 * is one way in which a log can show that. With no sign a value is news, so a count that a click raises is progress.
 * A loop is also withdrawn when the agent goes on to use such values.
 */
import { canonical, digestOf, likeness, wordsOf } from "../digest.ts";
import { type Mask, mask } from "../inputs/masks.ts";
import { drawsAnew } from "../steps/purpose.ts";
import type { Step } from "../steps/step.ts";
import { type Drift, driftsBetween, numberIn, readingIn } from "./drift.ts";
import { isMeter, withoutReminders } from "./remarks.ts";

/** `step` beside an earlier try, `twin`. `recent` are the steps before it, oldest first, and `since` those after the twin. */
type Pair = { step: Step; twin: Step; recent: Step[]; since: Step[] };

const MOST_TWINS = 4;
const OPENING = 24;
const UNLIKE = 0.5;
const SHELL = /bash|shell|terminal|exec|command/i;

/** The step with the answer of an earlier try in `recent`, if the two differ only in noise. */
export function withoutNoise(step: Step, recent: Step[]): Step {
  if (step.answer === undefined) return step;
  for (const twin of twinsOf(step, recent)) {
    const pair = { step, twin, recent, since: recent.slice(recent.indexOf(twin) + 1) };
    const same = { ...step, answer: twin.answer, view: step.changed === undefined ? twin.view : step.view };
    if (toldIn(step) === toldIn(twin)) return withMasksWeighed(same, twin);
    const isRetry = twin.action.key === step.action.key;
    // After an edit, a line about calls and times may be a test's.
    const mayRemind = isRetry && pair.since.every(({ action }) => action.purpose !== "write");
    const bare = (each: Step) => (mayRemind ? withoutReminders(toldIn(each)) : toldIn(each));
    const drifts = driftsBetween(bare(twin), bare(step));
    const isDoubtful = (drift: Drift) => isRetry && (isOpaque(drift) || isUnexplained(drift, pair));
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

// What is measured is hardly ever round. Departures on the quarter hour are, and so are "the 60s".
const ROUND = /(?:^|[t ])\d\d?:(?:00|15|30|45)(?::00(?:\.0+)?)?(?:z|[+-][\d:]+| ?[ap]m)?$|^\d0s$/i;

/** The two are equal once masked, so what is left to ask is whether the masks hid the very point of the answer. */
function withMasksWeighed(step: Step, twin: Step): Step {
  if (step.result === twin.result) return { ...step, isDoubtful: twin.isDoubtful };
  const [before, after] = [hiddenIn(twin), hiddenIn(step)];
  const moved = after.flatMap((now, at) =>
    now.text === before[at]?.text ? [] : { ...now, was: before[at]?.text ?? "" },
  );
  if (!step.failure && moved.some(({ text, was }) => ROUND.test(text) && ROUND.test(was)))
    return { ...step, answer: digestOf(step.result ?? "") };
  if (step.failure) return { ...step, noise: moved.map(({ text }) => text) };
  const isBrief = !step.text.trim().includes("\n");
  const isDrawn = drawsAnew(step.action.call) && moved.some(({ kind }) => kind === "id" || isBrief);
  // A result that comes as a user's message is masked as a prompt is, and so loses even "Step 3 of 7".
  const isOverMasked = isBrief && mask(step.result ?? "", "tool") !== mask(twin.result ?? "", "tool");
  return { ...step, noise: moved.map(({ text }) => text), isDoubtful: isDrawn || isOverMasked };
}

function hiddenIn({ result = "" }: Step): Mask[] {
  const hidden: Mask[] = [];
  mask(result, "tool", hidden);
  return hidden;
}

function isNoise(drift: Drift, pair: Pair): boolean {
  // Of a prompt that is written afresh there is only what is new, with no body for a remark to stand beside.
  const isRemark = drift.isAside || pair.step.isOnlyNews;
  if (isOnEveryAnswer(drift, pair) || (isRemark && isMeter(drift, isInert(pair.step)))) return true;
  if (isShareDone(drift)) return false;
  return isInOneError(pair) || isGauge(drift, pair) || isTally(drift, pair) || isKeptCopy(drift, pair);
}

/** `40%`, `3 of 8` and `3/8` tell how far something has come. */
function isShareDone({ line, after }: Drift): boolean {
  return line.split(after).some((rest, at) => at > 0 && /^(?: ?%| of \d|\/\d)/.test(rest));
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
  // Unrelated programs have nothing in common but their runner.
  const isRunners = SHELL.test(step.action.call.name);
  if (new Set(readings).size < readings.length || !(isRunners || stamped.slice(1).some(isInert))) return false;
  const own = bodyOf(step, drift);
  const others = stamped.filter(
    (each) => each.action.key !== step.action.key && likeness(bodyOf(each, drift), own) < UNLIKE,
  );
  return others.length > 1 || others.some(isInert);
}

function bodyOf({ text }: Step, { remark }: Drift): Set<string> {
  const stamp = wordsOf(remark);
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

// Six words, or as much in a script that has no spaces.
const SENTENCE = /(?:\S+ ){5}\S|(?:[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}].*){6}/u;

const ABOUT_THE_TOOL = /\b(?:tool|function)\b.*\bcall|\bcall.*\b(?:tool|function)\b|\bcall[ _]count/i;

/** A remark whose number is how often this call was made. It says so, or else the call can count nothing. */
function isTally({ before, after, remark, isAside }: Drift, { step, twin, recent, since }: Pair): boolean {
  const { call, key } = step.action;
  if (!isAside || twin.action.key !== key || numberIn(after) - numberIn(before) !== 1) return false;
  if (remark.split(/["'`]/).includes(call.name)) return true;
  const isCount =
    twin.noise?.includes(before) || numberIn(after) === recent.filter(({ action }) => action.key === key).length + 1;
  const isRemark = SENTENCE.test(remark) || /^[[(<]|call|attempt|repeat/i.test(remark);
  return isCount && (ABOUT_THE_TOOL.test(remark) || (isRemark && [...since, step].every(isInert) && !drawsAnew(call)));
}

const KEPT_COPY = /screenshot|snapshot|console|\b(?:full|saved) (?:log|output)/i;
const TIME_STAMP = /(?:\d\D?){10}/;

/** It is in the name of a file in which the tool keeps a copy of what it saw, whatever it was asked to do. */
function isKeptCopy({ after, line }: Drift, { step: { action } }: Pair): boolean {
  const isFileName = line.split(/\s/).some((word) => word.includes(after) && /\S\.[a-z]{2,4}\b/.test(word));
  return (
    isFileName &&
    (KEPT_COPY.test(line) || TIME_STAMP.test(after)) &&
    action.purpose !== "write" &&
    !drawsAnew(action.call)
  );
}

/** A remark moved beside an answer that stood still, and may be the harness's or the call's own news. */
function isUnexplained(drift: Drift, { step, since }: Pair): boolean {
  const { purpose } = step.action;
  const mayBeNoise = purpose === "other" || (purpose === "read" && /^[[(<]/.test(drift.remark));
  return mayBeNoise && drift.isAside && !isShareDone(drift) && since.every(isInert);
}

/** An id with no label: a job that was taken, or only the number of the request. The log does not say which. */
function isOpaque({ before, after }: Drift): boolean {
  return [before, after].every((value) => /[\da-f]{8}/i.test(value) && /[a-f]/i.test(value));
}
