/** Finds repetition that brings no new information, a turn at a time. The guard and `check` both rest on it. */
import { combine, type Digest } from "../digest.ts";
import { createRecent } from "../recent.ts";
import type { Step } from "../steps/step.ts";
import { rewordingLimit } from "./rewording.ts";

export const TIMES_FOR_A_LOOP = 3;
export const TIMES_FOR_A_WAIT = 30;

// An error that outlives three attempts to mend it is no longer ordinary debugging.
const TIMES_DESPITE_CHANGES = 4;
// Repeats with news in between count only when they are this few turns apart.
const NEAR = 3;
const REMEMBERED_STEPS = 20_000;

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
  /** Tokens of the turns that told nothing new. */
  wasted: number;
};

export type Repeat = {
  /** `same`: nothing new in between. `scattered`: only other reading in between. `despite`: attempts to mend it. */
  pattern: "same" | "flip" | "reworded" | "scattered" | "despite";
  step: Step;
  times: number;
  first: Moment;
  now: Moment;
  /** It polls, and sleeps on purpose. */
  isWait: boolean;
};

export type Judgement = {
  now: Moment;
  repeats: Repeat[];
  /** For each step, what identifies it together with its outcome. */
  keys: Digest[];
  /** Takes the turn into the history. Until then, judging has changed nothing. */
  commit(): void;
};

export type Repetitions = { judge(turn: number, steps: Step[], tokens?: number): Judgement };

/** The latest times that a step was taken, oldest first, and how many times running it has been fruitless. */
type Sightings = { moments: Moment[]; times: number };

/** The latest steps, if each was a rewording of the one before it, or the same action. */
type Streak = { steps: Step[]; moments: Moment[]; rewordings: number; first: Moment };

export function createRepetitions(): Repetitions {
  const seen = createRecent<Digest, Sightings>(REMEMBERED_STEPS);
  const lastOutcomes = createRecent<Digest, Pick<Step, "answer" | "view">>(REMEMBERED_STEPS);
  let latest: Moment = { turn: 0, index: 0, news: 0, changes: 0, waits: 0, moves: 0, wasted: 0 };
  let streak: Streak | undefined;

  /** An outcome that was never seen, as of a last turn, is taken to be that of the last time. */
  function appraise(step: Step) {
    const last = lastOutcomes.get(step.action.key);
    const outcome = { answer: step.answer ?? last?.answer, view: step.view ?? last?.view };
    const key = combine([step.action.key, outcome.answer ?? 0, outcome.view ?? 0]);
    const before = streak?.steps.at(-1);
    const limit = before && rewordingLimit(before, step);
    const isThought = step.action.purpose === "think";
    const isIdle = step.changed === false && step.action.purpose !== "read" && !last;
    const isNews = !seen.get(key) && !isThought && !isIdle && limit !== TIMES_FOR_A_LOOP;
    const isChange = isNews && (last !== undefined || !(step.failed || step.action.purpose === "read"));
    return { step, outcome, key, limit, isNews, isChange };
  }

  function judge(turn: number, steps: Step[], tokens = 0): Judgement {
    const appraised = steps.map(appraise);
    const isNews = appraised.some((each) => each.isNews);
    const has = (...purposes: string[]) => Number(steps.some(({ action }) => purposes.includes(action.purpose)));
    const now: Moment = {
      turn,
      index: latest.index + 1,
      news: latest.news + Number(isNews),
      changes: latest.changes + Number(appraised.some((each) => each.isChange)),
      waits: latest.waits + has("wait"),
      moves: latest.moves + has("write", "steer"),
      wasted: latest.wasted + (isNews ? 0 : tokens),
    };
    const sighted = appraised.map(({ step, key }) => ({ key, ...sight(step, seen.get(key), now) }));
    const acts = appraised.filter(({ step }) => step.action.purpose !== "think");
    const [only] = acts.length === 1 ? acts : [];
    const nextStreak = only ? extend(streak, only.step, only.limit, now) : acts.length === 0 ? streak : undefined;
    const running = only && nextStreak && (flipIn(nextStreak, now) ?? rewordingIn(nextStreak, only.limit, now));
    const repeats = sighted.flatMap(({ repeat }) => repeat ?? []);
    return {
      now,
      repeats: running && repeats.length === 0 ? [running] : repeats,
      keys: appraised.map(({ key }) => key),
      commit() {
        [latest, streak] = [now, nextStreak];
        for (const { key, sightings } of sighted) seen.set(key, sightings);
        for (const { step, outcome } of appraised) lastOutcomes.set(step.action.key, outcome);
      },
    };
  }

  return { judge };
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
  const isMeansToAnEnd = (purpose === "steer" || purpose === "wait") && !step.failed && step.changed !== false;
  const isNear = earlyGap <= NEAR && lateGap <= NEAR;
  return isNear && third.changes === first.changes && !isMeansToAnEnd ? "scattered" : undefined;
}

function persistentError(step: Step, moments: Moment[], now: Moment): Repeat | undefined {
  const [first] = moments;
  if (!step.failed || !first || moments.length < TIMES_DESPITE_CHANGES || step.changed) return undefined;
  const isNear = moments.every(({ index }, at) => index - (moments[at - 1]?.index ?? index) <= NEAR);
  return isNear
    ? { pattern: "despite", step, times: moments.length, first, now, isWait: now.waits > first.waits }
    : undefined;
}

function extend(streak: Streak | undefined, step: Step, limit: number | undefined, now: Moment): Streak {
  const goesOn = streak && limit !== undefined;
  return {
    steps: [...(streak?.steps.slice(-2) ?? []), step],
    moments: [...(streak?.moments.slice(-2) ?? []), now],
    rewordings: goesOn ? streak.rewordings + 1 : 1,
    first: goesOn ? streak.first : now,
  };
}

/** One action three times running, which took the world there, back, and there again. */
function flipIn({ steps, moments: [first] }: Streak, now: Moment): Repeat | undefined {
  const [there, back, step] = steps;
  if (!there || !back || !step || !first || step.state === undefined) return undefined;
  const isFlip =
    steps.every(({ action, changed }) => changed && action.key === step.action.key) && step.state === there.state;
  return isFlip
    ? { pattern: "flip", step, times: TIMES_FOR_A_LOOP, first, now, isWait: step.action.purpose === "wait" }
    : undefined;
}

function rewordingIn({ steps, rewordings, first }: Streak, limit: number | undefined, now: Moment): Repeat | undefined {
  const step = steps.at(-1);
  if (!step || limit === undefined || rewordings < limit) return undefined;
  const isWait = step.action.purpose === "wait" && rewordings < TIMES_FOR_A_WAIT;
  return { pattern: "reworded", step, times: rewordings, first, now, isWait };
}
