/** Reads single turns of an indexed trace, following their pointers to earlier messages, tools and bodies. */
import { createRestorer } from "./copies.ts";
import type { Database } from "./database.ts";
import { applyDelta } from "./delta.ts";
import { type Delta, previousOf, type StoredInput, type Turn, type TurnEvent } from "./events.ts";
import type { TraceFile } from "./indexer.ts";
import { numberedMessages, resolveInput } from "./input.ts";
import type { Input, Message } from "./message.ts";
import { parseLine, readSpan, type Span, withFile } from "./reader.ts";

export type TurnReader = {
  /** Undefined when the trace has no such turn, or its line is damaged. */
  turn(db: Database, number: number): Turn | undefined;
  /** The turn that continues this one. Of several, the last: the others were side calls or retries. */
  next(db: Database, number: number): number | undefined;
  /** The exact body of a recorded request, keys aside. */
  requestBody(db: Database, number: number): string | undefined;
};

type Row = Span & { outcome_offset: number | null; outcome_length: number | null };

// Neighbouring turns share most of their messages. Past this much text, the ones kept for reuse are dropped.
const KEPT_BYTES = 64 << 20;

export function createTurnReader({ key, path }: TraceFile): TurnReader {
  let kept = new Map<number, Message>();
  const restorer = createRestorer();
  let keptBytes = 0;
  let lastBody: { turn: number; text: string } | undefined;

  const rowOf = (db: Database, turn: number) =>
    db
      .sql<Row>("SELECT offset, length, outcome_offset, outcome_length FROM turns WHERE run = ? AND turn = ?")
      .get(key, turn);

  const restored = (db: Database, fd: number, number: number, input: StoredInput) =>
    restorer.restoreAny(number, input, (source) => indexedInput(fd, rowOf(db, source)));

  function loadRange(db: Database, fd: number, first: number, last: number): void {
    const holders = db.sql<Span & { turn: number }>(
      `SELECT turn, offset, length FROM turns WHERE run = @key AND first_message <= @last AND first_message >=
         coalesce((SELECT max(first_message) FROM turns WHERE run = @key AND first_message <= @first), 0)
       ORDER BY first_message`,
    );
    for (const holder of holders.all({ key, first, last })) {
      const input = indexedInput(fd, holder);
      if (!input) continue;
      keptBytes += holder.length;
      for (const [number, message] of numberedMessages(restored(db, fd, holder.turn, input))) {
        kept.set(number, message);
        if (input.copiedText) keptBytes += message.text.length;
      }
    }
  }

  function inputOf(db: Database, fd: number, { turn, input }: TurnEvent): Input {
    let loadedUpTo: number | undefined;
    return resolveInput(restored(db, fd, turn, input), {
      message(number, last) {
        if (kept.has(number) || loadedUpTo === last) return kept.get(number);
        loadRange(db, fd, number, last);
        loadedUpTo = last;
        return kept.get(number);
      },
      tools: (holder) => turnAt(fd, rowOf(db, holder))?.input.tools,
    });
  }

  function turn(db: Database, number: number): Turn | undefined {
    const row = rowOf(db, number);
    if (keptBytes > KEPT_BYTES) [kept, keptBytes] = [new Map(), 0];
    return withFile(path, (fd) => {
      const event = turnAt(fd, row);
      if (!event || !row) return undefined;
      const { type: _, ...call } = event;
      const outcome = row.outcome_length
        ? eventAt(fd, { offset: row.outcome_offset ?? 0, length: row.outcome_length })
        : undefined;
      return {
        ...call,
        previous: previousOf(event),
        input: inputOf(db, fd, event),
        outcome: outcome?.type === "outcome" ? outcome : undefined,
      };
    });
  }

  function requestBody(db: Database, number: number): string | undefined {
    return withFile(path, (fd) => {
      const deltas: Delta[] = [];
      let at: number | undefined = number;
      while (at !== undefined && at !== lastBody?.turn) {
        const http: TurnEvent["http"] = turnAt(fd, rowOf(db, at))?.http;
        if (!http || (http.requestBase ?? 0) >= at) return undefined;
        deltas.push(http.request);
        at = http.requestBase;
      }
      const base = at === undefined ? "" : (lastBody?.text ?? "");
      lastBody = { turn: number, text: deltas.reduceRight(applyDelta, base) };
      return lastBody.text;
    });
  }

  function next(db: Database, number: number): number | undefined {
    const latest = db.sql<{ turn: number | null }>(
      "SELECT max(turn) AS turn FROM turns WHERE run = ? AND previous = ?",
    );
    return latest.get(key, number)?.turn ?? undefined;
  }

  return { turn, next, requestBody };
}

function eventAt(fd: number, span: Span) {
  return parseLine(readSpan(fd, span).toString()).event;
}

/** A long history is spread over many lines. Each was validated when it was indexed, and that is most of the cost. */
function indexedInput(fd: number, span: Span | undefined): StoredInput | undefined {
  try {
    return span && (JSON.parse(readSpan(fd, span).toString()) as TurnEvent).input;
  } catch {
    return turnAt(fd, span)?.input;
  }
}

function turnAt(fd: number, span: Span | undefined): TurnEvent | undefined {
  const event = span && eventAt(fd, span);
  return event?.type === "turn" ? event : undefined;
}
