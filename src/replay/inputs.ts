/** Makes a stored input whole again, so that it can be sent. */
import { actionsOf } from "../analysis/steps/action.ts";
import type { Turn } from "../trace/events.ts";
import type { Image, Input, Tool, ToolCall } from "../trace/message.ts";
import type { StoredRun } from "../trace/run.ts";
import { inferTools } from "./infer-tools.ts";

// Reading a turn costs as much as its history, so of a long run only this many are read, evenly spread.
const SAMPLED_TURNS = 300;

/** With its images' bytes, and with the `inferred` tools if it has none of its own. */
export function completed(input: Input, run: StoredRun, inferred: Tool[]): Input {
  const withBytes = ({ blob, ...image }: Image): Image =>
    blob === undefined ? image : { ...image, data: run.blob(blob)?.toString("base64") };
  const messages = input.messages.map((message) =>
    message.images ? { ...message, images: message.images.map(withBytes) } : message,
  );
  return { ...input, messages, tools: input.tools?.length || inferred.length === 0 ? input.tools : inferred };
}

/**
 * Some agents have the model write its action in text, and log the parsed action as a call. They must not be offered
 * tools that they never had, and a fresh reply is compared with what was written.
 */
export function asWritten(run: StoredRun): StoredRun {
  const { tools, messages } = run.turn(run.turnCount).input;
  const replies = messages.filter(({ role }) => role === "assistant");
  if (tools?.length || replies.length === 0 || replies.some(({ toolCalls }) => toolCalls?.length)) return run;
  return { ...run, turn: (number) => withoutParsedCalls(run.turn(number)) };
}

function withoutParsedCalls(turn: Turn): Turn {
  const written = turn.reply && { ...turn.reply, toolCalls: [] };
  return written && actionsOf(written).some(({ purpose }) => purpose !== "say") ? { ...turn, reply: written } : turn;
}

/** From the calls of the turns that have no tools. */
export function inferMissingTools(run: StoredRun): Tool[] {
  const calls: ToolCall[][] = [];
  const stride = Math.ceil(run.turnCount / SAMPLED_TURNS);
  for (let number = run.turnCount; number >= 1; number -= stride) {
    const { input, reply } = run.turn(number);
    if (input.tools?.length) continue;
    calls.push(reply?.toolCalls ?? []);
    if (number === run.turnCount) calls.push(input.messages.flatMap(({ toolCalls = [] }) => toolCalls));
  }
  return inferTools(calls.reverse().flat());
}

/** In place of the opening system messages, or before the rest if there were none. */
export function withSystem(input: Input, text: string): Input {
  const opening = input.messages.findIndex(({ role }) => role !== "system");
  return { ...input, messages: [{ role: "system", text }, ...(opening < 0 ? [] : input.messages.slice(opening))] };
}
