/** SWE-agent: `trajectory` has a step for each call, and `history` the messages, which leave out rejected replies. */
import * as z from "zod";
import type { ToolResult } from "../../trace/events.ts";
import { type Reply, STAND_INS } from "../../trace/message.ts";
import { defined } from "../../wire/json.ts";
import { anyRecord, eachRecord, type Format, type ReadContext } from "../format.ts";
import { exitNamed } from "../shared/exits.ts";
import * as maybe from "../shared/maybe.ts";
import { readMessage, replyOfMessages, textOf, usageOf } from "../shared/messages.ts";
import { createHistoryReader } from "../shared/resent.ts";
import { type Ending, type Header, importRun } from "../shared/run.ts";

const Entry = z.object({ action: maybe.text, response: maybe.text, observation: maybe.text, query: maybe.items });
type Entry = z.infer<typeof Entry>;

const Said = z.looseObject({
  role: z.enum(["system", "user", "assistant", "tool"]),
  action: maybe.of(z.string()),
  is_demo: maybe.boolean,
});
type Said = z.infer<typeof Said>;

const Attempt = z.object({
  trajectory: z.array(z.unknown()),
  history: maybe.items,
  info: maybe.object({
    exit_status: maybe.string,
    model_stats: maybe.object({
      tokens_sent: maybe.number,
      tokens_received: maybe.number,
      instance_cost: maybe.number,
    }),
  }),
  replay_config: maybe.json(
    maybe.object({
      agent: maybe.object({ model: maybe.object({ name: maybe.string }) }),
      problem_statement: maybe.object({ id: maybe.id }),
    }),
  ),
});

const Attempts = z.union([
  Attempt.transform((only) => [only]),
  z.object({ attempts: z.array(Attempt).min(1) }).transform(({ attempts }) => attempts),
]);

export const sweAgent: Format = {
  name: "swe-agent",
  title: "SWE-agent",
  recognises: anyRecord(
    z.union([
      z.object({ trajectory: z.tuple([z.object({ action: z.string(), response: z.string() })], z.unknown()) }),
      z.object({ trajectory: z.array(z.unknown()), history: z.array(z.unknown()), info: z.object({}) }),
      z.object({ attempts: z.tuple([Attempt], z.unknown()) }),
    ]),
  ),
  open: eachRecord(Attempts, (context, attempts) => {
    for (const attempt of attempts) readAttempt(context, attempt);
  }),
};

function readAttempt(context: ReadContext, attempt: z.infer<typeof Attempt>): void {
  const steps = context.parseEach(Entry, attempt.trajectory, "step");
  // The harness writes a step of its own when it gives up.
  const exit = /^Exit(?:ing)? due to/.test(steps.at(-1)?.response ?? "") ? steps.pop()?.response : undefined;
  if (exit?.endsWith("forfeit")) context.warn("The model gave up in a last call, which SWE-agent does not log.");
  const history = context.parseEach(Said, attempt.history, "message");
  const model = attempt.replay_config.agent.model.name;
  const run = importRun(context, {
    model,
    taskId: attempt.replay_config.problem_statement.id,
    ...fidelityOf(steps, history),
  });
  const readQuery = createHistoryReader();
  // How much of the history the latest step was sent, and where the search for the next reply starts.
  let sent = { entries: 0, messages: 0 };
  let cursor = 0;

  for (const [at, step] of steps.entries()) {
    const position = findReply(history, cursor);
    const next = history[position];
    const own = next && isSameAction(next, step) ? next : undefined;
    cursor = own ? position + 1 : position;
    const reply = replyOf(step, own);
    const call = { model, previous: at === 0 ? null : at, reply };

    if (hasQuery(step)) {
      const { messages, keep } = readQuery(step.query);
      run.turn({ ...call, keep, input: { messages: messages.slice(keep) } });
    } else {
      const messages = history.slice(sent.entries, position).flatMap(readMessage);
      run.turn({ ...call, keep: at === 0 ? undefined : sent.messages, input: { messages } });
      sent = { entries: position, messages: sent.messages + messages.length };
    }
    const result = resultOf(step, reply, steps[at + 1]);
    if (result) run.outcome({ results: [result] });
  }
  run.close(exit && steps.length === 0 ? { status: "failed", reason: exit } : endingOf(attempt.info, context));
}

const hasQuery = ({ query }: Entry) => query.some((message) => Said.safeParse(message).success);

/** Where the next reply stands in the history. A demonstration's replies are not the model's. */
function findReply(history: Said[], cursor: number): number {
  let at = cursor;
  while (at < history.length && (history[at]?.role !== "assistant" || history[at]?.is_demo)) at++;
  return at;
}

function isSameAction(message: Said, step: Entry): boolean {
  const action = step.action.trim();
  return action === "" ? textOf(message.content) === step.response : (message.action ?? action).trim() === action;
}

function replyOf({ response, action }: Entry, message: Said | undefined): Reply {
  const reply = { ...replyOfMessages(readMessage(message)), text: response };
  const [, name, rest = ""] = /^\s*(\S+)(.*)$/s.exec(action) ?? [];
  if (name === undefined) return { ...reply, toolCalls: [] };
  return reply.toolCalls.length > 0 ? reply : { ...reply, toolCalls: [{ name, args: rest.trim() }] };
}

/** A step with no action was rejected. The reason is only in the next query, as its last message. */
function resultOf(step: Entry, { toolCalls: [call] }: Reply, next: Entry | undefined): ToolResult | undefined {
  if (call) return defined({ callId: call.id, name: call.name, text: step.observation });
  const reason = step.observation || readMessage(next?.query.at(-1))[0]?.text;
  // Beside the harness's own reasons, our wording would pass for a new one.
  if (!reason && hasQuery(step)) return undefined;
  return { text: reason || STAND_INS.rejection, isError: true };
}

function fidelityOf(steps: Entry[], history: Said[]): Header {
  const fidelity = "reconstructed";
  if (steps.every(hasQuery)) return { fidelity, fidelityNote: "The messages are exact; the tool schemas are absent." };
  const fidelityNote = "Rebuilt from the history, which leaves out rejected replies and any shortening of old output.";
  if (history.length > 0) return { fidelity, fidelityNote };
  const reason = "The trajectory has no history, so its inputs are unknown.";
  return { fidelity: "partial", fidelityNote: reason, notReplayable: reason };
}

function endingOf(
  { exit_status: reason, model_stats: stats }: z.infer<typeof Attempt>["info"],
  context: ReadContext,
): Ending | undefined {
  if (!reason) return undefined;
  // A replayed or a person's run has zeros here.
  const { tokens_sent: input, tokens_received: output, instance_cost } = stats;
  return {
    ...exitNamed(reason, context),
    usage: input ? usageOf({ input, output, dollars: instance_cost || undefined }) : undefined,
  };
}
