/** Undoes a context fault in one request, so that a replay can test whether it mattered. */
import { estimateTokens, type Message } from "../../trace/message.ts";
import type { StoredRun } from "../../trace/run.ts";
import { counted } from "../../trace/text.ts";
import { isDuplicate } from "../inputs/lint.ts";
import { ancestorsOf, type Mended, mendRequest, restoreHistory } from "./history.ts";

type Mend = (run: StoredRun, turn: number) => Mended;

/** By the kind of the finding. A blind spot is mended by `replay`, which knows the pruners. */
export const MENDS = new Map<string, Mend>([
  ["adapter-fault", mendRequest],
  ["lost-history", restoreHistory],
  ["lost-instructions", restoreInstructions],
  ["lost-result", restoreResults],
  ["cut-reply", raiseLimit],
  ["cut-input", fitWindow],
  ["duplicate-message", dropDuplicates],
]);

function restoreInstructions(run: StoredRun, number: number): Mended {
  const turn = run.turn(number);
  const earlier = ancestorsOf(run, turn).map(({ input }) => input.messages);
  const { messages } = turn.input;
  const isSystem = ({ role, text }: Message) => role === "system" && text.trim() !== "";
  const own = messages.filter(isSystem);
  const system = own.length > 0 ? [] : (earlier.find((each) => each.some(isSystem))?.filter(isSystem) ?? []);
  const asked = earlier.at(-1)?.filter(({ role }) => role === "user") ?? [];
  const task = asked.some(({ text }) => messages.some((message) => message.text === text)) ? [] : asked;
  const at = Math.max(
    messages.findIndex(({ role }) => role !== "system"),
    0,
  );
  const head = system.length > 0 ? system : messages.slice(0, at);
  return {
    input: { ...turn.input, messages: [...head, ...task, ...messages.slice(at)] },
    mends: [system.length > 0 && "the system prompt was lost", task.length > 0 && "the task was lost"].flatMap(
      (mend) => mend || [],
    ),
  };
}

/** Possible only where the trace has the result as the tool gave it. */
function restoreResults(run: StoredRun, number: number): Mended {
  const turn = run.turn(number);
  const results = ancestorsOf(run, turn).flatMap(({ outcome }) => outcome?.results ?? []);
  const messages = turn.input.messages.map((message) => {
    const [real, rival] = results.filter(({ callId }) => callId !== undefined && callId === message.callId);
    return real && !rival && real.text !== message.text ? { ...message, text: real.text } : message;
  });
  const count = messages.filter((message, at) => message !== turn.input.messages[at]).length;
  return {
    input: { ...turn.input, messages },
    mends: count > 0 ? [`${counted(count, "result")} had been replaced`] : [],
  };
}

const ROOM_TO_FINISH = 4;

function raiseLimit(run: StoredRun, number: number): Mended {
  const { input, usage, reply } = run.turn(number);
  const limit = input.params?.maxOutputTokens ?? usage?.output;
  if (!limit || reply?.finish !== "length") return { input, mends: [] };
  const maxOutputTokens = limit * ROOM_TO_FINISH;
  return {
    input: { ...input, params: { ...input.params, maxOutputTokens } },
    mends: [`the output limit was ${limit} tokens, and is now ${maxOutputTokens}`],
  };
}

const CLEARED = "[An old result was cleared to make room.]";
// An estimate can be this far under a real count.
const MARGIN = 0.85;

/** A server cuts blindly, and the task may go first. This gives up the oldest results, and then the newest one's end. */
function fitWindow(run: StoredRun, number: number): Mended {
  const { input, usage } = run.turn(number);
  const window = usage?.input ?? Number.POSITIVE_INFINITY;
  let excess = estimateTokens(JSON.stringify(input)) - window * MARGIN;
  const firstReply = input.messages.findIndex(({ role }) => role === "assistant");
  const messages = input.messages.map((message, at) => {
    const spare = estimateTokens(message.text) - estimateTokens(CLEARED);
    if (excess <= 0 || spare <= 0 || firstReply < 0 || at <= firstReply || message.role === "assistant") return message;
    const kept = Math.max(Math.floor(message.text.length * (1 - excess / spare)), 0);
    excess -= spare;
    return { ...message, text: message.text.slice(0, kept) + CLEARED };
  });
  const isChanged = messages.some((message, at) => message !== input.messages[at]);
  return {
    input: { ...input, messages },
    mends: isChanged ? [`the server read only ${window} tokens, so old results make room`] : [],
  };
}

function dropDuplicates(run: StoredRun, number: number): Mended {
  const { input } = run.turn(number);
  const messages = input.messages.filter((message, at) => !isDuplicate(input.messages[at - 1], message));
  const count = input.messages.length - messages.length;
  return {
    input: { ...input, messages },
    mends: count > 0 ? [`${counted(count, "message")} had been sent twice`] : [],
  };
}
