/** Gathers repeats into loops and waits. */
import { canonical, type Digest, shorten } from "../digest.ts";
import { describeAction } from "../steps/action.ts";
import { isAct } from "../steps/purpose.ts";
import type { Step } from "../steps/step.ts";
import { type Judgement, type Moment, type Repeat, TIMES_FOR_A_LOOP } from "./repetition.ts";

/** One of the steps that repeat. */
export type Member = Pick<Step, "failure" | "changed"> & {
  key: Digest;
  tool: string;
  action: string;
  answer: string;
  times: number;
  isAct: boolean;
};

export type Loop = Pick<Repeat, "pattern" | "isWait" | "guess"> & {
  /** The turn that first showed it. */
  id: number;
  /** It began as a wait. */
  hasWaited: boolean;
  first: Moment;
  last: Moment;
  establishedAt: number;
  /** The first few, and of those the ones that act before the ones that only look. */
  members: [Member, ...Member[]];
  /** How many calls the guard refused. */
  refusals: number;
  /** For each of its first few repeats, the values that were taken for noise and have not been used since. */
  noise: string[][];
  /** For how many repeats such a value was used. */
  uses: number;
};

/** `since` is the moment two turns before this one. */
type Happening = { steps: Step[]; since?: Moment; isRefused: boolean; isStuck: boolean };

const MOST_MEMBERS = 6;
const MOST_NOISE = 16;
// A shorter value turns up in a call by chance.
const SHORTEST_USED = 4;
// The guard ends a run within this many turns of its loop.
const GUARD_REACH = 8;

/** The loops that a turn starts or changes, given the conversation's latest so far. */
export function followLoop(latest: Loop | undefined, { repeats, now }: Judgement, happening: Happening): Loop[] {
  const loops: Loop[] = [];
  let loop = latest;
  const become = (next: Loop | undefined) => {
    if (!next || next === loop) return;
    if (loops.at(-1)?.id === next.id) loops.pop();
    loops.push(next);
    loop = next;
  };
  become(loop && withUses(loop, happening.steps));
  for (const repeat of repeats) become(loop && belongsTo(loop, repeat) ? grown(loop, repeat) : started(repeat));
  if (happening.isRefused || happening.isStuck) become(guarded(loop, now, happening));
  return loops;
}

/** The agent went on to use most of the values that were taken for noise, so they were what it was after. */
export function isWithdrawn({ uses, noise }: Loop): boolean {
  return uses > noise.length;
}

function withUses(loop: Loop, steps: Step[]): Loop {
  if (loop.noise.length === 0) return loop;
  const others = steps.filter(({ action }) => !loop.members.some(({ key }) => key === action.key));
  const said = canonical(others.map(({ action }) => action.call.args));
  const noise = loop.noise.filter((values) => !values.some((value) => said.includes(value)));
  const used = loop.noise.length - noise.length;
  return used === 0 ? loop : { ...loop, noise, uses: loop.uses + used };
}

function noiseIn({ noise = [], failure }: Step): string[][] {
  const values = noise.filter(({ length }) => length >= SHORTEST_USED).map((value) => shorten(value, 128));
  return values.length > 0 && failure !== "shown" ? [values] : [];
}

function belongsTo({ members, last }: Loop, { first, step }: Repeat): boolean {
  return first.index <= last.index + Number(members.some(({ key }) => key === step.action.key));
}

function started(repeat: Repeat): Loop {
  const { pattern, isWait, guess, first, now, step } = repeat;
  return {
    id: now.turn,
    pattern,
    isWait,
    guess,
    hasWaited: isWait,
    first,
    last: now,
    establishedAt: now.turn,
    members: [memberOf(repeat)],
    refusals: 0,
    noise: noiseIn(step),
    uses: 0,
  };
}

function grown(loop: Loop, repeat: Repeat): Loop {
  const { isWait, guess, first, now, step } = repeat;
  const members = withMember(loop, repeat);
  const hasTurned = (loop.isWait && !isWait) || (loop.guess && !guess) || members[0].key !== loop.members[0].key;
  return {
    ...loop,
    isWait: loop.isWait && isWait,
    guess: guess && loop.guess,
    first: first.index < loop.first.index ? first : loop.first,
    last: now,
    establishedAt: hasTurned ? now.turn : loop.establishedAt,
    members,
    noise: loop.noise.length < MOST_NOISE ? [...loop.noise, ...noiseIn(step)] : loop.noise,
  };
}

function withMember({ members, last }: Loop, repeat: Repeat): Loop["members"] {
  const [main, ...others] = members;
  if (!members.some(({ key }) => key === repeat.step.action.key)) {
    const added = memberOf(repeat);
    if (added.isAct && !main.isAct) return [added, ...members.slice(0, MOST_MEMBERS - 1)];
    return members.length < MOST_MEMBERS ? [...members, added] : members;
  }
  const counted = (member: Member) =>
    member.key === repeat.step.action.key
      ? { ...member, times: Math.max(repeat.times, member.times + Number(repeat.now !== last)) }
      : member;
  return [counted(main), ...others.map(counted)];
}

function memberOf({ step: { action, text, failure, changed }, times }: Repeat): Member {
  return {
    key: action.key,
    tool: action.call.name,
    action: describeAction(action),
    answer: shorten(text, 120),
    times,
    isAct: isAct(action.purpose),
    failure,
    changed,
  };
}

/** The guard saw the whole page, so its word stands even where the trace alone shows no loop. */
function guarded(
  loop: Loop | undefined,
  now: Moment,
  { steps: [step], since, isRefused }: Happening,
): Loop | undefined {
  const refusals = Number(isRefused);
  if (loop && now.index - loop.last.index <= GUARD_REACH)
    return { ...loop, isWait: false, guess: undefined, last: now, refusals: loop.refusals + refusals };
  if (!step) return loop;
  const first = since ?? now;
  return { ...started({ pattern: "same", step, times: TIMES_FOR_A_LOOP, first, now, isWait: false }), refusals };
}
