/** Which spans are distinct model calls, and which calls belong to one run. */
import { groupBy } from "../../../trace/group-by.ts";
import type { Message } from "../../../trace/message.ts";
import { defined } from "../../../wire/json.ts";
import type { CallSpan } from "./call.ts";

/** Two or three instrumentations often record one call, each inside the last. The innermost stands for it. */
export function distinctCalls(spans: CallSpan[]): CallSpan[] {
  const ordered = spans.toSorted((a, b) =>
    a.ours && b.ours && a.traceId === b.traceId ? a.ours.turn - b.ours.turn : a.start - b.start || b.end - a.end,
  );
  const wrappers = new Set<CallSpan>();
  let open: CallSpan[] = [];
  for (const inner of ordered) {
    open = open.filter((outer) => outer.end > inner.start);
    for (const outer of open.filter((candidate) => wraps(candidate, inner)).reverse()) {
      wrappers.add(outer);
      borrowFrom(outer, inner);
    }
    if (!inner.ours) open.push(inner);
  }
  return ordered.filter((span) => !wrappers.has(span));
}

/** Calls made side by side can also lie one within the other, but they differ in what was asked and answered. */
function wraps(outer: CallSpan, inner: CallSpan): boolean {
  if (inner.parentId !== outer.spanId && inner.end > outer.end) return false;
  const [asked, answered] = [askedIn, answeredIn].map((read) => {
    const [a, b] = [read(outer), read(inner)];
    return a === undefined || b === undefined ? undefined : a === b;
  });
  return outer.traceId === inner.traceId ? asked !== false || answered !== false : asked === true && answered === true;
}

const askedIn = ({ draft }: CallSpan) => draft.input.messages.at(-1)?.text;
const answeredIn = ({ draft: { reply } }: CallSpan) =>
  reply && JSON.stringify([reply.text.trim(), reply.toolCalls.map(({ name }) => name)]);

/** What the inner span left out, the outer one may have. */
function borrowFrom(outer: CallSpan, inner: CallSpan): void {
  const input = inner.draft.input.messages.length > 0 ? inner.draft.input : outer.draft.input;
  inner.draft = { ...outer.draft, error: undefined, ...defined(inner.draft), input };
  inner.conversation ??= outer.conversation;
}

/**
 * A run is a conversation where the spans name one, and otherwise a trace. Traces that go on with an earlier one's
 * history join it, and so do all traces of a single call, which is what a client gives when nothing wraps its calls.
 */
export function groupIntoRuns(calls: CallSpan[]): CallSpan[][] {
  const traces = groupBy(calls, ({ traceId }) => traceId);
  const runOfTrace = new Map<string, string>();
  const runOfOpening = new Map<string | undefined, string>();
  for (const [traceId, spans] of traces) {
    const messages = spans[0]?.draft.input.messages ?? [];
    const named = spans.find(({ conversation }) => conversation)?.conversation;
    const continued = messages.some(({ role }) => role === "assistant")
      ? runOfOpening.get(openingOf(messages))
      : undefined;
    const run = named ?? continued ?? (spans.length > 1 ? traceId : "");
    runOfTrace.set(traceId, run);
    runOfOpening.set(openingOf(messages), run);
  }
  return [...groupBy(calls, ({ traceId }) => runOfTrace.get(traceId) ?? "").values()];
}

const openingOf = (messages: Message[]) => messages.find(({ role }) => role === "user")?.text;
