import { shorten, wordsOf } from "../digest.ts";
import type { Entry, StoredContext } from "../inputs/contexts.ts";
import { quote } from "../quote.ts";
import type { Observation, Rule, RuleTurn } from "../rule.ts";

/** The latest system prompt and the user's latest messages, and since which turn each has been missing. */
type Instructions = { system?: Entry; asked: Entry[]; isSystemLost?: boolean; isTaskLost?: boolean };

const MOST_ASKED = 8;
const SEARCHED_MESSAGES = 200;
// A message that has this share of another's words says it again.
const RESTATED = 0.7;
const SHORTEST_SUMMARY = 12;
const LONGEST_MARKER = 80;
const CUT = /\b(?:truncated|omitted|removed|dropped|trimmed)\b/;

export const lostInstructions: Rule<Instructions> = {
  kind: "lost-instructions",
  severity: "fault",
  help: "The system prompt or the user's task is gone from a later input, with no summary in its place",

  visit(turn, { report, memory }) {
    const { context, previous, run } = turn;
    if (run.fidelity !== "exact") return;
    const known = memory.get("") ?? { asked: [] };
    // After a reply that calls no tool it is the user who speaks. After any other, it is the harness.
    const isUsersTurn = !previous || previous.actions.every(({ purpose }) => purpose === "say");
    const said = isUsersTurn ? context.told.filter(({ message }) => message.role === "user" && message.text) : [];
    const asked = [...known.asked, ...said].slice(-MOST_ASKED);

    const goesOn = previous !== undefined && isSameAgent(turn, previous.context);
    const isLost = (entries: Entry[], wasLost = false) =>
      goesOn && !entries.some((entry) => holds(context, entry)) && (wasLost || !isReplaced(entries, turn));
    const system = known.system?.message.text.trim() ? known.system : undefined;
    const hasSystem = Boolean(context.system?.message.text.trim());
    const isSystemLost = system !== undefined && !hasSystem && isLost([system], known.isSystemLost);
    const isTaskLost = asked.length > 0 && isLost(asked, known.isTaskLost);
    if (isSystemLost) report(loss("system prompt", system, turn.turn));
    if (isTaskLost) report(loss("task", asked.at(-1), turn.turn));

    // What a summary has taken the place of is no longer looked for.
    const stillAsked = isTaskLost ? asked : asked.filter((entry) => holds(context, entry));
    const stillSystem = hasSystem ? context.system : isSystemLost ? system : undefined;
    memory.set("", { system: stillSystem, asked: stillAsked, isSystemLost, isTaskLost });
  },
};

function holds(context: StoredContext, { number, fingerprint: { says } }: Entry): boolean {
  return context.holds({ number, says });
}

/** A harness also sends the history to be summarised or given a title, with no tools, and does not go on from there. */
function isSameAgent({ context, next }: RuleTurn, before: StoredContext): boolean {
  if (!context.hasHistory || Boolean(context.tools?.length) !== Boolean(before.tools?.length)) return false;
  return Boolean(context.tools?.length) || next !== undefined || before.system === undefined;
}

/** Another message says much the same, or one that may be a summary has come in above the newest exchange. */
function isReplaced(lost: Entry[], { context, previous }: RuleTurn): boolean {
  const prose = context.latest(SEARCHED_MESSAGES).filter(({ message }) => message.role !== "tool");
  const isNew = (entry: Entry) =>
    entry !== context.lastReply && !context.told.includes(entry) && previous && !holds(previous.context, entry);
  const isSummary = (entry: Entry) =>
    entry.isForgotten || (isNew(entry) && maySummarise(entry, previous?.context.system));
  if (context.length > SEARCHED_MESSAGES || prose.some(isSummary)) return true;
  const wanted = lost.map(({ masked }) => [...wordsOf(masked)]);
  return prose
    .filter(({ message }) => message.role !== "assistant")
    .map(({ masked }) => wordsOf(masked))
    .some((words) => wanted.some((own) => own.filter((word) => words.has(word)).length >= own.length * RESTATED));
}

/** It adds more to the old system prompt than a counter, or a line that only says that something was cut. */
function maySummarise({ masked }: Entry, system: Entry | undefined): boolean {
  const old = wordsOf(system?.masked ?? "");
  const added = [...wordsOf(masked)].filter((word) => !old.has(word) && !/^\d+$/.test(word)).join(" ");
  const isMarker = added.length <= LONGEST_MARKER && CUT.test(added) && !added.includes("summar");
  return added.length >= SHORTEST_SUMMARY && !isMarker;
}

function loss(what: string, entry: Entry | undefined, turn: number): Observation {
  const { text = "" } = entry?.message ?? {};
  return {
    subject: what,
    reach: 1,
    summary: `The ${what} is gone from the input from turn ${turn} on, and no summary took its place.`,
    evidence: [`It was: ${shorten(text, 160)}`],
    quotes: quote(entry?.turn ?? turn, text),
    advice: `Keep the ${what} when trimming or rebuilding the history, and drop the oldest exchanges in its place.`,
  };
}
