/** tau-bench: a record for each run with its messages under `traj`, or tau2's one document of `simulations`. */
import * as z from "zod";
import { anyRecord, type Format, type ReadContext } from "../format.ts";
import { rebuildRun } from "../shared/conversation.ts";
import { exitNamed } from "../shared/exits.ts";
import * as maybe from "../shared/maybe.ts";
import { followMessages } from "../shared/message-list.ts";
import { readMessage, said } from "../shared/messages.ts";
import { type Ending, gradedAs } from "../shared/run.ts";

const list = z.array(z.unknown());

const Said = z.looseObject({
  role: z.enum(["system", "user", "assistant", "tool"]),
  tool_calls: maybe.of(list.min(1)),
  tool_messages: maybe.of(z.array(z.looseObject({}))),
});

// The simulated user words the task anew in each trial, so the task is what that user was told to want.
const Trajectory = z.object({
  traj: list,
  task_id: maybe.id,
  reward: maybe.number,
  info: maybe.object({ task: maybe.object({ instruction: maybe.string }), error: maybe.string }),
});

const Wish = z.union([
  z.string(),
  maybe.object({ reason_for_call: maybe.string }).transform((its) => its.reason_for_call),
]);

const Tasks = maybe
  .list(z.object({ id: maybe.id, user_scenario: maybe.object({ instructions: Wish }) }))
  .transform((tasks) => new Map(tasks.map(({ id, user_scenario }) => [id, user_scenario.instructions])));

const Simulation = z.object({
  messages: list.nullable(),
  task_id: maybe.id,
  policy: maybe.string,
  termination_reason: maybe.string,
  reward_info: maybe.object({ reward: maybe.number }),
});

const Info = maybe.object({
  agent_info: maybe.object({ llm: maybe.string }),
  environment_info: maybe.object({ policy: maybe.string }),
});

export const tauBench: Format = {
  name: "tau-bench",
  title: "tau-bench",
  recognises: anyRecord(
    z.union([
      Trajectory,
      z.object({ simulations: z.array(z.object({ messages: list.nullish() })) }),
      z.object({ messages: list, task_id: z.string(), termination_reason: z.string() }),
    ]),
  ),
  open: (context) => ({
    add(record) {
      if (record.traj) return readTrajectory(context, record);
      const simulations = maybe.items.parse(record.simulations ?? record);
      const [info, tasks] = [Info.parse(record.info), Tasks.parse(record.tasks)];
      for (const simulation of context.parseEach(Simulation, simulations, "simulation"))
        readSimulation(context, simulation, info, tasks.get(simulation.task_id));
    },
  }),
};

function readTrajectory(context: ReadContext, record: unknown): void {
  const { traj = [], task_id: taskId, reward, info } = context.parse(Trajectory, record) ?? {};
  const fidelityNote = "The messages are exact; the tool schemas are absent.";
  const conversation = rebuildRun(context, { task: info?.task.instruction, taskId, fidelityNote }, { verbatim: true });
  const add = followMessages(conversation, context);
  for (const [at, message] of traj.entries()) add(maybe.record.parse(message), `message ${at + 1}`);
  const passed = isFull(reward);
  const ending: Ending = { status: passed ? "done" : "failed", reason: info?.error ?? `reward ${reward}`, passed };
  conversation.close(reward === undefined ? undefined : ending);
}

function readSimulation(
  context: ReadContext,
  simulation: z.infer<typeof Simulation>,
  info: z.infer<typeof Info>,
  task: string | undefined,
): void {
  const conversation = rebuildRun(context, {
    fidelityNote: "The policy stands in for the system prompt, and the tool schemas are absent.",
    model: info.agent_info.llm,
    task,
    taskId: simulation.task_id,
  });
  const add = followMessages(conversation, context);
  conversation.tell(said("system", simulation.policy ?? info.environment_info.policy));

  const entries = context.parseEach(Said, simulation.messages ?? [], "message");
  for (const [at, message] of entries.flatMap((entry) => entry.tool_messages ?? [entry]).entries()) {
    const isGreeting = at === 0 && message.role === "assistant" && !message.usage && !message.tool_calls;
    // The simulated user has tools of its own, which the agent never sees.
    if (message.requestor === "user" || (message.role === "user" && message.tool_calls)) continue;
    if (isGreeting) conversation.tell(readMessage(message));
    else add(message.role === "tool" ? { ...message, tool_call_id: message.id, is_error: message.error } : message);
  }
  const { termination_reason: reason, reward_info } = simulation;
  const passed = isFull(reward_info.reward);
  conversation.close(reason ? { ...exitNamed(reason, context), passed } : gradedAs(passed));
}

/** The benchmark's own test of success. */
const isFull = (reward: number | undefined) => (reward === undefined ? undefined : Math.abs(reward - 1) <= 1e-6);
