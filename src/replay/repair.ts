/** Restores to one input what the diagnosis says it lost, and makes the harmless edit to compare that with. */

import * as z from "zod";
import { compareWorlds } from "../analysis/diff/world.ts";
import { MENDS } from "../analysis/mend/context.ts";
import { type Mended, mendRequest } from "../analysis/mend/history.ts";
import { describeChange, type Finding, overlap } from "../analysis/report.ts";
import { DEFAULT_BUDGET, type Pruner, state } from "../page/pruners.ts";
import { quoteTarget } from "../page/quote.ts";
import { Snapshot } from "../page/snapshot.ts";
import { type Context, readContext, withContext } from "../prompt/layout.ts";
import { oneLine } from "../prompt/steps.ts";
import type { Turn, WorldChange } from "../trace/events.ts";
import type { Input, Message } from "../trace/message.ts";
import type { StoredRun } from "../trace/run.ts";
import { parseJson } from "../wire/json.ts";
import type { Focus } from "./scope.ts";

export type Repair = { input: Input; description: string };

export type NamedPruner = { name: string; prune: Pruner };

const STATE_PRUNER: NamedPruner = { name: "state", prune: state };
const MOST_STATED = 5;

const Aimed = z.object({ ref: z.string() }).catch({ ref: "" });
const Budget = z.number().catch(DEFAULT_BUDGET);

/** Undefined when the request has no adapter fault. */
export function mendAdapterFault(run: StoredRun, { turn }: Focus): Repair | undefined {
  return asRepair(mendRequest(run, turn.turn));
}

function asRepair({ input, mends }: Mended): Repair | undefined {
  if (mends.length === 0) return undefined;
  return { input, description: `the request, in which ${mends.slice(0, MOST_STATED).join("; ")}` };
}

/** The first repair that changes the input. Undefined when nothing is known to be lost. */
export function restoreLost(
  run: StoredRun,
  focus: Focus,
  findings: Finding[],
  pruner?: NamedPruner,
): Repair | undefined {
  const { turn, finding } = focus;
  const isCause = ({ kind }: Finding) => Number(kind === (finding.cause ?? finding).kind);
  // A flaw that came in before the loop is still in its input.
  const suspects = findings.filter(({ firstTurn }) => firstTurn <= turn.turn).sort((a, b) => isCause(b) - isCause(a));
  for (const suspect of suspects) {
    if (suspect.kind === "blind-spot" && isCause(suspect)) break;
    const isRelevant = suspect.kind === "lost-history" ? overlap(suspect, finding) : suspect.kind !== "adapter-fault";
    const mended = isRelevant ? MENDS.get(suspect.kind)?.(run, turn.turn) : undefined;
    const repair = mended && asRepair(mended);
    if (repair) return repair;
  }
  const pruned = pruneAgain(run, turn, pruner ?? STATE_PRUNER);
  if (pruned && (pruner || showsChange(pruned.input))) return pruned;
  const blindSpot = findings.find((each) => each.kind === "blind-spot" && overlap(each, finding));
  const stated = blindSpot && stateChange(run, { ...turn, input: pruned?.input ?? turn.input }, blindSpot);
  if (stated && pruned) return { ...stated, description: `${pruned.description}, and ${stated.description}` };
  return stated ?? pruned ?? restoreSignal(run, turn);
}

/** A request holds only one page, so a change shows in it only on or around the target that the last step quotes. */
function showsChange(input: Input): boolean {
  const { steps = [], view = "" } = readContext(input) ?? {};
  const last = steps.at(-1);
  return last?.before !== undefined && last.before !== oneLine(quoteTarget(view, refOf(last)) ?? "");
}

function refOf({ call }: Context["steps"][number]): string {
  return Aimed.parse(call?.args).ref;
}

/** Undefined when the turn has no stored snapshot. */
function viewOf(run: StoredRun, { world }: Turn, prune: Pruner): string | undefined {
  const stored = world?.kind === "snapshot" && world.blob ? run.blob(world.blob) : undefined;
  const snapshot = stored && Snapshot.safeParse(parseJson(stored.toString())).data;
  return snapshot && prune(snapshot, { budget: Budget.parse(run.header.options?.budget) });
}

/** Our agent's steps quote their targets as the view showed them then, so those are redone as well as the view. */
function pruneAgain(run: StoredRun, turn: Turn, { name, prune }: NamedPruner): Repair | undefined {
  const context = readContext(turn.input);
  const view = context && viewOf(run, turn, prune);
  if (!context || view === undefined || view === context.view || turn.world?.pruner === name) return undefined;
  const steps = context.steps.map((step) => {
    const then = step.before === undefined ? undefined : viewOf(run, run.turn(step.turn), prune);
    return { ...step, before: (then && quoteTarget(then, refOf(step))) ?? step.before };
  });
  return {
    input: withContext(turn.input, { view, steps }),
    description: `the stored page, through the pruner "${name}"`,
  };
}

function stateChange(run: StoredRun, turn: Turn, { lost = [] }: Finding): Repair | undefined {
  // The finding quotes one turn's change. For a toggle, the latest may be the opposite.
  const changes = (latestChanges(run, turn) ?? lost).slice(0, MOST_STATED);
  if (changes.length === 0) return undefined;
  const line = `CHANGED by the last action: ${changes.map((change) => `${change.element} ${describeChange(change)}`).join("; ")}`;
  const input = readContext(turn.input) ? withContext(turn.input, { change: line }) : withLine(turn.input, line);
  return { input, description: `the lost change, in a line (${line})` };
}

/** An agent may have looked, or thought, between its action and this turn. */
function latestChanges(run: StoredRun, turn: Turn, reach = 3): WorldChange[] | undefined {
  if (turn.previous === null || reach === 0) return undefined;
  const before = run.turn(turn.previous);
  const world = before.outcome?.effect ?? compareWorlds(before.world, turn.world, (name) => run.blob(name));
  return world?.changes.length ? world.changes : latestChanges(run, before, reach - 1);
}

/** For our agent without its signal, what was lost may be that an action did nothing. */
function restoreSignal(run: StoredRun, { input, previous }: Turn): Repair | undefined {
  const context = readContext(input);
  if (!context || context.change !== undefined || previous === null) return undefined;
  const change = run.turn(previous).outcome?.effect?.summary;
  return change ? { input: withContext(input, { change }), description: `the change line (${change})` } : undefined;
}

const PADDING = "This line is here only to take up room, and has no bearing on anything. ";
const SHORTEST_PADDING = 39;

/** Says nothing, at about the length that the repair adds, where the model reads last. */
export function placeboFor(recorded: Input, repaired: Input): Input {
  return withPadding(recorded, Math.abs(sizeOf(repaired) - sizeOf(recorded)));
}

export function withPadding(recorded: Input, characters: number): Input {
  const length = Math.max(characters, SHORTEST_PADDING) + 1;
  const line = PADDING.repeat(Math.ceil(length / PADDING.length))
    .slice(0, length)
    .replace(/,? \S*$/, "");
  const context = readContext(recorded);
  return context ? withContext(recorded, { view: `${context.view}\ntext "${line}"` }) : withLine(recorded, line);
}

function sizeOf({ messages }: Input): number {
  return JSON.stringify(messages.map(({ text, toolCalls }) => [text, toolCalls])).length;
}

function withLine(input: Input, line: string): Input {
  const last = input.messages.at(-1);
  const messages: Message[] =
    last?.role === "user" || last?.role === "tool"
      ? input.messages.with(-1, { ...last, text: `${last.text}\n${line}` })
      : [...input.messages, { role: "user", text: line }];
  return { ...input, messages };
}
