/** What the viewer shows of one turn. The server works it out, and so does a report, in the browser. */
import type { TurnDiff } from "../analysis/diff/turn-diff.ts";
import type { TurnRow } from "../analysis/report.ts";
import { newestOf, resultsOf } from "../analysis/steps/answers.ts";
import { labelOf } from "../model/label.ts";
import type { Box } from "../page/snapshot.ts";
import type { Turn } from "../trace/events.ts";
import { isObject } from "../wire/json.ts";
import type { TurnView } from "./protocol.ts";

/** `next` is the turn that continues it, and `diff` is against that one. */
export type TurnFacts = { turn: Turn; next?: Turn; row?: TurnRow; diff?: TurnDiff; boxesBefore?: Box[] };

export function viewOf({ turn, next, row, diff, boxesBefore }: TurnFacts): TurnView {
  const { reply, error, usage, latencyMs, attempts, outcome, world, replayOf } = turn;
  const model = turn.modelVersion ?? turn.model;
  return {
    turn: turn.turn,
    row,
    model: model && labelOf(model),
    reply,
    error,
    usage,
    latencyMs,
    attempts,
    replayOf,
    outcome,
    results: resultsOf(turn, next),
    plan: planAfter(turn, next),
    url: world?.url,
    before: world?.screenshot,
    after: next?.world?.screenshot ?? outcome?.results.findLast((result) => result.world)?.world?.screenshot,
    diff,
    told: next && diff?.world?.blind ? { before: pageTextOf(turn), after: pageTextOf(next) } : undefined,
    boxesBefore,
  };
}

/** A plan comes with a reply, so no input holds the newest one until the next turn. */
function planAfter(turn: Turn, next: Turn | undefined): string | undefined {
  const plans = turn.reply?.toolCalls.map(({ args }) => isObject(args) && args.plan) ?? [];
  const held = (next ?? turn).input.messages.find(({ section }) => section === "plan")?.text;
  return plans.findLast((plan): plan is string => typeof plan === "string" && plan !== "") ?? held;
}

function pageTextOf(turn: Turn): string {
  const page = turn.input.messages.filter(({ section }) => section === "page");
  const messages = page.length > 0 ? page : newestOf(turn).filter(({ role }) => role !== "system");
  return messages.map(({ text }) => text).join("\n\n");
}
