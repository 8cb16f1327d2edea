/** Carries out the calls of a reply in order, until one fails, is refused, or leaves the rest stale. */
import type { Guard } from "../analysis/repetition/guard.ts";
import type { Session } from "../browser/session.ts";
import { type PageAction, refsOf } from "../page/actions.ts";
import { joinEffects } from "../page/effect.ts";
import { quoteTarget } from "../page/quote.ts";
import { TEXT_REFUSED } from "../page/reasons.ts";
import { type Row, rowOf } from "../page/rows.ts";
import type { Snapshot } from "../page/snapshot.ts";
import { describeRef, quoted } from "../page/tree.ts";
import type { ResultDraft, WorldDraft } from "../trace/draft.ts";
import type { OutcomeEvent } from "../trace/events.ts";
import type { ToolCall } from "../trace/message.ts";
import type { Decision } from "./tools.ts";

export type Actor = {
  session: Session;
  guard?: Guard;
  abort: AbortSignal;
  /** Asked before each call but the first. `seen` is the page that the model chose them all for. */
  whyStale(action: PageAction, earlier: PageAction[], seen: Snapshot, now: Snapshot): string | undefined;
};

/** A decision, with its target as the model was shown it: its line of the view, and its row. */
export type Intention = { decision: Decision; call?: ToolCall; before?: string; row?: Row };

export type Acted = Pick<OutcomeEvent, "effect" | "warning"> & {
  /** One for each intention, run or not. */
  results: ResultDraft[];
  /** The guard's evidence, when it ends the run. */
  stuck?: string;
};

const MOST_CALLS = 20;

/** Refs mean nothing outside their page, so the call that is stored also names the element. */
export function intentionOf(decision: Decision, call: ToolCall | undefined, page: Snapshot, view: string): Intention {
  const [ref] = decision.type === "act" ? refsOf(decision.action) : [];
  const target = ref && describeRef(page, ref);
  if (!ref || !target || !call) return { decision, call };
  const row = rowOf(page, ref);
  const saysMore = row && !target.includes(quoted(row.words, 60));
  const label = saysMore ? `${target} in ${quoted(row.words, 30)}` : undefined;
  return { decision, call: { ...call, target, label }, before: quoteTarget(view, ref), row };
}

export function worldOf(page: Snapshot, screenshot?: Uint8Array, pruner?: string): WorldDraft {
  return { kind: "snapshot", url: page.url, pruner, content: JSON.stringify(page), screenshot };
}

export async function carryOut(intentions: Intention[], seen: Snapshot, actor: Actor): Promise<Acted> {
  const { session, abort } = actor;
  const results: ResultDraft[] = [];
  const earlier: PageAction[] = [];
  let last: Attempted | undefined;
  let now = seen;
  let stop: string | undefined;

  function whyNot(decision: Decision): string | undefined {
    if (!last) return undefined;
    if (last.result.isError) return "the call before failed";
    if (last.result.effect?.reason === TEXT_REFUSED) return TEXT_REFUSED;
    if (last.warning) return "the call before got nowhere";
    if (abort.aborted) return "the run was stopped";
    if (earlier.length === MOST_CALLS) return `a reply may hold ${MOST_CALLS} calls`;
    if (decision.type === "done") return "done must come alone, once you have seen what came of the other calls";
    if (decision.type === "unusable") return undefined;
    const isSecondPart = decision.action.name === "read" && earlier.some(({ name }) => name === "read");
    return isSecondPart ? "one part can be read a turn" : actor.whyStale(decision.action, earlier, seen, now);
  }

  for (const intention of intentions) {
    const { decision, call } = intention;
    const ofCall = { callId: call?.id, name: call?.name };
    stop ??= whyNot(decision);
    if (stop) {
      results.push({ ...ofCall, text: `Not run: ${stop}.`, isError: true, skipped: true });
      continue;
    }
    last = await attempt(intention, results.length, actor);
    if (decision.type === "act") earlier.push(decision.action);
    const isOneOfSeveral = intentions.length > 1 && last.result.effect !== undefined;
    if (isOneOfSeveral) now = await session.snapshot();
    results.push({
      ...ofCall,
      ...last.result,
      world: isOneOfSeveral ? worldOf(now, await session.screenshot()) : undefined,
    });
  }
  const effect = joinEffects(results.flatMap((result) => result.effect ?? []));
  return { results, effect, warning: last?.warning, stuck: last?.stuck };
}

type Attempted = Pick<Acted, "warning" | "stuck"> & { result: ResultDraft };

async function attempt(
  { decision, call, row }: Intention,
  place: number,
  { session, guard }: Actor,
): Promise<Attempted> {
  if (decision.type !== "act")
    return { result: { text: "problem" in decision ? decision.problem : "", isError: true } };

  const asked: ToolCall = { ...decision.action, target: call?.target, label: call?.label };
  const ruling = guard?.check(asked, place);
  if (ruling && ruling.verdict !== "allow") {
    const result = { text: ruling.message, isError: true, refused: true };
    const stuck = ruling.verdict === "stuck" ? [ruling.message, ...ruling.evidence].join("\n  ") : undefined;
    return { result, stuck };
  }

  const { text, isError, effect } = await session.act(decision.action);
  const warning = guard?.record(asked, { result: text, isError, effect, row }, place);
  return { result: { text, isError: isError || undefined, effect }, warning };
}
