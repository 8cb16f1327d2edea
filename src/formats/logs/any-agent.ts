/** Mozilla's any-agent: spans in which only the first model call has its input. */
import * as z from "zod";
import type { Message, ToolCall } from "../../trace/message.ts";
import { readArguments } from "../../wire/content.ts";
import { defined, parseJson, sumOf } from "../../wire/json.ts";
import { anyRecord, eachRecord, type Format, fits, type ReadContext } from "../format.ts";
import { rebuildRun } from "../shared/conversation.ts";
import { readError } from "../shared/errors.ts";
import * as maybe from "../shared/maybe.ts";
import { readMessage, usageOf } from "../shared/messages.ts";
import { elapsed, readTime } from "../shared/time.ts";

const Span = z.object({
  start_time: maybe.number,
  end_time: maybe.number,
  status: maybe.object({ status_code: maybe.string, description: maybe.string }),
  attributes: z.object({
    "gen_ai.operation.name": z.enum(["call_llm", "execute_tool", "invoke_agent"]),
    "gen_ai.request.model": maybe.string,
    "gen_ai.input.messages": maybe.json(maybe.items),
    "gen_ai.output": maybe.text,
    "gen_ai.tool.name": maybe.string,
    /** JSON, sometimes of a string of JSON. */
    "gen_ai.tool.args": maybe.via((raw) => (typeof raw === "string" ? (parseJson(raw) ?? raw) : raw)),
    "gen_ai.usage.input_tokens": maybe.number,
    "gen_ai.usage.output_tokens": maybe.number,
    "gen_ai.usage.input_cost": maybe.number,
    "gen_ai.usage.output_cost": maybe.number,
  }),
});
type Span = z.infer<typeof Span>;

const Call = z
  .object({ "tool.name": z.string(), "tool.args": maybe.via(readArguments) })
  .transform((its): ToolCall => ({ name: its["tool.name"], args: its["tool.args"] }));
const Calls = maybe.json(z.array(Call).min(1));

const ModelSpan = z.object({ attributes: z.object({ "gen_ai.operation.name": z.literal("call_llm") }) });
const Trace = z.object({ spans: z.array(z.unknown()) });

export const anyAgent: Format = {
  name: "any-agent",
  title: "any-agent",
  recognises: anyRecord(Trace.refine(({ spans }) => spans.some((span) => fits(ModelSpan, span)))),
  open: eachRecord(Trace, readTrace),
};

const is = (operation: string) => (span: Span) => span.attributes["gen_ai.operation.name"] === operation;

function readTrace(context: ReadContext, trace: z.infer<typeof Trace>): void {
  const spans = context.parseEach(Span, trace.spans, "span").sort((a, b) => (a.start_time ?? 0) - (b.start_time ?? 0));
  const conversation = rebuildRun(context, {
    fidelityNote: "Only the first call's input is logged; the rest are rebuilt from it, without the tool schemas.",
  });

  const starts = spans.flatMap((span, at) => (is("call_llm")(span) ? [at] : []));
  for (const [turn, start] of starts.entries()) {
    const [span, ...later] = spans.slice(start, starts[turn + 1]);
    if (!span) continue;
    const { attributes, status } = span;
    const input = attributes["gen_ai.input.messages"].flatMap(readMessage);
    if (input.length > 0) {
      conversation.rewind(0);
      conversation.tell(input);
    }
    const written = Calls.safeParse(attributes["gen_ai.output"]).data;
    const { toolCalls, results } = pair(written ?? [], later.filter(is("execute_tool")), turn + 1);
    const error = status.status_code === "error" ? readError(status.description ?? "The call failed.") : undefined;
    conversation.reply({
      timestamp: readTime(span.start_time),
      latencyMs: elapsed(span.start_time, span.end_time),
      model: attributes["gen_ai.request.model"],
      reply: error ? undefined : { text: written ? "" : attributes["gen_ai.output"], toolCalls },
      error,
      usage: usageOf({
        input: attributes["gen_ai.usage.input_tokens"],
        output: attributes["gen_ai.usage.output_tokens"],
        dollars: sumOf(attributes["gen_ai.usage.input_cost"], attributes["gen_ai.usage.output_cost"]),
      }),
    });
    conversation.tell(results);
  }
  conversation.close();
}

/**
 * Calls have no ids, so each is answered by the next span of its tool. For some frameworks the model's span has only a
 * reply's first call, or has `{}` for all arguments, and the tools' spans supply the rest.
 */
function pair(written: ToolCall[], tools: Span[], turn: number): { toolCalls: ToolCall[]; results: Message[] } {
  const toolCalls = written.map((call, at) => ({ ...call, id: `call_${turn}_${at + 1}` }));
  const open = new Set(toolCalls);
  const results = tools.map(({ attributes, status }): Message => {
    const name = attributes["gen_ai.tool.name"] ?? "tool";
    const call = [...open].find((one) => one.name === name) ?? {
      id: `call_${turn}_${toolCalls.length + 1}`,
      name,
      args: {},
    };
    if (!open.delete(call)) toolCalls.push(call);
    if (fits(z.strictObject({}), call.args)) call.args = readArguments(attributes["gen_ai.tool.args"]);
    const isError = status.status_code === "error" || undefined;
    return defined({ role: "tool", text: attributes["gen_ai.output"], callId: call.id, toolName: name, isError });
  });
  return { toolCalls, results };
}
