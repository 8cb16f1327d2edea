/** ATIF, the Agent Trajectory Interchange Format: a document of steps by the system, the user and the agent. */
import * as z from "zod";
import type { Message, ToolCall } from "../../trace/message.ts";
import { counted } from "../../trace/text.ts";
import { readArguments, readTools } from "../../wire/content.ts";
import { replyAsMessage } from "../../wire/decode.ts";
import { defined } from "../../wire/json.ts";
import { anyRecord, eachRecord, type Format, type ReadContext } from "../format.ts";
import { describeCensus, sightingsIn, takeCensus } from "../shared/census.ts";
import { rebuildRun } from "../shared/conversation.ts";
import * as maybe from "../shared/maybe.ts";
import { said, textOf, usageOf } from "../shared/messages.ts";

const Call = z
  .object({ tool_call_id: maybe.string, function_name: maybe.text, arguments: maybe.via(readArguments) })
  .transform((call): ToolCall => defined({ id: call.tool_call_id, name: call.function_name, args: call.arguments }));

const Metrics = maybe
  .object({
    prompt_tokens: maybe.number,
    completion_tokens: maybe.number,
    cached_tokens: maybe.number,
    cost_usd: maybe.number,
    // Each converter has its own name for this.
    extra: maybe.object({
      cache_creation_input_tokens: maybe.number,
      cache_write_input_tokens: maybe.number,
      cache_write_tokens: maybe.number,
    }),
  })
  .transform(({ prompt_tokens: input, completion_tokens: output, cached_tokens: cached, cost_usd: dollars, extra }) =>
    usageOf({ input, output, cached, dollars, cacheWrite: Object.values(extra).find(Boolean) }),
  );

const Result = z.object({ source_call_id: maybe.string, content: maybe.via(textOf) });

const Entry = z.object({
  source: z.enum(["system", "user", "agent"]),
  timestamp: maybe.time,
  model_name: maybe.string,
  message: maybe.via(textOf),
  reasoning_content: maybe.string,
  tool_calls: maybe.list(Call),
  observation: maybe.object({ results: maybe.list(Result) }),
  metrics: Metrics,
  llm_call_count: maybe.number,
  is_copied_context: maybe.boolean,
  extra: maybe.object({ context_management: maybe.object({ boundary: maybe.string }) }),
});

const Trajectory = z.object({
  agent: maybe.object({ model_name: maybe.string, tool_definitions: maybe.via(readTools) }),
  steps: z.array(z.unknown()),
  subagent_trajectories: maybe.items,
});

export const atif: Format = {
  name: "atif",
  title: "ATIF",
  recognises: anyRecord(
    z.union([
      z.object({ schema_version: z.string().regex(/^ATIF/i), steps: z.array(z.unknown()) }),
      z.object({ steps: z.tuple([z.object({ step_id: z.number(), source: z.string() })], z.unknown()) }),
    ]),
  ),
  open: eachRecord(Trajectory, readTrajectory),
};

function readTrajectory(context: ReadContext, { agent, steps, subagent_trajectories }: z.infer<typeof Trajectory>) {
  const conversation = rebuildRun(context, {
    model: agent.model_name,
    fidelityNote: "Rebuilt from the steps, which may leave out the system prompt and the tool schemas.",
  });
  conversation.offer(agent.tool_definitions);
  const opening: Message[] = [];
  let hasReplied = false;
  let isRestating = false;

  for (const step of context.parseEach(Entry, steps, "step")) {
    const { timestamp, model_name: model = agent.model_name, metrics: usage, tool_calls: toolCalls } = step;
    if (step.source === "agent") {
      const reply = defined({ text: step.message, reasoning: step.reasoning_content, toolCalls });
      if (step.is_copied_context || step.llm_call_count === 0) conversation.tell([replyAsMessage(reply)]);
      else conversation.reply({ timestamp, model, usage, reply }, { inText: toolCalls.length === 0 });
      if ((step.llm_call_count ?? 1) > 1) context.note("A step that stands for several model calls is one turn");
      conversation.tell(answersTo(toolCalls, step.observation.results));
      [hasReplied, isRestating] = [true, false];
    } else if (step.extra.context_management.boundary === "replace") {
      conversation.rewind(opening.filter(({ role }) => role === "system").length);
      conversation.tell(answersTo([], step.observation.results));
    } else {
      const messages = said(step.source, step.message);
      // Later system steps are the harness's own events, and some converters restate the opening prompts.
      const isRestated: boolean =
        (step.source === "system" || isRestating) && opening.some(({ text }) => text === step.message);
      if (!hasReplied) opening.push(...messages);
      if (!hasReplied || (step.source !== "system" && !isRestated)) conversation.tell(messages);
      isRestating = isRestated;
    }
  }
  conversation.close();

  if (subagent_trajectories.length > 0) {
    const count = counted(subagent_trajectories.length, "sub-agent");
    const held = describeCensus(takeCensus(sightingsIn(subagent_trajectories))) || "no calls";
    context.warn(`Left out ${count}, with ${held}; to read them, pipe \`jq '.subagent_trajectories'\` to Turnscope.`);
  }
}

/** A result for each call. Results that name no call go to the last ones, since one screen often answers a batch. */
function answersTo(calls: ToolCall[], results: z.infer<typeof Result>[]): Message[] {
  const textsFor = (id?: string) => results.filter((one) => id && one.source_call_id === id).map((one) => one.content);
  const ids = new Set<unknown>(calls.flatMap(({ id }) => id ?? []));
  const loose = results.filter(({ source_call_id }) => !ids.has(source_call_id)).map(({ content }) => content);
  if (calls.length === 0) return said("user", loose);

  const answers = calls.toReversed().map(({ id, name }) => {
    const own = textsFor(id);
    const text = (own.length > 0 ? own : loose.splice(-1)).join("\n");
    return defined<Message>({ role: "tool", text, callId: id, toolName: name });
  });
  return [...answers.toReversed(), ...loose.flatMap((text) => said("user", text))];
}
