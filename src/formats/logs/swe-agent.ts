/** SWE-agent: `trajectory` has a step for each call, and `history` the messages, which leave out rejected replies. */
import * as z from "zod";
import type { ToolResult } from "../../trace/events.ts";
import { type Message, type Reply, STAND_INS } from "../../trace/message.ts";
import { asList, asObject, asObjects, asString, asText, defined, type JsonObject, parseJson } from "../../wire/json.ts";
import { anyRecord, type Format, type ReadContext } from "../format.ts";
import { readMessage, replyOfMessages, textOf } from "../shared/messages.ts";
import { createHistoryReader } from "../shared/resent.ts";
import { type Ending, type Header, importRun } from "../shared/run.ts";

export const sweAgent: Format = {
  name: "swe-agent",
  title: "SWE-agent",
  recognises: anyRecord(
    z.union([
      z.object({ trajectory: z.tuple([z.object({ action: z.string(), response: z.string() })], z.unknown()) }),
      z.object({ trajectory: z.array(z.unknown()), history: z.array(z.unknown()), info: z.object({}) }),
      z.object({ attempts: z.tuple([z.object({ trajectory: z.array(z.unknown()) })], z.unknown()) }),
    ]),
  ),
  open: (context) => ({
    add(record) {
      if (!record.trajectory && !record.attempts) context.skip("it is not a trajectory");
      else
        for (const attempt of asObjects(record.trajectory ? record : record.attempts)) readTrajectory(context, attempt);
    },
  }),
};

function readTrajectory(context: ReadContext, record: JsonObject): void {
  const steps = asObjects(record.trajectory);
  // The harness writes a step of its own when it gives up.
  if (/^Exit due to|^Exit forfeit/.test(asText(steps.at(-1)?.response))) steps.pop();
  const history = asObjects(record.history);
  const header = headerOf(record, steps);
  const run = importRun(context, header);
  const readQuery = createHistoryReader();
  // How much of the history the latest step was sent, and where the search for the next reply starts.
  let sent = { entries: 0, messages: 0 };
  let cursor = 0;

  for (const [at, step] of steps.entries()) {
    const position = findReply(history, cursor);
    const own =
      history[position]?.role === "assistant" && isSameAction(history[position], step) ? history[position] : undefined;
    cursor = own ? position + 1 : position;
    const reply = replyOf(step, own);
    const call = { model: header.model, previous: at === 0 ? null : at, reply };

    if (hasQuery(step)) {
      const { messages, keep } = readQuery(asList(step.query));
      run.turn({ ...call, keep, input: { messages: messages.slice(keep) } });
    } else {
      const messages: Message[] = history.slice(sent.entries, position).flatMap(readMessage);
      run.turn({ ...call, keep: at === 0 ? undefined : sent.messages, input: { messages } });
      sent = { entries: position, messages: sent.messages + messages.length };
    }
    const result = resultOf(step, reply, steps[at + 1]);
    if (result) run.outcome({ results: [result] });
  }
  run.close(endingOf(asText(asObject(record.info).exit_status)));
}

const hasQuery = (step: JsonObject) => asObjects(step.query).some(({ role }) => role);

/** Where the next reply stands in the history. A demonstration's replies are not the model's. */
function findReply(history: JsonObject[], cursor: number): number {
  let position = cursor;
  while (position < history.length && (history[position]?.role !== "assistant" || history[position]?.is_demo))
    position++;
  return position;
}

function isSameAction(message: JsonObject, step: JsonObject): boolean {
  const action = asText(step.action).trim();
  return action === "" ? textOf(message.content) === step.response : asText(message.action ?? action).trim() === action;
}

function replyOf(step: JsonObject, message: JsonObject | undefined): Reply {
  const reply = { ...replyOfMessages(readMessage(message)), text: asText(step.response) };
  const [, name, rest = ""] = /^\s*(\S+)(.*)$/s.exec(asText(step.action)) ?? [];
  if (name === undefined) return { ...reply, toolCalls: [] };
  return reply.toolCalls.length > 0 ? reply : { ...reply, toolCalls: [{ name, args: rest.trim() }] };
}

/** A step with no action was rejected. The reason is only in the next query, as its last message. */
function resultOf(
  step: JsonObject,
  { toolCalls: [call] }: Reply,
  next: JsonObject | undefined,
): ToolResult | undefined {
  if (call) return defined({ callId: call.id, name: call.name, text: asText(step.observation) });
  const reason = asText(step.observation) || textOf(asObjects(next?.query).at(-1)?.content);
  // Beside the harness's own reasons, our wording would pass for a new one.
  if (!reason && hasQuery(step)) return undefined;
  return { text: reason || STAND_INS.rejection, isError: true };
}

function headerOf({ replay_config, history }: JsonObject, steps: JsonObject[]): Header {
  const config = asObject(typeof replay_config === "string" ? parseJson(replay_config) : replay_config);
  const model = asString(asObject(asObject(config.agent).model).name);
  if (steps.every(hasQuery))
    return { model, fidelity: "reconstructed", fidelityNote: "The messages are exact; the tool schemas are absent." };
  if (asObjects(history).length > 0) {
    return {
      model,
      fidelity: "reconstructed",
      fidelityNote: "Rebuilt from the history, which leaves out rejected replies and any shortening of old output.",
    };
  }
  const reason = "The trajectory has no history, so its inputs are unknown.";
  return { model, fidelity: "partial", fidelityNote: reason, notReplayable: reason };
}

function endingOf(reason: string): Ending | undefined {
  if (reason === "") return undefined;
  return { status: reason === "submitted" ? "done" : /cost|context/.test(reason) ? "limit" : "failed", reason };
}
