/** Finds repetition that brings no new information, a turn at a time. The guard and `check` both rest on it. */
import { combine, type Digest } from "../digest.ts";
import { createRecent } from "../recent.ts";
import { isAct, spelledOut } from "../steps/purpose.ts";
import type { Step } from "../steps/step.ts";
import { withoutNoise } from "./noise.ts";
import { type Rewording, rewordingOf } from "./rewording.ts";

export const TIMES_FOR_A_LOOP = 3;
export const TIMES_FOR_A_WAIT = 30;

// An error that outlives three attempts to mend it is no longer ordinary debugging.
const TIMES_DESPITE_CHANGES = 4;
// Three dice may be thrown at once and fall alike, so a call that is no plain read takes more.
const TIMES_IN_ONE_REPLY = 5;
// Repeats with news in between count only when they are this few turns apart.
const NEAR = 3;
const ADDS_UP = /\b(?:add|append|insert|remove|delete|increment|decrement)\b/;
const REMEMBERED_STEPS = 20_000;
const WHOLE_STEPS = 24;

/** Running totals of a conversation. What happened between two moments is the difference of theirs. */
export type Moment = {
  turn: number;
  /** Turns of this conversation alone. */
  index: number;
  /** Turns that told the model something new. */
  news: number;
  /** Turns that may have changed what a repeated call would get. */
  changes: number;
  waits: number;
  /** Turns that wrote or steered. */
  moves: number;
  /** Turns that told nothing new only if a guess about noise is right. */
  doubts: number;
  /** Tokens of the turns that told nothing new. */
  wasted: number;
};

export type Repeat = {
  /**
   * `same`: nothing new in between. `scattered`: only other reading in between. `despite`: attempts to mend it.
   * `burst`: all in one reply.
   */
  pattern: "same" | "flip" | "reworded" | "scattered" | "despite" | "burst";
  step: Step;
  times: number;
  first: Moment;
  now: Moment;
  /** It polls, and sleeps on purpose. */
  isWait: boolean;
  /**
   * What it rests on that the log does not show: that some values are noise, that some words are an error, or that
   * calls with one input are an agent's turns.
   */
  guess?: "noise" | "words" | "samples";
};

export type Judgement = {
  now: Moment;
  /** The turn's steps, with their noise set aside. */
  steps: Step[];
  repeats: Repeat[];
  /** For each step, what identifies it together with its outcome. */
  keys: Digest[];
  /** The first step that worked and told the model something new. */
  progress?: Step;
  /** The steps before this turn that are still held whole, oldest first. */
  recent: Step[];
  /** Takes the turn into the history. Until then, judging has changed nothing. */
  commit(): void;
};

export type Repetitions = { judge(turn: number, steps: Step[], tokens?: number): Judgement };

/** The latest times that a step was taken, oldest first, and how many times running it has been fruitless. */
type Sightings = { moments: Moment[]; times: number };

/** How many steps running were each a rewording of the one before, or the same action. */
type Streak = Rewording & { step: Step; times: number; first: Moment };

type Taken = { step: Step; moment: Moment };

export function createRepetitions(): Repetitions {
  const seen = createRecent<Digest, Sightings>(REMEMBERED_STEPS);
  const lastOutcomes = createRecent<Digest, Pick<Step, "answer" | "view">>(REMEMBERED_STEPS);
  let latest: Moment = { turn: 0, index: 0, news: 0, changes: 0, waits: 0, moves: 0, doubts: 0, wasted: 0 };
  let recent: Step[] = [];
  let streak: Streak | undefined;
  /** The last three steps, if nothing came between them but thought and looks that showed nothing new. */
  let running: Taken[] = [];

  /** An outcome that was never seen, as of a last turn, is taken to be that of the last time. */
  function appraise(step: Step) {
    const last = lastOutcomes.get(step.action.key);
    const outcome = { answer: step.answer ?? last?.answer, view: step.view ?? last?.view };
    const { purpose } = step.action;
    // What a look shows is all that there is to it, whatever state the world is in.
    const isLook = purpose === "read" && step.changed === false;
    const key = combine([step.action.key, outcome.answer ?? 0, isLook ? 0 : (outcome.view ?? 0)]);
    const rewording = streak && rewordingOf(streak.step, step);
    const isIdle = step.changed === false && purpose !== "read" && !last;
    const isRewording = rewording?.limit === TIMES_FOR_A_LOOP && !rewording.isWorded;
    const isNews = !seen.get(key) && purpose !== "think" && !isIdle && !isRewording;
    const isChange = isNews && (last !== undefined || !(step.failure === "shown" || purpose === "read"));
    return { step, outcome, key, rewording, isNews, isChange };
  }

  function judge(turn: number, taken: Step[], tokens = 0): Judgement {
    const steps = taken.map((step) => withoutNoise(step, recent));
    const appraised = steps.map(appraise);
    const isNews = appraised.some((each) => each.isNews);
    const now: Moment = {
      turn,
      index: latest.index + 1,
      news: latest.news + Number(isNews),
      changes: latest.changes + Number(appraised.some((each) => each.isChange)),
      waits: latest.waits + Number(steps.some(({ action }) => action.purpose === "wait")),
      moves: latest.moves + Number(steps.some(({ action }) => isAct(action.purpose))),
      doubts: latest.doubts + Number(steps.some(({ isDoubtful }) => isDoubtful)),
      wasted: latest.wasted + (isNews ? 0 : tokens),
    };
    const sighted = appraised.map(({ step, key }) => ({ key, ...sight(step, seen.get(key), now) }));
    const deeds = appraised.filter(({ step }) => step.action.purpose !== "think");
    const [only] = deeds.length === 1 ? deeds : [];
    const nextStreak = only ? extend(streak, only.step, only.rewording, now) : deeds.length === 0 ? streak : undefined;
    const isAside = deeds.every(({ step, isNews }) => step.action.purpose === "read" && !isNews);
    const nextRunning = isAside ? running : only ? [...running.slice(-2), { step: only.step, moment: now }] : [];

    const repeated = sighted.flatMap(({ repeat }) => repeat ?? []);
    const other = only ? (!isAside && flipIn(nextRunning)) || rewordingIn(nextStreak, now) : burstIn(appraised, now);
    const repeats = repeated.length === 0 && other ? [other] : repeated;
    return {
      now,
      steps,
      repeats: repeats.map((repeat) => withGuess(repeat, now)),
      keys: appraised.map(({ key }) => key),
      progress: appraised.find(({ step, isNews }) => isNews && step.answer !== undefined && !step.failure)?.step,
      recent,
      commit() {
        [latest, streak, running] = [now, nextStreak, nextRunning];
        recent = [...recent, ...steps].slice(-WHOLE_STEPS);
        for (const { key, sightings } of sighted) seen.set(key, sightings);
        for (const { step, outcome } of appraised) lastOutcomes.set(step.action.key, outcome);
      },
    };
  }

  return { judge };
}

function withGuess(repeat: Repeat, now: Moment): Repeat {
  if (repeat.step.isSample) return { ...repeat, guess: "samples" };
  return now.doubts > repeat.first.doubts ? { ...repeat, guess: "noise" } : repeat;
}

function sight(step: Step, before: Sightings | undefined, now: Moment): { sightings: Sightings; repeat?: Repeat } {
  if (!before) return { sightings: { moments: [now], times: 1 } };
  const moments = [...before.moments, now].slice(-TIMES_DESPITE_CHANGES);
  const [first, second] = moments.slice(-TIMES_FOR_A_LOOP, -1);
  const pattern = first && second && patternOf(step, first, second, now);
  if (!first || !second || !pattern) {
    return { sightings: { moments, times: 2 }, repeat: persistentError(step, moments, now) };
  }
  const times = before.times + 1;
  const isWait = now.waits > second.waits && now.moves === second.moves && times < TIMES_FOR_A_WAIT;
  return { sightings: { moments, times }, repeat: { pattern, step, times, first, now, isWait } };
}

function patternOf(step: Step, first: Moment, second: Moment, third: Moment): Repeat["pattern"] | undefined {
  const [earlyGap, lateGap] = [second.index - first.index, third.index - second.index];
  const { purpose } = step.action;
  if (purpose === "think") return lateGap === 1 && earlyGap === 1 ? "same" : undefined;
  // The first round of a cycle is news. It belongs to the loop if it was about as long as the second.
  const slack = second.changes === first.changes ? NEAR - 1 : 0;
  if (third.news === second.news && (second.news === first.news || earlyGap <= lateGap + slack)) return "same";
  // "Next" and "Back" get the same answer every time, while the reading in between makes progress.
  const isMeansToAnEnd =
    (purpose === "steer" || purpose === "wait") && step.failure !== "shown" && step.changed !== false;
  const isNear = earlyGap <= NEAR && lateGap <= NEAR;
  return isNear && third.changes === first.changes && !isMeansToAnEnd ? "scattered" : undefined;
}

function persistentError(step: Step, moments: Moment[], now: Moment): Repeat | undefined {
  const [first] = moments;
  if (!step.failure || !first || moments.length < TIMES_DESPITE_CHANGES || step.changed) return undefined;
  if (moments.some(({ index }, at) => index - (moments[at - 1]?.index ?? index) > NEAR)) return undefined;
  const guess = step.failure === "worded" ? "words" : undefined;
  return { pattern: "despite", step, times: moments.length, first, now, isWait: now.waits > first.waits, guess };
}

function extend(streak: Streak | undefined, step: Step, rewording: Rewording | undefined, now: Moment): Streak {
  if (!streak || !rewording) return { step, times: 1, first: now, limit: Number.POSITIVE_INFINITY, isWorded: true };
  const { limit, isWorded } = rewording;
  return { step, times: streak.times + 1, first: streak.first, limit, isWorded: isWorded && streak.isWorded };
}

function rewordingIn(streak: Streak | undefined, now: Moment): Repeat | undefined {
  if (!streak || streak.times < streak.limit) return undefined;
  const { step, times, first, isWorded } = streak;
  const isWait = step.action.purpose === "wait" && times < TIMES_FOR_A_WAIT;
  return { pattern: "reworded", step, times, first, now, isWait, guess: isWorded ? "words" : undefined };
}

/** One action three times running, which took the world there, back, and there again. */
function flipIn(running: Taken[]): Repeat | undefined {
  const [there, , again] = running;
  if (!there || !again) return undefined;
  const { step, moment: now } = again;
  const isFlip =
    step.state !== undefined &&
    step.state === there.step.state &&
    running.every(({ step: { action, changed } }) => changed && action.key === step.action.key);
  const isWait = step.action.purpose === "wait";
  return isFlip ? { pattern: "flip", step, times: TIMES_FOR_A_LOOP, first: there.moment, now, isWait } : undefined;
}

/** One call many times in one reply. Pressing a key or adding an item again and again is meant, unless it fails. */
function burstIn(appraised: { step: Step; key: Digest }[], now: Moment): Repeat | undefined {
  const counts = new Map<Digest, number>();
  for (const { key } of appraised) counts.set(key, (counts.get(key) ?? 0) + 1);
  for (const { step, key } of appraised) {
    const { purpose, call } = step.action;
    const addsUp = purpose === "steer" || purpose === "wait" || ADDS_UP.test(spelledOut(call.name));
    const isMeant = addsUp && step.failure !== "shown";
    const isTelling = purpose === "read" || step.failure === "shown";
    const times = counts.get(key) ?? 0;
    if (!isMeant && times >= (isTelling ? TIMES_FOR_A_LOOP : TIMES_IN_ONE_REPLY))
      return { pattern: "burst", step, times, first: now, now, isWait: false };
  }
  return undefined;
}
