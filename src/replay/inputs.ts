/** Makes a stored input whole again, so that it can be sent. */
import { actionsOf } from "../analysis/steps/action.ts";
import { UserError } from "../trace/errors.ts";
import type { Turn } from "../trace/events.ts";
import type { Input, Reply, Tool, ToolCall } from "../trace/message.ts";
import { type StoredRun, withPictures } from "../trace/run.ts";
import { counted } from "../trace/text.ts";
import { isObject, type JsonObject } from "../wire/json.ts";
import { objectArguments } from "../wire/tools.ts";

// Reading a turn costs as much as its history, so of a long run only this many are read, evenly spread.
const SAMPLED_TURNS = 300;
const DEEPEST_SCHEMA = 6;

/** One turn as it can be sent again, with its recorded reply and what a reader should know of how faithful it is. */
export function sendableTurn(stored: StoredRun, number: number): { input: Input; reply?: Reply; notes: string[] } {
  refuseUnfit(stored);
  const run = asWritten(stored);
  const { input, reply } = run.turn(number);
  if (input.messages.length === 0)
    throw new UserError(`${run.id} holds no input for turn ${number}.`, "Choose another turn.");
  const inferred = input.tools?.length ? [] : inferMissingTools(run);
  return { input: completed(input, run, inferred), reply, notes: fidelityNotes(run, inferred) };
}

export function refuseUnfit({ id, header, turnCount }: StoredRun): void {
  if (header.notReplayable) {
    const reason = header.notReplayable.replace(/\.?$/, ".");
    throw new UserError(
      `${id} cannot be replayed: ${reason}`,
      "Record the agent with `turnscope record`, which keeps its inputs.",
    );
  }
  if (header.source === "replay") {
    throw new UserError(`${id} is itself a replay.`, `Replay its source, ${header.parent?.run ?? "the original run"}.`);
  }
  if (turnCount === 0) throw new UserError(`${id} has no turns to replay.`, "Choose another run from `turnscope ls`.");
}

export function fidelityNotes({ header }: StoredRun, inferred: Tool[]): string[] {
  const notes: string[] = [];
  if (header.fidelity !== "exact") {
    notes.push(`The inputs are ${header.fidelity}, not exactly what was sent. ${header.fidelityNote ?? ""}`.trimEnd());
  }
  if (inferred.length > 0) {
    const names = inferred.map(({ name }) => name).join(", ");
    notes.push(
      `Tool schemas were not recorded; inferred ${counted(inferred.length, "tool")} from the calls: ${names}.`,
    );
  }
  return notes;
}

/** With its images' bytes, and with the `inferred` tools if it has none of its own. */
export function completed(input: Input, run: StoredRun, inferred: Tool[]): Input {
  return { ...withPictures(run, input), tools: input.tools?.length || inferred.length === 0 ? input.tools : inferred };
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

/** Many logs keep the calls and not the tools. A model cannot call what it is not offered, so they are made up again. */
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

/** An argument is required if every call has it. */
function inferTools(calls: ToolCall[]): Tool[] {
  const seen = new Map<string, JsonObject[]>();
  for (const { name, args } of calls) {
    const earlier = seen.get(name) ?? [];
    earlier.push(objectArguments(args, () => {}));
    seen.set(name, earlier);
  }
  return [...seen].map(([name, examples]) => ({ name, parameters: schemaOf(examples, 0) }));
}

function schemaOf(examples: unknown[], depth: number): JsonObject {
  const values = examples.filter((value) => value !== null && value !== undefined);
  const [type, ...others] = new Set(values.map((value) => (Array.isArray(value) ? "array" : typeof value)));
  if (type === undefined || others.length > 0 || depth > DEEPEST_SCHEMA) return {};
  if (type === "array") return { type, items: schemaOf(values.flat(), depth + 1) };
  if (type !== "object") return { type };
  const objects = values.filter(isObject);
  const names = [...new Set(objects.flatMap(Object.keys))];
  const examplesOf = (name: string) => objects.map((object) => (Object.hasOwn(object, name) ? object[name] : null));
  return {
    type,
    properties: Object.fromEntries(names.map((name) => [name, schemaOf(examplesOf(name), depth + 1)])),
    required: names.filter((name) => !examplesOf(name).includes(null)),
  };
}

/** In place of the opening system messages, or before the rest if there were none. */
export function withSystem(input: Input, text: string): Input {
  const opening = input.messages.findIndex(({ role }) => role !== "system");
  return { ...input, messages: [{ role: "system", text }, ...(opening < 0 ? [] : input.messages.slice(opening))] };
}
