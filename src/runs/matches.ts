/** Finds text in an event. A message that later turns only point at is found once, in the turn that first sent it. */
import type { TraceEvent } from "../trace/events.ts";
import { writtenMessages } from "../trace/input.ts";
import { describeCall, type Message, type Reply } from "../trace/message.ts";
import { excerpt } from "../trace/text.ts";

export type Match = {
  turn: number;
  /** A role or section of the input, or `reply`, `result`, `error` or `effect`. */
  where: string;
  /** The match with a little of what surrounds it, on one line. */
  excerpt: string;
};

const BEFORE = 30;
const EXCERPT_LENGTH = 100;

/** Ignores case. Gives the first match in each part of the event. */
export function matchesIn(event: TraceEvent, query: string): Match[] {
  if (event.type !== "turn" && event.type !== "outcome") return [];
  const pattern = patternFor(query);
  return partsOf(event).flatMap(([where, text]) => {
    const at = text.search(pattern);
    return at < 0 ? [] : { turn: event.turn, where, excerpt: around(text, at) };
  });
}

export function patternFor(text: string): RegExp {
  return new RegExp(text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), "i");
}

function around(text: string, at: number): string {
  const lineStart = text.lastIndexOf("\n", at) + 1;
  const start = Math.max(at - BEFORE, lineStart);
  return (start > lineStart ? "…" : "") + excerpt(text.slice(start), EXCERPT_LENGTH);
}

function partsOf(event: Extract<TraceEvent, { turn: number }>): [where: string, text: string][] {
  if (event.type === "outcome") {
    return [
      ...event.results.map(({ text }): [string, string] => ["result", text]),
      ["effect", event.effect?.summary ?? ""],
    ];
  }
  return [
    ...writtenMessages(event.input).map((sent): [string, string] => [sent.section ?? sent.role, textOf(sent)]),
    ["reply", event.reply ? textOf(event.reply) : ""],
    ["error", event.error?.message ?? ""],
  ];
}

export function textOf({ text, reasoning, toolCalls = [] }: Message | Reply): string {
  return [text, reasoning ?? "", ...toolCalls.map(describeCall)].join("\n");
}
