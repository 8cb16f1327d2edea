/** Follows one conversation of a run, and works out for each of its turns all that the rules are shown. */
import type { RunEvent } from "../../trace/events.ts";
import { compareWorlds, isPrunedWorld, type ReadBlob, type WorldDiff } from "../diff/world.ts";
import type { StoredContext } from "../inputs/contexts.ts";
import { levelBetween } from "../inputs/identical.ts";
import { followLoop, type Loop } from "../repetition/loops.ts";
import { createRepetitions, type Moment, TIMES_FOR_A_LOOP } from "../repetition/repetition.ts";
import type { IdenticalLevel, TurnMark } from "../report.ts";
import type { RuleTurn } from "../rule.ts";
import { answerIn, isData } from "./action.ts";
import { partsOf } from "./parts.ts";
import { feedbackOn, type ReadTurn } from "./results.ts";
import { type Deed, followSight, type Sight } from "./sight.ts";
import { type Step, stepOf } from "./step.ts";

export type Settlement = {
  turn: RuleTurn;
  mark: TurnMark;
  identical?: IdenticalLevel;
  /** The first step that worked and brought something new. */
  progress?: Step;
  /** Takes the turn into the conversation. A last turn is settled without this, as more may yet be learnt of it. */
  commit(): void;
};

export type Conversation = {
  /** `isStuck`: the run ended as `stuck` on this turn. */
  settle(turn: ReadTurn, next: ReadTurn | undefined, isStuck?: boolean): Settlement;
};

// A long reply said word for word again is a repeat, however the other side has reworded its part.
const SET_SPEECH = 30;

export function createConversation(run: RunEvent, readBlob: ReadBlob): Conversation {
  const repetitions = createRepetitions();
  let opening: StoredContext | undefined;
  let before: { turn: ReadTurn; steps: Step[]; mark: TurnMark } | undefined;
  let sight: Sight = { pending: [] };
  let loop: Loop | undefined;
  let moments: Moment[] = [];

  function withEarlier(step: Step, next: ReadTurn | undefined): Step {
    const { action } = step;
    const earlier = before?.steps.find((each) => each.action.key === action.key);
    if (!earlier) return step;
    if (action.purpose === "say" && next?.context.hasHistory && String(action.call.args).length >= SET_SPEECH)
      return { ...step, answer: undefined, view: undefined };
    return step.answer === undefined ? { ...step, text: earlier.text, failure: earlier.failure } : step;
  }

  /** The same one-shot request again. A cassette holds tests, whose tool calls are often checked and never run. */
  function isSample({ action, result }: Step, { context, world }: ReadTurn): boolean {
    if (!context.prompt || world || result !== undefined || context.newest !== before?.turn.context.newest)
      return false;
    return action.purpose === "say" || isData(action) || run.format === "vcr";
  }

  function settle(turn: ReadTurn, next: ReadTurn | undefined, isStuck = false): Settlement {
    opening ??= turn.context;
    const identical = next && levelBetween(turn.context, next.context, turn.reply);
    const feedback = feedbackOn(turn, next, opening);
    const { results = [], effect } = turn.outcome ?? {};
    const stepsWith = (isWatched: boolean) =>
      turn.actions.flatMap((action, at) => {
        const own = isWatched ? (results[at]?.effect ?? effect) : undefined;
        return results[at]?.skipped
          ? []
          : stepOf(turn.turn, action, { ...feedback[at], reply: turn.reply, effect: own });
      });
    const watched = stepsWith(true);
    const world = worldAfter(turn, next, readBlob);
    // Inputs that stand in for missing ones say nothing of what the model saw.
    const seen =
      next && !run.notReplayable
        ? followSight(
            sight,
            { turn, steps: watched, world, parts: partsOf(turn, watched, next, readBlob) },
            next,
            Boolean(identical),
          )
        : { sight, unseen: [] };
    const isBlind = seen.unseen.some((each) => each.turn === turn.turn && each.verdict === "blind-spot");
    // The model cannot learn from a change that it is not shown, so a blind turn is judged by what it was shown.
    const isUntold = identical || (turn.context.prompt && feedback.every(({ text }) => text === ""));
    const isInTheDark = next ? isBlind && isUntold : before?.mark === "blind";
    const taken = isInTheDark ? stepsWith(false) : watched;
    const isRefused = results.some(({ refused }) => refused);
    const told = taken.map((step) => withEarlier(isSample(step, turn) ? { ...step, isSample: true } : step, next));
    const ran = isRefused
      ? told.slice(
          0,
          results.findIndex(({ refused }) => refused),
        )
      : told;
    const judgement = repetitions.judge(turn.turn, ran, turn.tokens);
    const steps = [...judgement.steps, ...told.slice(ran.length)];
    const loops = followLoop(loop, judgement, { steps, since: moments[0], isRefused, isStuck });

    function markOf(): TurnMark {
      if (isRefused || isBlind) return isRefused ? "refused" : "blind";
      if (turn.error?.kind === "cancelled") return "none";
      if (turn.error || steps.some(({ failure }) => failure)) return "error";
      const known = turn.outcome?.effect ?? (identical && world());
      if (known) return known.changed ? "changed" : "unchanged";
      return identical ? "identical" : next ? "changed" : "none";
    }

    const mark = markOf();
    return {
      turn: {
        run,
        steps,
        answer: turn.reply && answerIn(watched.map(({ action }) => action)),
        earlier: judgement.recent,
        previous: before?.turn,
        next,
        loops,
        unseen: seen.unseen,
        keys: judgement.keys,
        moves: judgement.now.moves,
        ...turn,
      },
      mark,
      identical,
      progress: judgement.progress,
      commit() {
        judgement.commit();
        [before, sight, loop] = [{ turn, steps, mark }, seen.sight, loops.at(-1) ?? loop];
        moments = [...moments.slice(2 - TIMES_FOR_A_LOOP), judgement.now];
      },
    };
  }

  return { settle };
}

/** Comparing two logged pages is slow, so it is done when first asked for. */
function worldAfter({ outcome, world, context }: ReadTurn, next: ReadTurn | undefined, read: ReadBlob): Deed["world"] {
  let known: { diff?: WorldDiff } | undefined = outcome?.effect && { diff: outcome.effect };
  return () => {
    known ??= isPrunedWorld(world, context, read) ? {} : { diff: compareWorlds(world, next?.world, read) };
    return known.diff;
  };
}
