/** Splits an input into the parts that can be taken out of it, and takes them out so that a valid request is left. */
import { describeCall, type Input, type Message, type Tool } from "../../trace/message.ts";
import { excerpt } from "../../trace/text.ts";
import { toPaired } from "../../wire/pairing.ts";
import { mapSchema } from "../../wire/schema.ts";
import type { PartKind, Place } from "./result.ts";
import { cut, spansOf } from "./spans.ts";
import { findTask } from "./task.ts";

/** Equal lines are one part, as are equal calls: a loop says the same thing many times, and one copy would be enough. */
export type Part = {
  id: number;
  kind: PartKind;
  text: string;
  places: Place[];
  /** It is most likely part of the task, so it is taken out last. */
  isInBrief: boolean;
};

export type Protected = {
  /** As the run's header has it, which may be only its start. */
  task?: string;
  /** The tools that the decision calls. To take one away would stop the decision and explain nothing. */
  tools: string[];
};

/** A result must stay with its call, so one with no line left says this. */
const OMITTED = "[omitted]";

/** In the order in which they are taken out: the oldest text first, and whole calls and tools last. */
export function partsOf({ messages, tools = [], params }: Input, kept: Protected): Part[] {
  const task = findTask(messages, kept.task);
  const parts = new Map<string, Part>();
  function add(kind: PartKind, text: string, place: Place, isInBrief = false): void {
    const part = parts.get(`${kind} ${text}`) ?? { id: parts.size, kind, text, places: [], isInBrief };
    part.isInBrief &&= isInBrief;
    part.places.push(place);
    parts.set(`${kind} ${text}`, part);
  }

  for (const tool of tools) {
    mapDescriptions(tool, (description) => {
      for (const { text } of spansOf(description)) add("text", text, { tool: tool.name });
      return description;
    });
  }
  for (const [at, message] of messages.entries()) {
    for (const span of spansOf(message.text).filter(({ text }) => !task.lines.has(text))) {
      add("text", span.text, { message: at, start: span.start, end: span.end }, task.isInBrief(message, span));
    }
    if (message.images?.length) add("image", `[the image in message ${at + 1}]`, { message: at });
  }
  for (const [at, { toolCalls = [] }] of messages.entries()) {
    for (const call of toolCalls) add("call", describeCall(call), { message: at });
  }
  const forced = typeof params?.toolChoice === "object" ? params.toolChoice.name : undefined;
  for (const { name } of tools) if (name !== forced && !kept.tools.includes(name)) add("tool", name, { tool: name });
  return [...parts.values()];
}

function mapDescriptions(tool: Tool, rewrite: (description: string) => string): Tool {
  const described = <T extends { description?: unknown }>(holder: T): T =>
    typeof holder.description === "string" ? { ...holder, description: rewrite(holder.description) } : holder;
  return { ...described(tool), parameters: tool.parameters && mapSchema(tool.parameters, described) };
}

/** A call goes with its result, and a message with its last line. */
export function without(input: Input, removed: Part[]): Input {
  const ofKind = (wanted: PartKind) => removed.filter(({ kind }) => kind === wanted);
  const textsOf = (kind: PartKind) => new Set(ofKind(kind).map(({ text }) => text));
  const [lines, calls, tools] = [textsOf("text"), textsOf("call"), textsOf("tool")];
  const starts = new Set(
    ofKind("text").flatMap(({ places }) => places.map(({ message, start }) => `${message} ${start}`)),
  );
  const pictured = new Set(ofKind("image").map(({ places }) => places[0]?.message));
  const exchanges = calls.size > 0 ? toPaired(input.messages, () => {}).flatMap((paired) => paired.exchanges) : [];
  const results = new Set(exchanges.filter(({ call }) => calls.has(describeCall(call))).map(({ result }) => result));

  const messages = input.messages.flatMap((message, at): Message[] => {
    if (results.has(message)) return [];
    const text = cut(message.text, ({ start }) => starts.has(`${at} ${start}`));
    const images = pictured.has(at) ? undefined : message.images;
    const toolCalls = message.toolCalls?.filter((call) => !calls.has(describeCall(call)));
    if (text.trim() || images?.length || toolCalls?.length) return [{ ...message, text, images, toolCalls }];
    return message.role === "tool" ? [{ ...message, text: message.text && OMITTED, images }] : [];
  });
  const offered = input.tools
    ?.filter(({ name }) => !tools.has(name))
    .map((tool) => mapDescriptions(tool, (description) => cut(description, ({ text }) => lines.has(text))));
  return { ...input, messages, tools: offered };
}

/** For each of `causes`, another part of its kind and about its size. Empty when there are not enough to spare. */
export function lookalikes(causes: Part[], others: Part[]): Part[] {
  const sizeOf = ({ text, places }: Part) => text.length * places.length;
  const chosen: Part[] = [];
  for (const cause of causes) {
    // Of equal sizes, the nearest to the cause.
    const distance = (part: Part) => Math.abs(sizeOf(part) - sizeOf(cause)) + Math.abs(part.id - cause.id) / 1e6;
    const alike = others.filter((part) => part.kind === cause.kind && !chosen.includes(part));
    const [best] = alike.sort((a, b) => distance(a) - distance(b));
    if (!best || sizeOf(best) < sizeOf(cause) / 2) return [];
    chosen.push(best);
  }
  return chosen;
}

/** `the result of read_file (message 8, line 3), and 2 more places`. */
export function describePlaces({ kind, places }: Part, { messages }: Input): string {
  const [{ message: at = 0, start, tool } = {}] = places;
  const more = places.length > 1 ? `, and ${places.length - 1} more ${places.length > 2 ? "places" : "place"}` : "";
  const message = messages[at];
  if (tool !== undefined || !message)
    return kind === "tool" ? "the list of tools" : `the description of the tool ${tool}${more}`;
  const line = start === undefined ? "" : `, line ${message.text.slice(0, start).split("\n").length}`;
  return `${holderOf(message, messages)} (message ${at + 1}${line})${more}`;
}

function holderOf(message: Message, messages: Message[]): string {
  if (message.section) return `the ${message.section} section`;
  if (message.role !== "tool")
    return { system: "the system prompt", user: "a user message", assistant: "an earlier reply" }[message.role];
  const answered = toPaired(messages, () => {})
    .flatMap(({ exchanges }) => exchanges)
    .find(({ result }) => result === message);
  return answered ? `the result of ${excerpt(describeCall(answered.call), 60)}` : "a tool's result";
}
