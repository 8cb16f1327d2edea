/**
 * Puts any recorded history into the order that strict providers demand: every call has an id of its own, and its
 * result comes straight after it. A fault is kept as visible to the model as those rules allow, since a replay may
 * be there to test it.
 */
import type { Message, ToolCall } from "../trace/message.ts";

/** Says what a translation dropped or invented. */
export type Note = (text: string) => void;

export type Exchange = { id: string; call: ToolCall; result: Message };

/** A message that is not a result, with the calls that it made and what answered them. */
export type PairedMessage = { message: Message; exchanges: Exchange[] };

type OpenCall = { call: ToolCall; result?: Message };
type OpenMessage = { message: Message; calls: OpenCall[] };

const NO_RESULT: Message = { role: "tool", text: "[no result]", isError: true };

export function toPaired(messages: Message[], note: Note): PairedMessage[] {
  const history = pairResults(joinSections(messages), note);
  const idOf = createIds(note);
  const closed = history.map(({ message, calls }) => ({
    message,
    exchanges: calls.map(({ call, result }) => {
      if (!result) note("Invented an error result for each call that was never answered.");
      return { id: idOf(call.id), call, result: result ?? NO_RESULT };
    }),
  }));
  if (messages.some(({ reasoning }) => reasoning)) note("Dropped the reasoning of earlier replies.");
  const said = closed.filter(({ message, exchanges }) => message.text.trim() || message.images?.length || exchanges[0]);
  if (said.length < closed.length) note("Dropped empty messages.");
  return said;
}

function joinSections(messages: Message[]): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (!last?.section || !message.section) joined.push(message);
    else {
      const images = [...(last.images ?? []), ...(message.images ?? [])];
      joined[joined.length - 1] = { ...last, text: `${last.text}\n\n${message.text}`, images };
    }
  }
  return joined;
}

function pairResults(messages: Message[], note: Note): OpenMessage[] {
  const history: OpenMessage[] = [];
  const byId = new Map<string | undefined, OpenCall>();
  let latest: OpenCall[] = [];
  for (const message of messages) {
    if (message.role !== "tool") {
      const calls = message.role === "assistant" ? (message.toolCalls ?? []).map((call) => ({ call })) : [];
      if (calls.length > 0) latest = calls;
      for (const open of calls) if (open.call.id) byId.set(open.call.id, open);
      history.push({ message, calls });
      continue;
    }
    const open = callAnsweredBy(message, latest) ?? byId.get(message.callId);
    if (open && !open.result && isSentAsResult(message)) {
      open.result = message;
      noteMending(open, history.at(-1), note);
    } else {
      note("Sent as user text each result that answers no call, or that was recorded under another role.");
      history.push({ message: { role: "user", text: message.text, images: message.images }, calls: [] });
    }
  }
  return history;
}

/** By id where both sides have one. Otherwise by name, then by position. */
function callAnsweredBy({ callId, toolName }: Message, calls: OpenCall[]): OpenCall | undefined {
  const waiting = calls.filter(({ result }) => !result);
  const unmarked = waiting.filter(({ call }) => !callId || !call.id);
  return (
    waiting.find(({ call }) => callId && call.id === callId) ??
    unmarked.find(({ call }) => call.name === toolName) ??
    unmarked[0]
  );
}

function isSentAsResult({ sentAs }: Message): boolean {
  return sentAs === undefined || sentAs === "function" || sentAs === "tool";
}

function noteMending(open: OpenCall, before: OpenMessage | undefined, note: Note): void {
  const { sentAs, toolName = open.call.name } = open.result ?? {};
  if (sentAs) note(`Sent results recorded under the role "${sentAs}" under the provider's own role for them.`);
  if (toolName !== open.call.name) note("Gave each result the name of the call that it answers.");
  if (!before?.calls.includes(open)) note("Moved late results up to their calls.");
}

// OpenAI refuses longer ids.
const LONGEST_ID = 40;

/** Invented ids count up, so the same history always gets the same ones. */
function createIds(note: Note): (recorded: string | undefined) => string {
  const taken = new Set<string>();
  return (recorded) => {
    let id = recorded ?? "";
    for (let n = taken.size + 1; id === "" || id.length > LONGEST_ID || taken.has(id); n++) id = `call_${n}`;
    if (id !== recorded) note("Invented call ids where they were missing, reused or too long.");
    taken.add(id);
    return id;
  };
}
