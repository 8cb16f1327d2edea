/** The messages of two inputs, named and lined up. */
import { estimateTokens, type Message, type Section } from "../../trace/message.ts";
import { type Said, saidOf } from "../inputs/identical.ts";
import { align, type Pair, realign } from "./align.ts";
import { sharedEnds } from "./word-marks.ts";

/** A message with no section of its own is `system`, or else `history`; `prompt` when it is the only one. */
export type DiffSection = "system" | "tools" | "params" | "prompt" | Section;

/** `at` is its index in its input. */
export type Part = Said & { at: number; section: DiffSection; label: string };

/**
 * Turns read from one run share the objects of their common history. All of that but its first message and its
 * last exchange is left out, so that the work does not grow with the length of the run.
 */
export function partsOf(a: Message[], b: Message[]): [Part[], Part[]] {
  let resume = sharedEnds(a, b).start - 1;
  while (resume > 1 && a[resume]?.role !== "assistant") resume--;
  const read = (messages: Message[]) => {
    const sectionOf = sectionsOf(messages);
    const part = (message: Message, at: number) => partOf(message, at, sectionOf(message));
    const from = Math.max(resume, 1);
    return [...messages.slice(0, 1).map(part), ...messages.slice(from).map((message, at) => part(message, from + at))];
  };
  return [read(a), read(b)];
}

function partOf(message: Message, at: number, section: DiffSection): Part {
  const { role, toolName } = message;
  const isListed = section === "history" && !message.section;
  const label = isListed ? `message ${at + 1} (${toolName ? `${role} ${toolName}` : role})` : section;
  return { ...saidOf(message), at, section, label };
}

export function sectionsOf(messages: Message[]): (message: Message) => DiffSection {
  const isSpoken = ({ role }: Message) => role !== "system";
  const isLone = messages.findIndex(isSpoken) === messages.findLastIndex(isSpoken);
  return (message) => message.section ?? (!isSpoken(message) ? "system" : isLone ? "prompt" : "history");
}

const sizes = new WeakMap<Message, number>();

/** Estimated. */
export function tokensOf(message: Message): number {
  let tokens = sizes.get(message);
  if (tokens === undefined) {
    const calls = message.toolCalls?.map(({ name, args }) => [name, args]);
    tokens = estimateTokens(message.text) + estimateTokens(JSON.stringify(calls) ?? "");
    sizes.set(message, tokens);
  }
  return tokens;
}

/** By content first; what is left, by the call that it belongs to, then by masked content, then by role. */
export function alignParts(left: Part[], right: Part[]): Pair[] {
  const roleOf = ({ message }: Part) => `${message.role} ${message.section}`;
  const callOf = ({ message }: Part) => message.callId ?? message.toolCalls?.[0]?.id;
  const looserKeys = [
    (part: Part) => `${roleOf(part)} ${callOf(part) ?? part.fingerprint.masked}`,
    (part: Part) => part.fingerprint.masked,
    (part: Part) => `${roleOf(part)} ${callOf(part)}`,
  ];
  const { pairs } = align(
    left.map(({ fingerprint }) => fingerprint.exact),
    right.map(({ fingerprint }) => fingerprint.exact),
  );
  return looserKeys.reduce(
    (loose, keyOf) =>
      realign(
        loose,
        (at) => left[at] && keyOf(left[at]),
        (at) => right[at] && keyOf(right[at]),
      ),
    pairs,
  );
}
