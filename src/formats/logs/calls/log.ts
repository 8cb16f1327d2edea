/** Home-made call logs: a record for each model call, under whatever names its author chose. */
import { LRUCache } from "lru-cache";
import { asText, type JsonObject } from "../../../wire/json.ts";
import type { Format, LogReader, ReadContext } from "../../format.ts";
import * as maybe from "../../shared/maybe.ts";
import { createFieldReader, describeFields, type Fields, MAPPING_HINT } from "./fields.ts";
import { type CallRun, createCallRun } from "./run.ts";

// Each run holds a file open, so the one that has been silent longest gives way.
const MOST_OPEN_RUNS = 200;

// With fewer records than this, ids that never repeat may still be short runs.
const FEWEST_TO_JUDGE_IDS = 3;

export const callLog: Format = {
  name: "llm-calls",
  title: "call logs with a line per call (OpenAI, Groq, Gemini, Anthropic, or a prompt and a reply)",
  recognises: (sample) => sample.map(createFieldReader()).some(hasPrompt),
  open,
};

const hasPrompt = ({ prompt, preview }: Fields) => (prompt ?? preview) !== undefined;
const hasAnswer = ({ reply, tool_calls, result, error }: Fields) =>
  (reply ?? tool_calls ?? result ?? error) !== undefined;

function open(context: ReadContext): LogReader {
  const fieldsOf = createFieldReader(context.map, context.sample);
  const sample = context.sample.map(fieldsOf);
  if (!sample.some((fields) => hasAnswer(fields) || fields.preview)) {
    context.warn(`Found prompts but no replies. The fields are: ${describeFields(context.sample)}. ${MAPPING_HINT}`);
  }
  const isPrompted = sample.some(hasPrompt);
  const isSplit = "run" in context.map || namesRuns(sample.filter(hasPrompt));
  const hasTaskIds = namesTasks(sample.filter(hasPrompt), isSplit);
  const runs = new LRUCache<string, CallRun>({ max: MOST_OPEN_RUNS, dispose: (run) => run.close() });
  let latestId = "";

  /** A record with no id belongs with the one before it. */
  function idOf({ run }: Fields): string {
    if (isSplit && run !== undefined) latestId = asText(run);
    return latestId;
  }

  function runOf(fields: Fields, record: JsonObject): CallRun {
    const known = runs.get(idOf(fields));
    if (known) return known;
    const run = createCallRun(context, hasTaskIds ? fields : { ...fields, task_id: undefined }, record);
    runs.set(latestId, run);
    return run;
  }

  return {
    add(record) {
      const fields = fieldsOf(record);
      if (hasPrompt(fields) || (!isPrompted && hasAnswer(fields))) runOf(fields, record).add(fields, record);
      else if (!hasAnswer(fields) || !runs.get(idOf(fields))?.answer(fields, record)) {
        context.skip(`it holds no model call${kindOf(record)}`);
        context.passOver(record);
      }
    },
    finish: () => runs.clear(),
  };
}

/** Some loggers call each request a run or a trace, and an id that never repeats groups nothing. */
function namesRuns(calls: Fields[]): boolean {
  const ids = calls.flatMap(({ run }) => (run === undefined ? [] : [asText(run)]));
  return ids.length < FEWEST_TO_JUDGE_IDS || new Set(ids).size < ids.length;
}

/** An id that changes within a run names a stage of the work, and not the run's task. */
function namesTasks(calls: Fields[], isSplit: boolean): boolean {
  const count = (keyOf: (call: Fields) => unknown) => new Set(calls.map((call) => asText(keyOf(call)))).size;
  return count(({ run, task_id }) => [isSplit && run, task_id]) === count(({ run }) => isSplit && run);
}

function kindOf(record: JsonObject): string {
  const kind = maybe.string.parse(record.type ?? record.event ?? maybe.record.parse(record.data).type);
  return kind ? ` (${kind.slice(0, 40)})` : "";
}
