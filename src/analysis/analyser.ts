/** Reads a run's events in order and shows each turn to the rules, in time and memory that grow only with what is new. */
import { FORMAT_VERSION, previousOf, type RunEvent, type TraceEvent, type TurnEvent } from "../trace/events.ts";
import type { ReadBlob } from "./diff/world.ts";
import { shorten } from "./digest.ts";
import { closingAfter } from "./ending.ts";
import { createContextReader, type StoredContext } from "./inputs/contexts.ts";
import { createGroups } from "./inputs/groups.ts";
import { createLedger, type Ledger, type Memory } from "./ledger.ts";
import { createRecent } from "./recent.ts";
import type { Closing, Report, TurnRow } from "./report.ts";
import type { Rule } from "./rule.ts";
import { isOutage } from "./rules/outage.ts";
import { RULES } from "./rules/table.ts";
import { type Action, actionsOf, describeActions } from "./steps/action.ts";
import { type Conversation, createConversation, type Settlement } from "./steps/conversation.ts";
import type { ReadTurn } from "./steps/results.ts";

export type Analyser = {
  add(event: TraceEvent): void;
  /** Of the events so far. More may be added afterwards. */
  report(): Report;
};

type Thread = { conversation: Conversation; memory: Memory };

/** A turn that nothing has continued yet. `usesTools`: its conversation has shown that it calls the provider's. */
type OpenTurn = { read: ReadTurn; thread: Thread; usesTools: boolean };

/** A turn can be continued twice. `isTaken`: the first to continue it carried its history on. */
type ClosedTurn = OpenTurn & { isTaken: boolean };

/** What is known of the run. A report writes the open turns into a copy. */
type Account = { ledger: Ledger; rows: Map<number, TurnRow>; closing: Closing };

// A conversation that is dropped for these limits starts afresh. So a repetition may be missed, but none is made up.
const MOST_OPEN_WEIGHT = 8192;
const MOST_CLOSED_WEIGHT = 128;

/** About 10 kB of memory each. A one-piece prompt is held whole, and of a history only its ends. */
const weightOf = ({ read: { context } }: OpenTurn) => 1 + Math.floor(context.tokens / (context.prompt ? 2000 : 5000));

/** `ownRules` are a user's, and run beside the built-in ones. */
export function createAnalyser(readBlob: ReadBlob, ownRules: Rule[] = []): Analyser {
  const readContext = createContextReader();
  const groups = createGroups();
  const open = new Map<number, OpenTurn>();
  const closed = createRecent<number, ClosedTurn>(MOST_CLOSED_WEIGHT, weightOf);
  const account: Account = { ledger: createLedger([...RULES, ...ownRules]), rows: new Map(), closing: {} };
  let run: RunEvent = { type: "run", version: FORMAT_VERSION, id: "", source: "import", fidelity: "exact" };
  let openWeight = 0;
  let lastTurn = 0;
  let isStuck = false;
  let isEstimated = false;

  const newThread = (): Thread => ({ conversation: createConversation(run, readBlob), memory: new Map() });

  function close(turn: OpenTurn, next?: ReadTurn): Settlement {
    const { read, thread } = turn;
    const settlement = thread.conversation.settle(read, next);
    settlement.commit();
    if (open.delete(read.turn)) openWeight -= weightOf(turn);
    closed.set(read.turn, { ...turn, isTaken: next?.context.hasHistory ?? true });
    enter(account, settlement, thread, true);
    return settlement;
  }

  /** Conversations that start side by side look like one, until a later turn shows whose the opening turn really was. */
  function continued(previous: number, context: StoredContext): OpenTurn | undefined {
    const earlier = closed.get(previous);
    if (!earlier || earlier.isTaken || !context.hasHistory) return open.get(previous);
    return { ...earlier, thread: newThread() };
  }

  function addTurn(event: TurnEvent): void {
    const { turn, timestamp, provider, reply, error, world, usage, attempts } = event;
    const context = readContext(turn, event.input);
    const previous = previousOf(event) ?? 0;
    const usesTools = showsTools(context) || Boolean((open.get(previous) ?? closed.peek(previous))?.usesTools);
    const actions = actionsIn(event, usesTools);
    const contextTokens = usage?.input ?? context.tokens;
    const tokens = reply ? contextTokens + (usage?.output ?? 0) : 0;
    if (reply && usage?.input === undefined) isEstimated = true;
    const action = error && !reply ? shorten(`${error.kind}: ${error.message}`, 80) : describeActions(actions);
    const mark = error && error.kind !== "cancelled" ? "error" : "none";
    account.rows.set(turn, { turn, action, mark, identical: undefined, contextTokens });
    lastTurn = turn;
    // A replay sends one input many times on purpose.
    if (run.source === "replay") return;

    const call = { turn, timestamp, provider, model: event.modelVersion ?? event.model, usage, attempts };
    const read: ReadTurn = { ...call, reply, error, world, context, actions, tokens };
    const before = continued(previous, context);
    const level = before && close(before, read).identical;
    groups.add(turn, context, before && level && { turn: before.read.turn, level });
    const opened = { read, usesTools, thread: closed.get(previous)?.thread ?? newThread() };
    openWeight += weightOf(opened);
    if (openWeight > MOST_OPEN_WEIGHT)
      for (const oldest of open.values()) if (openWeight > MOST_OPEN_WEIGHT / 2) close(oldest);
    open.set(turn, opened);
  }

  function add(event: TraceEvent): void {
    if (event.type === "turn") addTurn(event);
    else if (event.type === "end") isStuck = event.status === "stuck";
    else if (event.type === "run") run = event;
    else {
      const turn = open.get(event.turn);
      if (turn) turn.read.outcome = event;
    }
  }

  function report(): Report {
    const draft: Account = { ...account, ledger: account.ledger.draft(), rows: new Map(account.rows) };
    for (const { read, thread } of open.values())
      enter(draft, thread.conversation.settle(read, undefined, isStuck && read.turn === lastTurn), thread, false);
    const findings = draft.ledger
      .findings()
      .map((each) => (isEstimated && each.tokensWasted ? { ...each, estimated: true } : each));
    return { findings, identical: groups.list(), timeline: [...draft.rows.values()], closing: draft.closing };
  }

  return { add, report };
}

function showsTools({ tools, lastReply }: StoredContext): boolean {
  return Boolean(tools?.length || lastReply?.message.toolCalls?.length);
}

function actionsIn({ reply, error }: TurnEvent, usesTools: boolean): Action[] {
  if (error) return isOutage(error) ? [] : actionsOf({ text: error.failedGeneration ?? "", toolCalls: [] });
  return reply ? actionsOf(reply, { usesTools }) : [];
}

function enter(account: Account, settlement: Settlement, { memory }: Thread, isFinal: boolean): void {
  const { turn, mark, identical } = settlement;
  const update = (number: number, fields: Partial<TurnRow>) => {
    const row = account.rows.get(number);
    if (row) account.rows.set(number, { ...row, ...fields });
  };
  update(turn.turn, { mark, identical });
  // It took a later look to show that these were blind.
  for (const unseen of turn.unseen) if (unseen.verdict === "blind-spot") update(unseen.turn, { mark: "blind" });
  account.closing = closingAfter(account.closing, settlement, account.rows.get(turn.turn)?.action ?? "");
  account.ledger.visit(turn, memory, isFinal);
}
