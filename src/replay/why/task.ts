/** Which lines of an input are its task. Without those any decision goes away, which would explain nothing. */
import { actionsOf } from "../../analysis/steps/action.ts";
import type { Message } from "../../trace/message.ts";
import { type Span, spansOf } from "./spans.ts";

/** A passage of more lines than this also holds material, such as a page. */
const LONGEST_TASK = 8;
const LONGEST_FOLLOW_UP = 3;

const NAMES_TASK = marks("(?:(?:your|current|user)[ _])?task|user[ _](?:request|query)");
const MAY_NAME_TASK = marks("(?:(?:your|current|user)[ _])?(?:goal|objective|question|request)");

/** Finds what follows `Name:` on its line, the paragraph under `Name:` or `# Name`, and what is inside `<name>`. */
function marks(name: string): RegExp {
  const label = String.raw`^[ \t#*-]*(?:${name})`;
  const onItsLine = String.raw`${label}\**:\**[ \t]*[^\s*].*`;
  const below = String.raw`${label}[*: \t]*(?:\r?\n)+(?<paragraph>(?:[ \t]*\S.*\r?\n?)+)`;
  return new RegExp(String.raw`${onItsLine}|${below}|<(?<tag>${name})>(?<inside>[^]*?)</\k<tag>>`, "gim");
}

export type Task = {
  lines: Set<string>;
  /** Most likely the task too: the rest of the message that sets it, or in a one-string prompt the last line. */
  isInBrief(message: Message, span: Span): boolean;
};

/**
 * The task is whatever the user or the system prompt marks as that. It is also in the user's first message, and in the
 * latest if that follows a reply in words. `stated` is the task as the run's header has it, which may be only its start.
 */
export function findTask(messages: Message[], stated = ""): Task {
  const opening = stated.replace(/…$/, "").slice(0, 40).trim();
  const openingAt = ({ text }: Message) => (opening ? text.replace(/\s+/g, " ").trim().indexOf(opening) : -1);
  const fromUser = messages.filter(({ role }) => role === "user");
  const first = fromUser.find((message) => openingAt(message) >= 0) ?? fromUser[0];
  const latest = messages.findLast(({ role }, at) => role === "user" && onlySpeaks(messages[at - 1]));

  function taskIn(message: Message): Span[] {
    const { role, section, text } = message;
    if (section) return section === "task" ? spansOf(text) : [];
    if (message !== first && message !== latest) return role === "system" ? markedIn(text, NAMES_TASK) : [];
    const all = spansOf(text);
    // A header that starts as the message does was made from it, and knows no more.
    const isStated = (span: Span) => stated.includes(span.text) || span.text.includes(opening);
    const known = [...markedIn(text, NAMES_TASK), ...(openingAt(message) > 0 ? all.filter(isStated) : [])];
    if (known.length > 0) return known;
    return [...coreOf(text, message === first ? LONGEST_TASK : LONGEST_FOLLOW_UP), ...markedIn(text, MAY_NAME_TASK)];
  }
  const isConversation = messages.some(({ role }) => role === "assistant");
  return {
    lines: new Set(messages.flatMap(taskIn).map(({ text }) => text)),
    isInBrief: (message, { end }) =>
      (message === first || message === latest) && (isConversation || end === message.text.trimEnd().length),
  };
}

/** Material may hold many such marks, as a list of questions does, so only the first and the last count. */
function markedIn(text: string, pattern: RegExp): Span[] {
  const found = [...text.matchAll(pattern)].filter((_, at, all) => at === 0 || at === all.length - 1);
  return found.flatMap(({ 0: whole, groups }) => [
    ...spansOf(whole).slice(0, 1),
    // Only a tag says where the task ends.
    ...(groups?.inside ? spansOf(groups.inside) : coreOf(groups?.paragraph ?? whole, LONGEST_TASK)),
  ]);
}

/** All of a short passage. Of a long one, the first line, and the last if it is a question. */
function coreOf(passage: string, longest: number): Span[] {
  const isCore = ({ text }: Span, at: number, { length }: Span[]) =>
    length <= longest || at === 0 || (at === length - 1 && /[?？]$/.test(text));
  return spansOf(passage).filter(isCore);
}

function onlySpeaks(message: Message | undefined): boolean {
  return message?.role === "assistant" && actionsOf({ toolCalls: [], ...message })[0]?.purpose === "say";
}
