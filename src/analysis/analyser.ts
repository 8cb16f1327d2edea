/** Reads a run's events in order and says what went wrong, in time and memory that grow only with what is new. */
import { previousOf, type RunEvent, type TraceEvent, type TurnEvent } from "../trace/events.ts";
import { adapterFault, type Gathered, type Incident, isOutage, isWithinReach, outage, withIncident } from "./causes.ts";
import type { ReadBlob } from "./diff/world.ts";
import { shorten } from "./digest.ts";
import { createContextReader, isSameEntry, type StoredContext } from "./inputs/contexts.ts";
import { createGroups } from "./inputs/groups.ts";
import { type AdapterFault, lintEcho, lintMessages } from "./inputs/lint.ts";
import { createRecent } from "./recent.ts";
import { type Loop, loopFinding } from "./repetition/loops.ts";
import type { Finding, Report, TurnRow } from "./report.ts";
import { type Action, actionsOf, describeActions } from "./steps/action.ts";
import { type Conversation, createConversation, type Settlement } from "./steps/conversation.ts";
import type { ReadTurn } from "./steps/results.ts";

export type Analyser = {
  add(event: TraceEvent): void;
  /** Of the events so far. More may be added afterwards. */
  report(): Report;
};

/** A turn that nothing has continued yet. `at` is its place in the timeline. */
type OpenTurn = ReadTurn & { at: number; conversation: Conversation };

/** A turn can be continued twice. `isTaken`: the first to continue it carried its history on. */
type ClosedTurn = { turn: OpenTurn; isTaken: boolean };

/** The findings so far. `latest` is the place in `gathered` of each topic's newest. */
type Ledger = { loops: Map<number, Loop>; gathered: Gathered[]; latest: Map<string, number> };

// As many conversations at once as the writer tells apart.
const MOST_OPEN_TURNS = 128;

/** A one-piece prompt is held whole, so fewer turns with long ones are kept. */
const weightOf = ({ turn }: ClosedTurn) => 1 + (turn.context.prompt?.text.length ?? 0) / 20_000;

export function createAnalyser(readBlob: ReadBlob): Analyser {
  const readContext = createContextReader();
  const groups = createGroups();
  const timeline: TurnRow[] = [];
  const open = new Map<number, OpenTurn>();
  const closed = createRecent<number, ClosedTurn>(MOST_OPEN_TURNS, weightOf);
  const ledger: Ledger = { loops: new Map(), gathered: [], latest: new Map() };
  const reported = createRecent<string, true>(10_000);
  let isLinted = true;
  let isReplay = false;
  let isStuck = false;
  let isEstimated = false;

  function close(turn: OpenTurn, next?: ReadTurn): Settlement {
    const settlement = turn.conversation.settle(turn, next);
    settlement.commit();
    open.delete(turn.turn);
    closed.set(turn.turn, { turn, isTaken: next?.context.hasHistory ?? true });
    enter(ledger, timeline, turn, settlement);
    return settlement;
  }

  /** Conversations that start side by side look like one, until a later turn shows whose the opening turn really was. */
  function continued(previous: number, context: StoredContext): OpenTurn | undefined {
    const earlier = closed.get(previous);
    if (!earlier || earlier.isTaken || !context.hasHistory) return open.get(previous);
    return { ...earlier.turn, conversation: createConversation(readBlob) };
  }

  function addTurn(event: TurnEvent): void {
    const { turn, reply, error, world, usage } = event;
    const context = readContext(turn, event.input);
    const actions = actionsIn(event);
    const contextTokens = usage?.input ?? context.tokens;
    const tokens = reply ? contextTokens + (usage?.output ?? 0) : 0;
    if (reply && usage?.input === undefined) isEstimated = true;
    const read: ReadTurn = { turn, reply, error, world, context, actions, tokens };
    const action = error && !reply ? shorten(`${error.kind}: ${error.message}`, 80) : describeActions(actions);
    const at =
      timeline.push({
        turn,
        action,
        mark: error ? "error" : "none",
        identical: undefined,
        contextTokens,
      }) - 1;
    const failure = outage(event);
    if (failure) gather(ledger, failure);
    // A replay sends one input many times on purpose.
    if (isReplay) return;

    const previous = previousOf(event) ?? 0;
    const before = continued(previous, context);
    const level = before && close(before, read).identical;
    groups.add(turn, context, before && level && { turn: before.turn, level });
    if (isLinted) for (const fault of newFaults(context, before)) gather(ledger, adapterFault(turn, fault));

    const conversation = closed.get(previous)?.turn.conversation ?? createConversation(readBlob);
    open.set(turn, { ...read, at, conversation });
    const [oldest] = open.size > MOST_OPEN_TURNS ? open.values() : [];
    if (oldest) close(oldest);
  }

  /** A flaw stays in a history for many turns, and is reported on the first. */
  function newFaults(context: StoredContext, before: OpenTurn | undefined): AdapterFault[] {
    const { lastReply } = context;
    const seams = context.seams();
    if (seams.some(({ isForgotten }) => isForgotten)) return [];
    const flaws = lintMessages(seams.map(({ message }) => message)).filter(({ kind, at, call }) => {
      const key = `${kind} ${seams[at]?.fingerprint.exact} ${call?.id}`;
      const isNew = !reported.get(key);
      reported.set(key, true);
      return isNew;
    });
    if (!before?.reply || !lastReply || isSameEntry(lastReply, before.context.lastReply)) return flaws;
    return [...lintEcho(before.reply.toolCalls, lastReply.message, seams.indexOf(lastReply)), ...flaws];
  }

  function add(event: TraceEvent): void {
    if (event.type === "turn") addTurn(event);
    else if (event.type === "end") isStuck = event.status === "stuck";
    else if (event.type === "run") [isLinted, isReplay] = [holdsRealHistory(event), event.source === "replay"];
    else {
      const turn = open.get(event.turn);
      if (turn) turn.outcome = event;
    }
  }

  function report(): Report {
    const draft: Ledger = {
      loops: new Map(ledger.loops),
      gathered: [...ledger.gathered],
      latest: new Map(ledger.latest),
    };
    const rows = [...timeline];
    for (const turn of open.values()) {
      enter(draft, rows, turn, turn.conversation.settle(turn, undefined, isStuck && turn.at === rows.length - 1));
    }
    const findings = findingsIn(draft).map((each) =>
      isEstimated && each.tokensWasted ? { ...each, estimated: true } : each,
    );
    return { findings, identical: groups.list(), timeline: rows };
  }

  return { add, report };
}

/** A flaw in a history that we pieced together from events is more likely ours than the agent's. */
function holdsRealHistory({ fidelity, format }: RunEvent): boolean {
  return fidelity === "exact" || format === "chat";
}

function actionsIn({ reply, error }: TurnEvent): Action[] {
  if (error) return isOutage(error) ? [] : actionsOf({ text: error.failedGeneration ?? "", toolCalls: [] });
  return reply ? actionsOf(reply) : [];
}

function enter(
  ledger: Ledger,
  rows: TurnRow[],
  { at }: OpenTurn,
  { mark, identical, loops, incidents }: Settlement,
): void {
  const row = rows[at];
  if (row) rows[at] = { ...row, mark, identical };
  for (const [id, loop] of loops) ledger.loops.set(id, loop);
  for (const incident of incidents) gather(ledger, incident);
}

function gather({ gathered, latest }: Ledger, incident: Incident): void {
  const at = latest.get(incident.topic) ?? -1;
  const known = gathered[at];
  if (isWithinReach(known, incident)) gathered[at] = withIncident(known, incident);
  else latest.set(incident.topic, gathered.push({ ...incident, count: 1 }) - 1);
}

function findingsIn({ loops, gathered }: Ledger): Finding[] {
  const findings = [...[...loops.values()].map(loopFinding), ...gathered.map(({ finding }) => finding)];
  return findings.sort((a, b) => a.firstTurn - b.firstTurn);
}
