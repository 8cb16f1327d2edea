/** Inspect's evaluation logs: a run for each sample, and a turn for each of its model events. */
import * as z from "zod";
import type { TurnDraft } from "../../../trace/draft.ts";
import type { ToolResult } from "../../../trace/events.ts";
import { counted } from "../../../trace/text.ts";
import { readParams, readTools, toReply } from "../../../wire/content.ts";
import { defined, sumOf } from "../../../wire/json.ts";
import { anyRecord, type Format, fits, type LogReader, type ReadContext } from "../../format.ts";
import { rebuildRun } from "../../shared/conversation.ts";
import { readError } from "../../shared/errors.ts";
import * as maybe from "../../shared/maybe.ts";
import { followMessages } from "../../shared/message-list.ts";
import { readMessage, replyOfMessages, textOf, usageOf } from "../../shared/messages.ts";
import { createHistoryReader, rememberLast } from "../../shared/resent.ts";
import { type Ending, importRun } from "../../shared/run.ts";
import { elapsed } from "../../shared/time.ts";
import { inChatShape, withAttachments } from "./messages.ts";

const Log = z.object({
  eval: z.object({
    task: z.string(),
    model: z.string(),
    scorers: maybe.list(z.object({ name: z.string(), metrics: maybe.text })),
  }),
  samples: maybe.items,
});
type Spec = z.infer<typeof Log>["eval"];

const Failure = maybe.object({ message: maybe.string });

const Sample = z.object({
  id: z.union([z.string(), z.number()]),
  epoch: z.number(),
  messages: maybe.items,
  events: maybe.items,
  events_data: maybe.object({ messages: maybe.items }),
  /** An earlier name for those messages. */
  message_pool: maybe.items,
  attachments: maybe.record,
  scores: maybe.record,
  error: Failure,
  limit: maybe.object({ type: maybe.string }),
});
type Sample = z.infer<typeof Sample>;

const Event = z.object({
  event: z.string(),
  id: maybe.string,
  span_id: maybe.string,
  parent_id: maybe.string,
  type: maybe.string,
  action: maybe.string,
  events: maybe.items,
});

const ModelEvent = z.object({
  model: maybe.string,
  timestamp: maybe.time,
  completed: maybe.time,
  input: maybe.items,
  /** Ranges of the sample's pool of messages. */
  input_refs: maybe.list(z.tuple([z.number(), z.number()])),
  tools: maybe.items,
  tool_choice: maybe.anything,
  config: maybe.object({ temperature: maybe.number, max_tokens: maybe.number }),
  error: maybe.string,
  output: maybe.object({
    model: maybe.string,
    error: maybe.string,
    choices: maybe.list(z.object({ message: maybe.record, stop_reason: maybe.string })),
    usage: maybe.object({
      input_tokens: maybe.number,
      output_tokens: maybe.number,
      total_tokens: maybe.number,
      input_tokens_cache_read: maybe.number,
      input_tokens_cache_write: maybe.number,
      reasoning_tokens: maybe.number,
      total_cost: maybe.number,
    }),
  }),
});
type ModelEvent = z.infer<typeof ModelEvent>;

const Answered = z.object({ output: z.object({ choices: z.array(z.unknown()) }) });

const ToolEvent = z.object({ id: maybe.string, function: maybe.string, result: maybe.anything, error: Failure });

export const inspect: Format = {
  name: "inspect",
  title: "Inspect",
  recognises: anyRecord(
    z.union([
      Log,
      z.object({
        epoch: z.number(),
        events: z.array(z.unknown()),
        target: z.unknown(),
        messages: z.array(z.unknown()),
      }),
    ]),
  ),
  open,
};

function open(context: ReadContext): LogReader {
  let spec: Spec | undefined;
  let graded = 0;
  return {
    add(raw) {
      const log = "eval" in raw ? context.parse(Log, raw) : undefined;
      spec = log?.eval ?? spec;
      const samples =
        "eval" in raw ? context.parseEach(Sample, log?.samples ?? [], "sample") : [context.parse(Sample, raw)];
      for (const sample of samples) if (sample) graded += readSample(context, sample, spec);
    },
    finish() {
      if (graded > 0) context.warn(`Left out ${counted(graded, "model call")} made by scorers.`);
    },
  };
}

const LOST_INPUTS = "Some inputs point at messages that the log does not hold";

/** Gives the number of calls that were a scorer's, not the agent's. */
function readSample(context: ReadContext, sample: Sample, spec: Spec | undefined): number {
  const { calls, tools, graded } = sortEvents(context, sample.events);
  const header = { model: spec?.model, taskId: [spec?.task, sample.id].filter((part) => part !== undefined).join("/") };
  const attach = (value: unknown) => withAttachments(value, sample.attachments);
  const decode = (raw: unknown) => readMessage(inChatShape(attach(raw)));

  if (calls.length === 0) {
    const fidelityNote = "The sample has no model events, so each input is taken to be the messages before the reply.";
    const conversation = rebuildRun(context, { ...header, fidelityNote });
    if (sample.messages.length === 0) context.skip(`sample ${sample.id} has no messages, or is stored in chunks`);
    const add = followMessages(conversation, context);
    for (const [at, raw] of sample.messages.entries())
      add(inChatShape(attach(raw)), `sample ${sample.id}, message ${at + 1}`);
    conversation.close(endingOf(sample, spec));
    return graded;
  }

  const pool = [...sample.events_data.messages, ...sample.message_pool];
  const isWhole = calls.every(({ input_refs }) => input_refs.every(([, end]) => end <= pool.length));
  if (!isWhole) context.note(LOST_INPUTS);
  const fidelity = isWhole
    ? ({ fidelity: "exact" } as const)
    : ({ fidelity: "partial", fidelityNote: `${LOST_INPUTS}.` } as const);
  const run = importRun(context, { ...header, ...fidelity });
  const readHistory = createHistoryReader(decode);
  const toolsOf = rememberLast((raw) => readTools(attach(raw)));
  let last: Omit<TurnDraft, "type" | "input"> | undefined;
  for (const event of calls) {
    const pooled = event.input_refs.flatMap(([start, end]) => pool.slice(start, end));
    const { messages, keep } = readHistory([...event.input, ...pooled]);
    const params = readParams(
      defined({ ...event.config, tool_choice: event.tools.length > 0 ? event.tool_choice : undefined }),
    );
    last = callOf(event, decode);
    run.turn({
      ...last,
      keep,
      input: defined({ messages: messages.slice(keep), tools: toolsOf(event.tools), params }),
    });
  }
  // Every other turn's results are in the input after it.
  const results = (last?.reply?.toolCalls ?? []).flatMap(({ id }): ToolResult[] => {
    const tool = tools.findLast((ran) => ran.id === id);
    if (!tool) return [];
    const text = tool.error.message ?? textOf(attach(tool.result));
    return [defined({ callId: id, name: tool.function, text, isError: tool.error.message ? true : undefined })];
  });
  if (results.length > 0) run.outcome({ results });
  run.close(endingOf(sample, spec));
  return graded;
}

/** Newer logs put a scorer's events in a span; older ones between two `step` events, and nest a tool's inside it. */
function sortEvents(context: ReadContext, events: unknown[]) {
  const sorted = { calls: [] as ModelEvent[], tools: [] as z.infer<typeof ToolEvent>[], graded: 0 };
  const scoring = new Set<string | undefined>();
  let isScoring = false;
  function visit(raw: unknown, at: number): void {
    const its = context.parse(Event, raw, `event ${at + 1}`);
    const isScorer = its?.type === "scorer" || its?.type === "scorers";
    if (its?.event === "span_begin" && its.id && (isScorer || scoring.has(its.parent_id))) scoring.add(its.id);
    else if (its?.event === "step" && isScorer) isScoring = its.action === "begin";
    else if (its?.event === "tool") sorted.tools.push(ToolEvent.parse(raw));
    else if (its?.event === "model" && (isScoring || scoring.has(its.span_id))) sorted.graded++;
    else if (its?.event === "model") sorted.calls.push(ModelEvent.parse(raw));
    else if (its && fits(Answered, raw)) context.miss("reply", `event ${at + 1}`);
    its?.events.forEach(visit);
  }
  events.forEach(visit);
  return sorted;
}

function callOf({ output, ...event }: ModelEvent, decode: typeof readMessage): Omit<TurnDraft, "type" | "input"> {
  const failure = event.error ?? output.error;
  const [choice] = failure ? [] : output.choices;
  const {
    text,
    reasoning = "",
    toolCalls,
  } = replyOfMessages(choice ? decode({ ...choice.message, role: "assistant" }) : []);
  const { input_tokens: fresh, output_tokens, input_tokens_cache_read: cached, ...usage } = output.usage;
  const whole = sumOf(fresh, cached, usage.input_tokens_cache_write);
  // Older versions counted the cache's tokens in `input_tokens` for some providers.
  const overlaps = (sumOf(whole, output_tokens) ?? 0) > (usage.total_tokens ?? Number.POSITIVE_INFINITY);
  return {
    timestamp: event.timestamp,
    latencyMs: elapsed(event.timestamp, event.completed),
    provider: event.model?.split("/")[0],
    model: event.model?.replace(/^[^/]*\//, ""),
    modelVersion: output.model,
    reply: choice && toReply({ texts: [text], thoughts: [reasoning], calls: toolCalls }, choice.stop_reason),
    error: failure ? readError(failure) : undefined,
    usage: usageOf({
      input: overlaps ? fresh : whole,
      output: output_tokens,
      cached,
      cacheWrite: usage.input_tokens_cache_write,
      reasoning: usage.reasoning_tokens,
      dollars: usage.total_cost,
    }),
  };
}

function endingOf({ scores, error, limit }: Sample, spec: Spec | undefined): Ending {
  const verdicts = Object.entries(scores).map(([name, score]) => {
    const { value } = maybe.record.parse(score);
    // A number is a verdict only where the task reports it as accuracy.
    const isAccuracy = spec?.scorers.some((scorer) => scorer.name === name && scorer.metrics.includes("accuracy"));
    if (value === "C" || value === true || (isAccuracy && value === 1)) return true;
    return value === "I" || value === "N" || value === false || (isAccuracy && value === 0) ? false : undefined;
  });
  const [passed, dissent] = new Set(verdicts.filter((verdict) => verdict !== undefined));
  return defined<Ending>({
    status: error.message ? "failed" : limit.type ? "limit" : "done",
    reason: error.message ?? (limit.type && `it reached its ${limit.type} limit`),
    passed: dissent === undefined ? passed : undefined,
  });
}
