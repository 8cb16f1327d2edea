/** Answers from the run that a report carries what a server would, with the same code. */
import { diffTurns, type TurnDiff } from "../../../analysis/diff/turn-diff.ts";
import { matchesIn } from "../../../runs/matches.ts";
import { createRestorer } from "../../../trace/copies.ts";
import { UserError } from "../../../trace/errors.ts";
import { previousOf, type Turn } from "../../../trace/events.ts";
import { numberedMessages, resolveInput } from "../../../trace/input.ts";
import type { Message } from "../../../trace/message.ts";
import { counted } from "../../../trace/text.ts";
import { type Archive, type ArchivedTurn, ROWS_PER_PAGE, type TurnView } from "../../protocol.ts";
import { viewOf } from "../../turn-view.ts";
import type { RunSource } from "./source.ts";

export function archiveSource(archive: Archive): RunSource {
  const { overview, turns } = archive;
  const stored = new Map(turns.map((turn) => [turn.turn, turn]));
  const rows = new Map(archive.rows.map((row) => [row.turn, row]));
  const pictures = new Map(Object.entries(archive.pictures));
  const turnAt = createTurnReader(stored, overview.turns);

  function diff(from: number, to: number, masked?: boolean): TurnDiff {
    const { next, worldDiff } = stored.get(from) ?? {};
    return diffTurns(turnAt(from), turnAt(to), {
      masked,
      header: overview,
      world: to === next ? worldDiff : undefined,
    });
  }

  function view(number: number): TurnView {
    const { next, boxesBefore } = stored.get(number) ?? {};
    const following = next && { next: turnAt(next), diff: diff(number, next) };
    return viewOf({ turn: turnAt(number), row: rows.get(number), boxesBefore, ...(following || {}) });
  }

  async function search(text: string): ReturnType<RunSource["search"]> {
    const { restore } = createRestorer();
    return turns.flatMap((turn) => [
      ...matchesIn({ ...turn, input: restore(turn.turn, turn.input) }, text),
      ...(turn.outcome ? matchesIn(turn.outcome, text) : []),
    ]);
  }

  return {
    isServed: false,
    overview: async () => overview,
    rows: async (first) => archive.rows.filter(({ turn }) => first <= turn && turn < first + ROWS_PER_PAGE),
    turn: async (number) => view(number),
    input: async (number) => turnAt(number).input,
    diff: async (from, to, masked) => diff(from, to, masked),
    search,
    cost: async () => archive.cost,
    picture: (name) => pictures.get(name ?? ""),
  };
}

function createTurnReader(stored: Map<number, ArchivedTurn>, turnCount: number): (number: number) => Turn {
  const { restoreAny } = createRestorer();
  const restored = ({ turn, input }: ArchivedTurn) => restoreAny(turn, input, (source) => stored.get(source)?.input);
  const holders = [...stored.values()].filter(({ input }) => input.firstMessage !== undefined);
  const messages = new Map<number, Message>();

  function message(number: number): Message | undefined {
    const holder = messages.has(number) ? undefined : holderOf(holders, number);
    for (const entry of holder ? numberedMessages(restored(holder)) : []) messages.set(...entry);
    return messages.get(number);
  }

  return (number) => {
    const turn = stored.get(number);
    if (!turn && number > turnCount) {
      throw new UserError(`There is no turn ${number}: this run has ${counted(turnCount, "turn")}.`);
    }
    if (!turn) throw new UserError(`The line of turn ${number} in the trace is damaged or missing.`);
    const input = resolveInput(restored(turn), { message, tools: (holder) => stored.get(holder)?.input.tools });
    return { ...turn, previous: previousOf(turn), input };
  };
}

/** The last turn whose messages start at this number or before it. */
function holderOf(holders: ArchivedTurn[], number: number): ArchivedTurn | undefined {
  let [low, high] = [0, holders.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((holders[middle]?.input.firstMessage ?? 0) <= number) low = middle + 1;
    else high = middle;
  }
  return holders[low - 1];
}
