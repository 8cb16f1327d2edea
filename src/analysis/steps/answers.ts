/** What came of a turn's reply, for showing beside it. Runs in a browser too. */
import type { StoredResult, Turn } from "../../trace/events.ts";
import type { Message } from "../../trace/message.ts";

/** What follows the model's last reply. An input that has none is all new. */
export function newestOf({ input: { messages } }: Turn): Message[] {
  return messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
}

/** A log has no outcome of its own: its results are what follows the reply in the `next` input. */
export function resultsOf({ outcome, reply, replayOf }: Turn, next: Turn | undefined): StoredResult[] {
  if (outcome?.results.length) return outcome.results;
  // The samples of a replay follow one another, and answer nothing.
  if (!reply || replayOf || !next?.input.messages.some(({ role }) => role === "assistant")) return [];
  const nameOf = (callId?: string) => reply.toolCalls.find(({ id }) => callId && id === callId)?.name;
  return newestOf(next).map(({ role, text, callId, toolName, isError }) => ({
    callId,
    name: role === "tool" ? (toolName ?? nameOf(callId)) : `from ${role}`,
    text,
    isError,
  }));
}
