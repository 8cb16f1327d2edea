/** Works out what came of a turn's calls, from its outcome and from the input of the turn that continues it. */
import type { OutcomeEvent, TurnEvent } from "../../trace/events.ts";
import { combine } from "../digest.ts";
import { type Entry, isSameEntry, type StoredContext } from "../inputs/contexts.ts";
import { bareIdsIn, maskAnswer } from "../inputs/masks.ts";
import { perPassage } from "../inputs/passages.ts";
import { newsIn } from "../inputs/prompt-news.ts";
import type { Action } from "./action.ts";
import type { Feedback } from "./step.ts";

export type ReadTurn = Pick<
  TurnEvent,
  "turn" | "timestamp" | "provider" | "model" | "reply" | "error" | "world" | "usage" | "attempts"
> & {
  context: StoredContext;
  actions: Action[];
  /** In and out: as reported, or else estimated. */
  tokens: number;
  outcome?: OutcomeEvent;
};

const BARE_ANSWER = 12;
// A harness's remark on how long the agent has been at it says nothing of what the action did.
const NUDGE = /\b(?:taken|across|in the last) ‹step› /;

const idsInPassage = perPassage(({ text, masked }) => (masked.includes("‹id›") ? bareIdsIn(text) : []));

// `Observation: …`, `Last error: …` or `3. open a.txt -> …`. The word "error" is part of what was said.
const LABELLED =
  /^(?:observation: *|(?:(?:last|previous|tool|action) ){1,2}(?:(?:result|observation|failed): *|(?=error: ))|\d+[.)] .{1,200}? (?:->|→) )(.+)/gim;

const resultInPassage = perPassage(({ text }) => [...text.matchAll(LABELLED)].slice(-1).map(([, result]) => result));

/** One for each action. `opening` is the input that the conversation began with. */
export function feedbackOn(turn: ReadTurn, next: ReadTurn | undefined, opening: StoredContext): Feedback[] {
  if (turn.error) return turn.actions.map(() => ({ result: turn.error?.message, isError: true, beside: "" }));
  const carriers = carriersOf(turn, next);
  return turn.actions.map((_, at) => {
    const outcome = turn.outcome?.results[at];
    const recorded: Feedback = outcome ? { result: outcome.text, isError: outcome.isError } : {};
    if (!next || next.context.length === 0) return recorded;
    const news = promptNews(turn, next, opening);
    if (news !== undefined && outcome) return { ...recorded, beside: news };
    if (news !== undefined) {
      const result = turn.actions.length === 1 ? labelledResult(next.context, opening) : undefined;
      return { result, text: news, beside: "", isOnlyNews: true };
    }
    // The history was cut short, and what is left says nothing of this call.
    if (next.context.hasHistory ? !carriers[at] : turn.context.hasHistory) return recorded;
    return toldIn(next.context, carriers[at], recorded);
  });
}

/** Ids are missing in some logs and reused in others, so a result is matched by position unless its id is unique. */
function carriersOf({ actions, reply, context }: ReadTurn, next: ReadTurn | undefined): (Entry | undefined)[] {
  const told = next?.context.hasHistory ? next.context.told : [];
  const results = told.filter(({ message }) => message.role === "tool");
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

/** Undefined unless each turn is one prompt, written afresh. */
function promptNews(turn: ReadTurn, next: ReadTurn, opening: StoredContext): string | undefined {
  const [before, after] = [turn.context.prompt, next.context.prompt];
  if (!before || !after) return undefined;
  const idsIn = ({ told }: StoredContext) => told.flatMap(({ passages }) => passages.flatMap(idsInPassage));
  const ids = idsIn(next.context);
  // As many ids as there were before any action are the harness's own. More than that, the actions brought.
  const known = ids.length > 0 && ids.length > idsIn(opening).length ? new Set(idsIn(turn.context)) : undefined;
  const brought = known ? ids.filter((id) => !known.has(id)) : [];
  const news = newsIn(before, after, turn.reply);
  const said = NUDGE.test(news) ? news.replace(/^.*\n?/gm, (line) => (NUDGE.test(line) ? "" : line)) : news;
  return [said.trim(), ...brought].join("\n");
}

/** The latest result that a one-piece prompt gives under a label, unless it was there before any action. */
function labelledResult(next: StoredContext, opening: StoredContext): string | undefined {
  const lastIn = ({ told }: StoredContext) => told.flatMap(({ passages }) => passages.flatMap(resultInPassage)).at(-1);
  const result = lastIn(next);
  return result === lastIn(opening) ? undefined : result;
}

function toldIn({ told, system }: StoredContext, carrier: Entry | undefined, recorded: Feedback): Feedback {
  const result = recorded.result ?? carrier?.message.text;
  const text = carrier && result === carrier.message.text ? maskAnswer(carrier) : recorded.result ? undefined : "";
  const shown = told.filter((entry) => entry === carrier || entry.message.role !== "tool");
  const others = shown.filter((entry) => entry !== carrier);
  // An answer as bare as "ok" leaves the news, if there is any, to the system prompt.
  if (system && (result ?? "").length < BARE_ANSWER) others.push(system);
  // The fingerprint stands in for pictures, and for a text too old to have been kept.
  const wordless = [...shown, ...others].filter(({ message, isForgotten }) => message.images || isForgotten);
  return {
    result,
    carrier,
    text,
    beside: others.map(({ masked }) => masked).join("\n\n"),
    pictures: combine(wordless.map(({ fingerprint }) => fingerprint.says)),
    isError: recorded.isError ?? carrier?.message.isError,
  };
}
