/** Splits an input into the parts that can be taken out of it, and takes them out so that a valid request is left. */
import { actionsOf } from "../../analysis/steps/action.ts";
import { describeCall, type Input, type Message, type Tool } from "../../trace/message.ts";
import { excerpt } from "../../trace/text.ts";
import { toPaired } from "../../wire/pairing.ts";
import { mapSchema } from "../../wire/schema.ts";
import type { PartKind, Place } from "./result.ts";

/** Equal lines are one part, as are equal calls: a loop says the same thing many times, and one copy would be enough. */
export type Part = { id: number; kind: PartKind; text: string; places: Place[] };

export type Protected = {
  /** As the run's header has it, which may be only its start. */
  task?: string;
  /** The tools that the decision calls. To take one away would stop the decision and explain nothing. */
  tools: string[];
};

type Span = { text: string; start: number; end: number };

/** A result must stay with its call, so one with no line left says this. */
const OMITTED = "[omitted]";
const LONGEST_LINE = 160;
/** Up to the end of a sentence, or of a record or tag in text that has no sentences. */
const SENTENCE = /\S.{0,400}?(?:[.!?](?=\s)|[。！？]|\\n|\},|>(?=<)|$)|\S.{0,400}(?=\s)|\S.{0,400}/gu;
/** Brackets, rules and bare tags say nothing, and hold the rest together. */
const FRAME = /^(?:[^\p{L}\p{N}\p{Extended_Pictographic}]*|<\/?[\w-]+>|```\w+)$/u;

/** In the order in which they are taken out: the oldest text first, and whole calls and tools last. */
export function partsOf({ messages, tools = [], params }: Input, kept: Protected): Part[] {
  const parts = new Map<string, Part>();
  function add(kind: PartKind, text: string, place: Place): void {
    const part = parts.get(`${kind} ${text}`) ?? { id: parts.size, kind, text, places: [] };
    part.places.push(place);
    parts.set(`${kind} ${text}`, part);
  }

  for (const tool of tools) {
    mapDescriptions(tool, (description) => {
      for (const { text } of spansOf(description)) add("text", text, { tool: tool.name });
      return description;
    });
  }
  const isTask = taskTest(messages, kept.task);
  for (const [at, message] of messages.entries()) {
    const spans = spansOf(message.text);
    for (const { text, start, end } of spans.filter((span) => !isTask(message, span, spans))) {
      add("text", text, { message: at, start, end });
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

/** Its lines, or the sentences of a long one. */
function spansOf(whole: string): Span[] {
  const within = (text: string, pattern: RegExp, offset: number) =>
    [...text.matchAll(pattern)].map(({ 0: found, index }): Span => {
      const trimmed = found.trimEnd();
      return { text: trimmed, start: offset + index, end: offset + index + trimmed.length };
    });
  return within(whole, /\S.*/g, 0)
    .flatMap((line) => (line.text.length > LONGEST_LINE ? within(line.text, SENTENCE, line.start) : [line]))
    .filter(({ text }) => !FRAME.test(text));
}

const LONGEST_TASK = 8;
const LONGEST_FOLLOW_UP = 3;
const TASK_LABEL = /^\W*(?:(?:your|current|user)[ _])?(?:task|goal|objective|question|request)\W*:/i;

/**
 * The task is in the user's first message, and in the latest if that follows a reply in words. A long message also holds
 * material, such as a page, so only the lines that look like the task are kept: the first, a labelled one, a last question.
 */
function taskTest(messages: Message[], stated = ""): (message: Message, span: Span, all: Span[]) => boolean {
  const opening = stated.replace(/…$/, "").slice(0, 40).trim();
  const holdsOpening = (text: string) => opening !== "" && text.replace(/\s+/g, " ").includes(opening);
  const fromUser = messages.filter(({ role }) => role === "user");
  const first = fromUser.find(({ text }) => holdsOpening(text)) ?? fromUser[0];
  const latest = messages.findLast(({ role }, at) => role === "user" && onlySpeaks(messages[at - 1]));
  return (message, span, all) => {
    if (message.section) return message.section === "task";
    if (message !== first && message !== latest) return false;
    if (all.length <= (message === first ? LONGEST_TASK : LONGEST_FOLLOW_UP)) return true;
    const isLastQuestion = span === all.at(-1) && /[?？]$/.test(span.text);
    return span === all[0] || isLastQuestion || TASK_LABEL.test(span.text) || holdsOpening(span.text);
  };
}

function onlySpeaks(message: Message | undefined): boolean {
  return message?.role === "assistant" && actionsOf({ toolCalls: [], ...message })[0]?.purpose === "say";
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

/** A line that is cut leaves no blank line behind. */
function cut(text: string, isRemoved: (span: Span) => boolean): string {
  let [left, from] = ["", 0];
  for (const { start, end } of spansOf(text).filter(isRemoved)) {
    left += text.slice(from, start);
    const [rest = ""] = /^[ \t]*(?:\r?\n|$)?/.exec(text.slice(end)) ?? [];
    const lineStart = left.lastIndexOf("\n") + 1;
    const isLineGone = rest.endsWith("\n") && left.slice(lineStart).trim() === "";
    if (isLineGone) left = left.slice(0, lineStart);
    from = end + (isLineGone ? rest : rest.replace(/\r?\n$/, "")).length;
  }
  return left + text.slice(from);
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
