/** ATIF, the Agent Trajectory Interchange Format: a document of steps by the system, the user and the agent. */

import * as z from "zod";
import type { Message, Reply, ToolCall } from "../../trace/message.ts";
import { counted } from "../../trace/text.ts";
import { readArguments, readTools } from "../../wire/content.ts";
import { replyAsMessage } from "../../wire/decode.ts";
import {
  asNumber,
  asObject,
  asObjects,
  asString,
  asText,
  defined,
  type JsonObject,
  nonEmpty,
} from "../../wire/json.ts";
import { anyRecord, type Format, type ReadContext } from "../format.ts";
import { type Call, createConversation } from "../shared/conversation.ts";
import { said, textOf } from "../shared/messages.ts";
import { importRun } from "../shared/run.ts";
import { readTime } from "../shared/time.ts";

export const atif: Format = {
  name: "atif",
  title: "ATIF",
  recognises: anyRecord(
    z.union([
      z.object({ schema_version: z.string().regex(/^ATIF/i), steps: z.array(z.unknown()) }),
      z.object({ steps: z.tuple([z.object({ step_id: z.number(), source: z.string() })], z.unknown()) }),
    ]),
  ),
  open: (context) => ({
    add: (record) => (record.steps ? readTrajectory(context, record) : context.skip("it is not a trajectory")),
  }),
};

function readTrajectory(context: ReadContext, { agent, steps, subagent_trajectories }: JsonObject): void {
  const { model_name, tool_definitions } = asObject(agent);
  const model = asString(model_name);
  const run = importRun(context, {
    model,
    fidelity: "reconstructed",
    fidelityNote: "Rebuilt from the steps, which may leave out the system prompt and the tool schemas.",
  });
  const conversation = createConversation(run);
  conversation.offer(readTools(tool_definitions));
  const opening: Message[] = [];
  let hasReplied = false;
  let isRestating = false;

  for (const step of asObjects(steps)) {
    if (step.source === "agent") {
      const reply = replyOf(step);
      if (step.is_copied_context) conversation.tell([replyAsMessage(reply)]);
      else conversation.reply({ ...detailsOf(step, model), reply }, { inText: reply.toolCalls.length === 0 });
      conversation.tell(resultsOf(step, reply.toolCalls));
      [hasReplied, isRestating] = [true, false];
    } else if (asObject(asObject(step.extra).context_management).boundary === "replace") {
      conversation.rewind(opening.filter(({ role }) => role === "system").length);
      conversation.tell(resultsOf(step, []));
    } else {
      const messages = said(step.source === "system" ? "system" : "user", step.message);
      // Later system steps are the harness's own events, and some converters restate the opening prompts.
      const isRestated: boolean =
        (step.source === "system" || isRestating) && opening.some(({ text }) => text === messages[0]?.text);
      if (!hasReplied) opening.push(...messages);
      if (!hasReplied || (step.source !== "system" && !isRestated)) conversation.tell(messages);
      isRestating = isRestated;
    }
  }
  conversation.close();
  run.close();

  const embedded = asObjects(subagent_trajectories).length;
  if (embedded > 0) {
    context.warn(
      `Left out ${counted(embedded, "sub-agent")}; to read them, pipe \`jq '.subagent_trajectories'\` to Turnscope.`,
    );
  }
}

function replyOf({ message, reasoning_content, tool_calls }: JsonObject): Reply {
  const toolCalls = asObjects(tool_calls).map((call) =>
    defined({ id: asString(call.tool_call_id), name: asText(call.function_name), args: readArguments(call.arguments) }),
  );
  return defined({ text: textOf(message), reasoning: asString(reasoning_content), toolCalls });
}

function detailsOf({ timestamp, model_name, metrics }: JsonObject, model: string | undefined): Call {
  const { prompt_tokens, completion_tokens, cached_tokens } = asObject(metrics);
  const usage = defined({
    input: asNumber(prompt_tokens),
    output: asNumber(completion_tokens),
    cached: asNumber(cached_tokens),
  });
  return { timestamp: readTime(timestamp), model: asString(model_name) ?? model, usage: nonEmpty(usage) };
}

/** A result for each call. Results that name no call go to the last ones, since one screen often answers a batch. */
function resultsOf({ observation }: JsonObject, calls: ToolCall[]): Message[] {
  const results = asObjects(asObject(observation).results);
  const ids = new Set<unknown>(calls.flatMap(({ id }) => id ?? []));
  const loose = results.filter(({ source_call_id }) => !ids.has(source_call_id));
  if (calls.length === 0)
    return said(
      "user",
      loose.map(({ content }) => textOf(content)),
    );

  const answers = calls.toReversed().map(({ id, name }) => {
    const own = results.filter(({ source_call_id }) => id !== undefined && source_call_id === id);
    const text = (own.length > 0 ? own : loose.splice(-1)).map(({ content }) => textOf(content)).join("\n");
    return defined<Message>({ role: "tool", text, callId: id, toolName: name });
  });
  return [...answers.toReversed(), ...loose.flatMap(({ content }) => said("user", content))];
}
