/**
 * Finds the actions after which the model was shown the same page, and asks the world what they really did.
 * An agent may act in one turn and look in the next, so an action waits here until a view of the page follows it.
 */
import type { WorldChange } from "../../trace/events.ts";
import { isAttention, isUnseen } from "../diff/unseen.ts";
import type { WorldDiff } from "../diff/world.ts";
import { newsIn, promptOf } from "../inputs/prompt-news.ts";
import type { Action } from "./action.ts";
import type { Part } from "./parts.ts";
import { spelledOut } from "./purpose.ts";
import type { ReadTurn } from "./results.ts";
import type { Step } from "./step.ts";
import { isPageText, leftOut, MOST_OTHER_LINES, type View, viewIn, withoutLinesOf } from "./views.ts";

/** A turn whose actions made no difference to what the model saw. */
export type Unseen = {
  /** The world changed, or it did not, or it is not known. */
  verdict: "blind-spot" | "no-effect" | "same-view";
  turn: number;
  /** The turn that was shown the same again, and what that cost. */
  next: ReadTurn;
  actions: Action[];
  /** What the model was told that they did. */
  result?: string;
  /** The text that stayed the same. Absent when the model was shown no page, and only got the same answer. */
  page?: string;
  /** For a blind spot: what the view left out. */
  lost: WorldChange[];
  /** For no effect: why, when the browser knows. */
  reason?: string;
  /** How far back a finding may be for this to join it: not past a turn that had another verdict. */
  reach: number;
};

/** A turn with what came of it. It has `parts` when the world was watched after each of several actions. */
export type Deed = { turn: ReadTurn; steps: Step[]; world(): WorldDiff | undefined; parts?: Part[] };

/** `view` is the latest that the model was shown, `state` the world's at that time, and `pending` what it did since. */
export type Sight = { view?: View; state?: string; pending: Deed[]; verdict?: Unseen["verdict"] };

const LOOKS = /\b(?:snapshot|screenshot|page|dom|look)\b/;
const NEAR = 3;
const MOST_PENDING = 8;
const TELLING_ANSWER = 40;

/** `isIdentical`: the input of `next` is, at some level, that of the deed's turn. */
export function followSight(
  sight: Sight,
  deed: Deed,
  next: ReadTurn,
  isIdentical: boolean,
): { sight: Sight; unseen: Unseen[] } {
  const { turn, steps } = deed;
  const before = sight.view ?? viewIn(turn.context);
  const after = viewIn(next.context, steps.findLast(isLook)?.carrier);
  const pending = [...sight.pending, deed].slice(-MOST_PENDING);
  const isPrompt = Boolean(turn.context.prompt && next.context.prompt);
  if (!after && !isPrompt && before && !(isIdentical && isGoingRound(pending)))
    return { sight: { ...sight, view: before, pending }, unseen: [] };

  const state = turn.outcome?.effect?.state;
  const seen = { view: after ?? before, state, pending: [] };
  const isSame =
    isIdentical || ((!isPrompt || after?.preface !== undefined) && before !== undefined && before.text === after?.text);
  const page = isPrompt ? next.context.told.at(-1)?.message.text : after?.entry.message.text;
  // Two flips of one switch leave nothing to be seen.
  const isUndone = after !== undefined && state !== undefined && state === sight.state;
  let lines: string[] | undefined = isSame ? [] : undefined;
  const news = () => (lines ??= linesBetween(before, after, deed, next));
  const unseen = pending.flatMap(byAction).flatMap((each): Unseen | [] => {
    const found = isSame
      ? judgeSame(each, next, page, isIdentical)
      : judgeChanged(each, next, () => newsOf(each, news()));
    const isBlind = found?.verdict === "blind-spot";
    if (
      !found ||
      (isBlind && (isUndone || !isUnseen({ changed: true, changes: found.lost }, turn.context, next.context)))
    )
      return [];
    const acts = each.steps.filter(isAttempt);
    const shown = acts.length > 0 ? acts : each.steps;
    const [result, actions] = [shown.at(-1)?.result, shown.map(({ action }) => action)];
    return {
      ...found,
      turn: each.turn.turn,
      next,
      actions,
      result,
      page,
      reach: found.verdict === sight.verdict ? NEAR : 0,
    };
  });
  return { sight: { ...seen, verdict: unseen.at(-1)?.verdict ?? sight.verdict }, unseen };
}

/** A deed, or one action of it. `beside` is what the reply's other actions changed. */
type Judged = Deed & { beside?: WorldChange[] };

function byAction(deed: Deed): Judged[] {
  return deed.parts?.map((part) => ({ turn: deed.turn, ...part })) ?? [deed];
}

/** That the view shows what one action did says nothing for the next. */
function newsOf({ beside, world }: Judged, lines: string[] | undefined): string[] | undefined {
  return beside && lines ? withoutLinesOf(beside, world()?.changes ?? [], lines) : lines;
}

type Verdict = Pick<Unseen, "verdict" | "lost" | "reason">;

function judgeSame(deed: Judged, next: ReadTurn, page: string | undefined, isIdentical: boolean): Verdict | undefined {
  const world = deed.world();
  if (!world && deed.beside) return undefined;
  // A passing message that goes, or that the page was showing already, hides nothing.
  const lost = lostIn(deed, next, world).filter(
    ({ isNotice, after }) => !isNotice || (after && !page?.includes(after)),
  );
  if (world?.changed && deed.turn.reply && (lost.length > 0 || world.changes.length === 0))
    return { verdict: "blind-spot", lost };
  const acts = deed.steps.filter(isAttempt);
  if (acts.length === 0) return undefined;
  if (world) {
    const isDead = world.changes.every(isAttention);
    return isDead ? { verdict: "no-effect", lost: [], reason: world.reason ?? attentionIn(world) } : undefined;
  }
  // A new picture, or a system prompt that keeps the state, may have shown what the text did not.
  const isPictured = !isIdentical && next.context.told.some(({ message }) => message.images);
  if (isPictured || (!next.context.prompt && deed.turn.context.briefing !== next.context.briefing)) return undefined;
  // Many calls rightly get the same "ok". It says something only when the model tries the same again.
  const isTelling =
    page !== undefined ||
    acts.some(
      ({ text, action }) => text.length >= TELLING_ANSWER || next.actions.some(({ key }) => key === action.key),
    );
  return isTelling ? { verdict: "same-view", lost: [] } : undefined;
}

/** Something else in view may have changed, such as a clock or a toast, and the action's own work still be missing. */
function judgeChanged(deed: Deed, next: ReadTurn, news: () => string[] | undefined): Verdict | undefined {
  const { turn, steps } = deed;
  if (!(turn.outcome?.effect || turn.world?.blob) || !steps.some(isAttempt)) return undefined;
  const lines = news();
  if (lines ? lines.length > MOST_OTHER_LINES : !turn.outcome?.effect) return undefined;
  const world = deed.world();
  if (world && !world.changed) return { verdict: "no-effect", lost: [], reason: world.reason };
  if (!lines) return undefined;
  const lost = leftOut(lostIn(deed, next, world), lines);
  return lost.length > 0 ? { verdict: "blind-spot", lost } : undefined;
}

function linesBetween(before: View | undefined, after: View | undefined, { turn }: Deed, next: ReadTurn) {
  const [old, now] = [turn.context.prompt, next.context.prompt];
  if (old && now && after?.preface === undefined) return newsIn(old, now, turn.reply).split("\n");
  if (!before || !after) return undefined;
  return newsIn(promptOf(before.text), promptOf(after.text), undefined).split("\n").filter(Boolean);
}

/** The changes of the world that are the page's own, less those that the action's result spelled out. */
function lostIn({ steps }: Deed, next: ReadTurn, world: WorldDiff | undefined): WorldChange[] {
  if (steps.length > 0 && steps.every(({ action }) => /hover/i.test(action.call.name))) return [];
  if (world?.changes.some((change) => isToldBeside(change, next))) return [];
  const said = steps.map(({ text }) => (isPageText(text) ? "" : text)).join("\n");
  const isSaid = ({ attribute, after }: WorldChange) =>
    Boolean(after && said.includes(after) && said.includes(attribute));
  return world?.changes.filter((change) => !isAttention(change) && !isSaid(change)) ?? [];
}

/** A model is told of tabs and of the address beside the page. The app may have moved since, so only the end counts. */
function isToldBeside({ element, attribute, after = "" }: WorldChange, { context }: ReadTurn): boolean {
  if (element !== "page") return false;
  const end = attribute === "url" ? /\/[^/?#]*(?:[?#].*)?$/.exec(after)?.[0] : undefined;
  return attribute === "tabs" || Boolean(end && context.told.some(({ message }) => message.text.includes(end)));
}

function attentionIn({ changes: [change] }: WorldDiff): string | undefined {
  return change && `only the ${change.attribute === "scroll" ? "scroll position" : "focus"} moved`;
}

function isLook({ action }: Step): boolean {
  return action.purpose === "read" && LOOKS.test(spelledOut(action.call.name));
}

/** It was meant to change the page, and was reported as done. */
function isAttempt({ action: { purpose }, failure, text }: Step): boolean {
  return !failure && (purpose === "steer" || (purpose === "other" && ELEMENT_LIST.test(text)));
}

// Markup may be a file that was read, but only a browser tool numbers its elements.
const ELEMENT_LIST = /\[ref=\w+\]|\[‹id›\]</;

/** The same action three times with no look in between, and not because each took the world somewhere new. */
function isGoingRound(pending: Deed[]): boolean {
  const last = pending.slice(-3);
  const keys = new Set(last.map(({ steps }) => steps.map(({ action }) => action.key).join()));
  const states = new Set(last.map(({ turn }) => turn.outcome?.effect?.state));
  return last.length === 3 && keys.size === 1 && states.size < 3;
}
