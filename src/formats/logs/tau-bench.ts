/** tau-bench: a record for each run with its messages under `traj`, or tau2's one document of `simulations`. */
import * as z from "zod";
import { asNumber, asObject, asObjects, asString, asText, type JsonObject } from "../../wire/json.ts";
import { anyRecord, type Format, type ReadContext } from "../format.ts";
import { createConversation } from "../shared/conversation.ts";
import { followMessages } from "../shared/message-list.ts";
import { readMessage, said } from "../shared/messages.ts";
import { type Ending, importRun } from "../shared/run.ts";

const list = z.array(z.unknown());

export const tauBench: Format = {
  name: "tau-bench",
  title: "tau-bench",
  recognises: anyRecord(
    z.union([
      z.object({ traj: list }),
      z.object({ simulations: z.array(z.object({ messages: list.nullish() })) }),
      z.object({ messages: list, task_id: z.string(), termination_reason: z.string() }),
    ]),
  ),
  open: (context) => ({
    add(record) {
      if (record.traj) readTrajectory(context, record);
      else if (record.messages) readSimulation(context, record, {});
      else if (!record.simulations) context.skip("it is not a tau-bench run");
      for (const simulation of asObjects(record.simulations))
        readSimulation(context, simulation, asObject(record.info));
    },
  }),
};

function readTrajectory(context: ReadContext, { traj, reward }: JsonObject): void {
  const run = importRun(context, {
    fidelity: "reconstructed",
    fidelityNote: "The messages are exact; the tool schemas are absent.",
  });
  const conversation = createConversation(run, { verbatim: true });
  asObjects(traj).forEach(followMessages(conversation));
  conversation.close();
  run.close(
    asNumber(reward) === undefined
      ? undefined
      : { status: reward === 1 ? "done" : "failed", reason: `reward ${reward}` },
  );
}

function readSimulation(context: ReadContext, simulation: JsonObject, info: JsonObject): void {
  const run = importRun(context, {
    fidelity: "reconstructed",
    fidelityNote: "The policy stands in for the system prompt, and the tool schemas are absent.",
    model: asString(asObject(info.agent_info).llm),
  });
  const conversation = createConversation(run);
  const add = followMessages(conversation);
  conversation.tell(said("system", simulation.policy ?? asObject(info.environment_info).policy));

  const messages = asObjects(simulation.messages).flatMap((message) => asObjects(message.tool_messages ?? message));
  for (const [at, message] of messages.entries()) {
    const isGreeting = at === 0 && message.role === "assistant" && !message.usage && !message.tool_calls;
    // The simulated user has tools of its own, which the agent never sees.
    const isUsersOwn =
      message.requestor === "user" || (message.role === "user" && asObjects(message.tool_calls).length > 0);
    if (isGreeting) conversation.tell(readMessage(message));
    else if (message.role === "tool" && !isUsersOwn)
      add({ ...message, tool_call_id: message.id, is_error: message.error });
    else if (!isUsersOwn) add(message);
  }
  conversation.close();
  run.close(endingOf(asText(simulation.termination_reason)));
}

function endingOf(reason: string): Ending | undefined {
  if (reason === "") return undefined;
  return { status: reason.endsWith("_stop") ? "done" : reason === "max_steps" ? "limit" : "failed", reason };
}
