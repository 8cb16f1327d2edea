/** LangSmith's runs: as its API and SDKs list them, nested under `child_runs`, or as the `post` and `patch` of each. */
import * as z from "zod";
import { counted } from "../../../trace/text.ts";
import { toReply } from "../../../wire/content.ts";
import { asList, asObject, asObjects, asText, defined, type JsonObject, nonEmpty } from "../../../wire/json.ts";
import { type Format, fits, type LogReader, type ReadContext, specimensOf } from "../../format.ts";
import { rebuildRun } from "../../shared/conversation.ts";
import * as maybe from "../../shared/maybe.ts";
import { followMessages } from "../../shared/message-list.ts";
import { readMessage, textOf, usageOf } from "../../shared/messages.ts";
import { writeRuns } from "../otlp/runs.ts";
import type { ToolSpan } from "../otlp/tools.ts";
import { momentOf, spansOf, type TracedCall } from "./calls.ts";

const Tokens = maybe
  .object({
    input_tokens: maybe.number,
    output_tokens: maybe.number,
    input_token_details: maybe.object({ cache_read: maybe.number, cache_creation: maybe.number }),
    output_token_details: maybe.object({ reasoning: maybe.number }),
  })
  .transform(({ input_token_details: cache, ...its }) =>
    usageOf({
      input: its.input_tokens,
      output: its.output_tokens,
      cached: cache.cache_read,
      cacheWrite: cache.cache_creation,
      reasoning: its.output_token_details.reasoning,
    }),
  );

const Finish = maybe.object({ finish_reason: maybe.string, stop_reason: maybe.string });

const Details = z.object({ usage_metadata: Tokens, response_metadata: Finish });

const Generation = z.object({ text: maybe.string, message: maybe.record, generation_info: Finish });

const RunType = z.union([
  z.enum(["llm", "tool", "chain", "retriever", "embedding", "prompt", "parser"]),
  // What LangChain's own tracers call it.
  z.literal("chat_model").transform(() => "llm"),
]);

const Run = z.object({
  id: maybe.id,
  run_id: maybe.id,
  trace_id: maybe.id,
  parent_run_id: maybe.id,
  run_type: RunType,
  name: maybe.text,
  start_time: maybe.time,
  end_time: maybe.time,
  error: maybe.string,
  inputs: maybe.json(maybe.record),
  outputs: maybe.json(maybe.record),
  prompt_tokens: maybe.number,
  completion_tokens: maybe.number,
  total_cost: maybe.number,
  extra: maybe.object({
    invocation_params: maybe.record,
    metadata: maybe.object({
      ls_model_name: maybe.string,
      ls_provider: maybe.string,
      thread_id: maybe.id,
      session_id: maybe.id,
      conversation_id: maybe.id,
    }),
  }),
});
type Run = z.infer<typeof Run> & { id: string; trace: string };

const Telltale = z.object({ run_type: RunType, name: z.string() });

export const langSmith: Format = {
  name: "langsmith",
  title: "LangSmith",
  recognises: (sample) =>
    specimensOf(sample).some((record) => [record, ...runsIn(record)].some((raw) => fits(Telltale, raw))),
  open,
};

/** People's export scripts give the list of runs all kinds of names. A batch has its patches in another list. */
function runsIn(record: JsonObject): JsonObject[] {
  const runs = Object.values(record).filter((value) => "run_type" in asObject(asList(value)[0]));
  return [...runs, record.patch].flatMap(asObjects);
}

function open(context: ReadContext): LogReader {
  const kept = new Map<string, { raw: JsonObject; run: Run }>();
  const traces = new Map<string | undefined, string>();

  function add(record: JsonObject, within?: string): void {
    // A patch may have its id only in the address that it was sent to, and at the end of its place in the trace.
    const named = record.id ?? record.run_id ?? maybe.string.parse(record.dotted_order)?.replace(/^.*Z/, "");
    const id = maybe.id.parse(named) ?? `#${traces.size}`;
    const children = runsIn(record);
    // A patch names no type, and matters only for a run that was kept.
    const raw = { ...kept.get(id)?.raw, ...record };
    const run =
      raw.run_type === undefined && (traces.has(id) || children.length > 0) ? undefined : context.parse(Run, raw);
    if (run) {
      const trace = run.trace_id ?? traces.get(run.parent_run_id) ?? within ?? run.parent_run_id ?? id;
      traces.set(id, trace);
      const isRoot = run.parent_run_id === undefined && within === undefined;
      if (isRoot || run.run_type === "llm" || run.run_type === "tool")
        kept.set(id, { raw, run: { ...run, id, trace } });
    }
    for (const child of children) add(child, run ? traces.get(id) : within);
  }

  return {
    add: (record) => add(record),
    finish() {
      const ofType = (type: string) => [...kept.values()].flatMap(({ run }) => (run.run_type === type ? [run] : []));
      const calls = ofType("llm").map(callOf);
      const withCalls = new Set(calls.map(({ traceId }) => traceId));
      const tools = ofType("tool").filter(({ trace }) => withCalls.has(trace));
      writeRuns(context, spansOf(calls), tools.map(toolOf), { fidelity: "exact" });
      const bare = ofType("chain").filter(({ trace }) => !withCalls.has(trace));
      const unread = bare.filter((root) => !readRoot(context, root)).length;
      if (unread > 0) context.warn(`${counted(unread, "trace")} had no run of type llm; export the child runs too.`);
    },
  };
}

/** A graph's own run ends with all its messages, which tell the story where its model calls were not exported. */
function readRoot(context: ReadContext, { outputs, start_time: timestamp, error }: Run): boolean {
  const messages = asObjects(outputs.messages);
  if (!messages.flatMap(readMessage).some(({ role }) => role === "assistant")) return false;
  const fidelityNote = "The model calls were not exported, so each input is taken to be the messages before the reply.";
  const conversation = rebuildRun(context, { fidelityNote, timestamp });
  const add = followMessages(conversation, context);
  for (const message of messages) add(message);
  conversation.close(error ? { status: "failed", reason: error } : undefined);
  return true;
}

function callOf({ id, trace, inputs, outputs, extra, ...run }: Run): TracedCall {
  const { ls_model_name: model, ls_provider: provider, thread_id, session_id, conversation_id } = extra.metadata;
  // LangChain answers a batch of prompts, each with a list of alternatives.
  const generation = Generation.safeParse(maybe.items.parse(outputs.generations).flat()[0]).data;
  const message = nonEmpty(generation?.message ?? {});
  const details = Details.parse(maybe.record.parse(message?.kwargs ?? message ?? outputs));
  const { finish_reason, stop_reason } = { ...generation?.generation_info, ...defined(details.response_metadata) };
  const { finish, providerFinish } = toReply({ texts: [], thoughts: [], calls: [] }, finish_reason ?? stop_reason);
  const totals = run.prompt_tokens ? { input: run.prompt_tokens, output: run.completion_tokens } : undefined;
  const usage = details.usage_metadata ?? totals;
  const [prompt = nonEmpty(inputs)] = maybe.items.parse(inputs.prompts);
  const wrapped = Object.keys(outputs).length === 1 ? (outputs.output ?? outputs.messages) : undefined;
  const isBatch = Array.isArray(maybe.items.parse(inputs.messages)[0]);
  return {
    spanId: id,
    traceId: trace,
    parentId: run.parent_run_id,
    conversation: thread_id ?? session_id ?? conversation_id,
    start: run.start_time,
    end: run.end_time,
    error: run.error,
    model,
    provider,
    fields: {
      prompt: isBatch ? inputs.messages : prompt,
      tools: extra.invocation_params.tools ?? extra.invocation_params.functions,
      reply: "generations" in outputs ? (message ?? generation?.text) : (wrapped ?? nonEmpty(outputs)),
    },
    settings: extra.invocation_params,
    finish: defined({ finish, providerFinish }),
    usage: usage && defined({ ...usage, dollars: run.total_cost || undefined }),
  };
}

const ToolMessage = z.object({ content: maybe.via(textOf), tool_call_id: z.string() });

function toolOf({ id, trace, name, inputs, outputs, start_time, error }: Run): ToolSpan {
  const output = outputs.output ?? nonEmpty(outputs);
  const message = ToolMessage.safeParse(maybe.record.parse(output).kwargs ?? output).data;
  const text = message?.content ?? (output === undefined ? undefined : asText(output));
  const span = { spanId: id, traceId: trace, start: momentOf(start_time), error };
  return { ...span, name, args: nonEmpty(inputs), output: text, callId: message?.tool_call_id };
}
