/** Reads a log of any format that we know, as it streams by, into runs. */
import type { RunDraft } from "../trace/draft.ts";
import { UserError } from "../trace/errors.ts";
import { isObject, type JsonObject } from "../wire/json.ts";
import { nameOf } from "./file/bytes.ts";
import { tooDeep } from "./file/limits.ts";
import { type LogRecord, readRecords } from "./file/records.ts";
import type { Format, LogReader, RunSink } from "./format.ts";
import { openLedger } from "./ledger.ts";
import { type Census, takeCensus } from "./shared/census.ts";
import { detectFormat } from "./table.ts";

export type LogSink = {
  startRun(header: RunDraft): RunSink;
  warn(text: string): void;
  progress?(done: number, total: number): void;
};

export type ReadOptions = {
  map?: Record<string, string>;
  /** Opens no file that the log only names, such as a screenshot. */
  alone?: boolean;
};

// The format is judged from this much of the start.
const SAMPLE = { records: 500, bytes: 2 << 20, fewestRecords: 4 };

/** `source` is a file, a folder with a file for each record, or `-` for standard input. */
export async function readLog(source: string, sink: LogSink, options: ReadOptions = {}): Promise<void> {
  const { map = {}, alone: isAlone = false } = options;
  const runs = trackRuns(sink);
  const held: LogRecord[] = [];
  let heldBytes = 0;
  let place = "line 1";
  let reading: { format: Format; reader: LogReader } | undefined;
  const ledger = openLedger(
    (text) => sink.warn(text),
    () => place,
  );

  function feed(reader: LogReader, record: LogRecord): void {
    place = record.place;
    const objects = objectsIn(record);
    if (objects.length === 0)
      ledger.skip(record.value === undefined ? "it is not valid JSON" : "it is not a JSON object");
    for (const object of objects) reader.add(object, record.list);
  }

  function begin(): { format: Format; reader: LogReader } {
    const sample = held.flatMap(objectsIn);
    const broken = held.find(({ value }) => value === undefined)?.place;
    const format = detectFormat(sample, { name: nameOf(source), isMapped: Object.keys(map).length > 0, broken });
    const startRun = (header: RunDraft) => runs.start({ format: format.name, ...header });
    const reader = format.open({ ...ledger, source, isAlone, sample, map, startRun });
    for (const record of held.splice(0)) feed(reader, record);
    return { format, reader };
  }

  function take(record: LogRecord): void {
    if (reading) {
      feed(reading.reader, record);
      return;
    }
    held.push(record);
    heldBytes += record.size;
    const isEnough = heldBytes >= SAMPLE.bytes && held.length >= SAMPLE.fewestRecords;
    if (isEnough || held.length >= SAMPLE.records) reading = begin();
  }

  try {
    await readRecords(source, take, sink.progress);
    reading ??= begin();
    reading.reader.finish?.();
    const isGuess = reading.format.isLoose && Object.keys(map).length === 0;
    if (isGuess && isMostlyUnread(runs.read, ledger.unread)) throw notUnderstood(source, ledger.describeUnread());
    if (runs.count() === 0) throw noCalls(source, reading.format, ledger.first());
  } catch (error) {
    // JSON inside a string, such as a call's arguments, is beyond the check on each record.
    throw error instanceof RangeError && /call stack/.test(error.message) ? tooDeep(`or near ${place}`) : error;
  } finally {
    runs.closeAll();
  }
  ledger.close();
}

/** An array among the records stands for its elements. One of messages is a conversation. */
function objectsIn({ value }: LogRecord): JsonObject[] {
  if (!Array.isArray(value)) return isObject(value) ? [value] : [];
  const objects = value.filter(isObject);
  return objects[0]?.role ? [{ messages: objects }] : objects;
}

/** One stray message is damage, and gets a warning. More lost than read is a kind of file that we do not know. */
function isMostlyUnread(read: Census, unread: Census): boolean {
  return unread.reply + unread.stranger > Math.max(1, read.reply) || unread.call > Math.max(1, read.call);
}

function notUnderstood(source: string, unread: string): UserError {
  return new UserError(
    `Turnscope does not know the kind of log in ${nameOf(source)}, and would misread most of it. ${unread}`,
    "Save the messages in OpenAI's or Anthropic's shape, name a call log's fields with --map, or run the agent under `turnscope record`.",
  );
}

function noCalls(source: string, format: Format, warning = ""): UserError {
  return new UserError(
    `Found no model call in ${nameOf(source)}, which reads as ${format.name}. ${warning}`.trim(),
    "Give a log in which the model answered at least once.",
  );
}

function trackRuns(sink: LogSink) {
  const open = new Set<RunSink>();
  const read = takeCensus([]);
  let count = 0;
  return {
    read,
    count: () => count,
    start(header: RunDraft): RunSink {
      const run = sink.startRun(header);
      open.add(run);
      count++;
      return {
        append(draft) {
          if (draft.type === "turn") {
            read.reply++;
            read.call += draft.reply?.toolCalls.length ?? 0;
          }
          return run.append(draft);
        },
        close: () => void (open.delete(run) && run.close()),
      };
    },
    closeAll(): void {
      for (const run of open) run.close();
    },
  };
}
