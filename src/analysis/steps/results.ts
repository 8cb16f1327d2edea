/** Works out what came of a turn, from its outcome and from the input of the turn that continues it. */
import type { OutcomeEvent, TurnEvent, WorldChange } from "../../trace/events.ts";
import { compareWorlds, isUnseen, type ReadBlob } from "../diff/world.ts";
import { combine, digestOf } from "../digest.ts";
import { type Gauges, hideGauges } from "../gauges.ts";
import { type Entry, isSameEntry, type StoredContext } from "../inputs/contexts.ts";
import { levelBetween } from "../inputs/identical.ts";
import { mask } from "../inputs/masks.ts";
import { newsIn } from "../inputs/prompt-news.ts";
import type { IdenticalLevel, TurnMark } from "../report.ts";
import type { Action } from "./action.ts";
import { type Sequel, type Step, stepOf } from "./step.ts";

export type ReadTurn = Pick<TurnEvent, "turn" | "reply" | "error" | "world"> & {
  context: StoredContext;
  actions: Action[];
  /** In and out: as reported, or else estimated. */
  tokens: number;
  outcome?: OutcomeEvent;
};

export type Aftermath = {
  mark: TurnMark;
  identical?: IdenticalLevel;
  /** For a blind turn. */
  lost?: WorldChange[];
  steps: Step[];
  /** For each step, the message that brought the model its result. */
  carriers: (Entry | undefined)[];
  gauges?: Gauges;
};

// A long reply said word for word again is a repeat, however the other side has reworded its part.
const SET_SPEECH = 30;
const BARE_ANSWER = 12;

export function aftermathOf(
  turn: ReadTurn,
  next: ReadTurn | undefined,
  before: Aftermath | undefined,
  readBlob: ReadBlob,
): Aftermath {
  const identical = next && levelBetween(turn.context, next.context, turn.reply);
  const effect = turn.outcome?.effect;
  const world = effect ?? (identical && compareWorlds(turn.world, next?.world, readBlob));
  const isBlind = Boolean(next && identical && world && turn.reply && isUnseen(world, turn.context, next.context));
  // The model cannot learn from a change that it is not shown, so a blind turn is judged by what it was shown.
  const trustsEffect = !(isBlind || (!next && before?.mark === "blind"));

  const carriers = carriersOf(turn, next);
  let gauges = before?.gauges;
  const steps = turn.actions.map((action, at) => {
    const sequel = sequelOf(turn, next, at, carriers[at]);
    if (turn.actions.length === 1 && sequel.text !== undefined)
      ({ text: sequel.text, gauges } = hideGauges(sequel.text, action.key, gauges));
    const step = stepOf(action, trustsEffect && effect ? { ...sequel, effect } : sequel);
    const earlier = before?.steps.find((each) => each.action.key === action.key);
    const isSetSpeech =
      action.purpose === "say" && next?.context.hasHistory && String(action.call.args).length >= SET_SPEECH;
    if (earlier && isSetSpeech) return { ...step, answer: undefined, view: undefined };
    return earlier && step.answer === undefined ? { ...step, text: earlier.text, failed: earlier.failed } : step;
  });
  const mark =
    markOf(turn, steps, isBlind) ??
    (world ? (world.changed ? "changed" : "unchanged") : identical ? "identical" : next ? "changed" : "none");
  return { mark, identical, lost: isBlind ? world?.changes : undefined, steps, carriers, gauges };
}

function markOf({ error, outcome }: ReadTurn, steps: Step[], isBlind: boolean): TurnMark | undefined {
  if (outcome?.results.some(({ refused }) => refused)) return "refused";
  if (isBlind) return "blind";
  return error || steps.some(({ failed }) => failed) ? "error" : undefined;
}

/** Ids are missing in some logs and reused in others, so a result is matched by position unless its id is unique. */
function carriersOf({ actions, reply, context }: ReadTurn, next: ReadTurn | undefined): (Entry | undefined)[] {
  const told = next?.context.hasHistory ? next.context.told : [];
  const results = told.filter(({ fingerprint }) => fingerprint.role === "tool");
  const echoed = next?.context.lastReply;
  // The results of an earlier reply, in a history that has not taken this one in.
  if (
    results.length > 0 &&
    isSameEntry(echoed, context.lastReply) &&
    reply?.toolCalls[0]?.id !== echoed?.message.toolCalls?.[0]?.id
  )
    return [];
  if (results.length === 0) return actions.map(() => (echoed?.message.toolCalls?.length ? undefined : told[0]));
  return actions.map((_, at) => {
    const id = reply?.toolCalls[at]?.id;
    const [match, rival] = results.filter(({ message }) => id !== undefined && message.callId === id);
    return match && !rival ? match : results[at];
  });
}

function sequelOf(turn: ReadTurn, next: ReadTurn | undefined, at: number, carrier: Entry | undefined): Sequel {
  if (turn.error) return { text: mask(turn.error.message, "tool"), isError: true, view: 0 };
  const result = turn.outcome?.results[at];
  const recorded = result && { text: mask(result.text, "tool"), isError: result.isError };
  if (!next || next.context.length === 0) return recorded ?? {};

  const { prompt, told, hasHistory, briefing } = next.context;
  if (prompt !== undefined && turn.context.prompt !== undefined) {
    const news = newsIn(turn.context.prompt, prompt, turn.reply);
    return recorded ? { ...recorded, view: digestOf(news) } : { text: news, view: 0 };
  }
  // The history was cut short, and what is left says nothing of this call.
  if (hasHistory ? !carrier : turn.context.hasHistory) return recorded ?? {};

  const text = recorded?.text ?? carrier?.masked ?? "";
  // The fingerprint stands in for pictures, and for a text too old to have been kept.
  const isAllText = (entry: Entry) => entry === carrier && !entry.message.images && !entry.isForgotten;
  const shown = told.filter((entry) => (entry === carrier || entry.fingerprint.role !== "tool") && !isAllText(entry));
  const view = shown.map(({ fingerprint }) => fingerprint.says);
  // An answer as bare as "ok" leaves the news, if there is any, to the system prompt.
  if (text.length < BARE_ANSWER) view.push(briefing);
  return { text, isError: recorded?.isError ?? carrier?.message.isError, view: combine(view) };
}
