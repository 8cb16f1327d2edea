/** Rebuilds a request as it should have been, so that a replay can test whether the flaw was the cause. */
import type { Turn } from "../../trace/events.ts";
import type { Input, Message, ToolCall } from "../../trace/message.ts";
import type { StoredRun } from "../../trace/run.ts";
import { counted } from "../../trace/text.ts";
import { canonical, digestOf } from "../digest.ts";
import { type AdapterFault, echoOf, lintEcho, lintMessages } from "../inputs/lint.ts";

export type Mended = {
  input: Input;
  /** What was wrong, a sentence each. Empty when nothing was, and then `input` is as recorded. */
  mends: string[];
};

const FURTHEST_BACK = 200;
const NO_RESULT = "No result was recorded for this call.";

/** Puts right the adapter faults of a turn's request: arguments, names, roles, and calls or results on their own. */
export function mendRequest(run: StoredRun, number: number): Mended {
  const turn = run.turn(number);
  const earlier = ancestorsOf(run, turn);
  const restored = restoreArguments(turn, earlier);
  const faults = lintMessages(restored.messages);
  const messages = restored.messages.flatMap((message, at) =>
    faults.filter((fault) => fault.at === at).reduce((mended, fault) => applyMend(mended, fault, earlier), [message]),
  );
  const mends = [...restored.faults, ...faults].map(({ detail }) => detail);
  return { input: { ...turn.input, messages }, mends: [...new Set(mends)] };
}

/** The turns that led to this one, nearest first. */
export function ancestorsOf(run: StoredRun, turn: Turn): Turn[] {
  const ancestors: Turn[] = [];
  for (let child = turn; child.previous !== null && child.previous < child.turn && ancestors.length < FURTHEST_BACK; ) {
    child = run.turn(child.previous);
    ancestors.push(child);
  }
  return ancestors;
}

/** Each reply is compared with the copy that the next input ended with, and that copy is found again in this input. */
function restoreArguments(turn: Turn, earlier: Turn[]): { messages: Message[]; faults: AdapterFault[] } {
  const messages = [...turn.input.messages];
  const faults: AdapterFault[] = [];
  let end = messages.length;
  earlier.forEach(({ reply, input }, back) => {
    const [old, now] = [input, (earlier[back - 1] ?? turn).input].map(repliesIn);
    const echo = now?.at(-1);
    if (old?.length === now?.length && canonical(old?.at(-1)) === canonical(echo)) return;
    const key = canonical(echo?.toolCalls);
    const at = messages.findLastIndex(
      (message, position) => position < end && message.toolCalls && canonical(message.toolCalls) === key,
    );
    const message = messages[at];
    if (!reply || !message) return;
    end = at;
    const copies = message.toolCalls ?? [];
    const found = lintEcho(reply.toolCalls, message, at);
    const toolCalls = copies.map((copy, position) => {
      const made = reply.toolCalls.find((_, index) => echoOf(reply.toolCalls, index, copies) === position);
      return made && found.some(({ call }) => call === made) ? { ...copy, name: made.name, args: made.args } : copy;
    });
    faults.push(...found);
    messages[at] = { ...message, toolCalls };
  });
  return { messages, faults };
}

function repliesIn({ messages }: Input): Message[] {
  return messages.filter(({ role }) => role === "assistant");
}

function applyMend([message, ...after]: Message[], { kind, call }: AdapterFault, earlier: Turn[]): Message[] {
  if (!message) return after;
  if (kind === "unanswered" && call) return [message, ...after, resultFor(call, earlier)];
  if (call) return [{ ...message, role: "tool", sentAs: undefined, toolName: call.name }, ...after];
  const lostCall = earlier
    .flatMap(({ reply }) => reply?.toolCalls ?? [])
    .find(({ id }) => id !== undefined && id === message.callId);
  if (lostCall) return [{ role: "assistant", text: "", toolCalls: [lostCall] }, message];
  return [{ role: "user", text: message.text, images: message.images }];
}

/** The real result, if any turn recorded one. */
function resultFor({ id, name }: ToolCall, earlier: Turn[]): Message {
  const results = earlier.flatMap(({ outcome, input }) => [...(outcome?.results ?? []), ...input.messages]);
  const found = results.find(({ callId }) => id !== undefined && callId === id);
  return {
    role: "tool",
    callId: id,
    toolName: name,
    text: found?.text ?? NO_RESULT,
    isError: found ? found.isError : true,
  };
}

/** Gives a turn's request back the calls and results that compaction or truncation took from it. */
export function restoreHistory(run: StoredRun, number: number): Mended {
  const turn = run.turn(number);
  const messages = [...turn.input.messages];
  const held = new Set(exchangesIn(messages).map(keyOf));
  const places = new Map(messages.flatMap(({ callId }, at) => (callId ? [[callId, at] as const] : [])));
  const dropped: Message[][] = [];
  let truncated = 0;
  for (const { input } of ancestorsOf(run, turn)) {
    for (const exchange of exchangesIn(input.messages).reverse()) {
      if (held.has(keyOf(exchange))) continue;
      held.add(keyOf(exchange));
      const kept = exchange.filter(({ callId = "" }) => places.has(callId));
      if (kept.length === 0) dropped.push(exchange);
      for (const whole of kept) {
        const at = places.get(whole.callId ?? "") ?? -1;
        if (whole.text.length <= (messages[at]?.text.length ?? 0)) continue;
        messages[at] = whole;
        truncated++;
      }
    }
  }
  const firstReply = messages.findIndex(({ role }) => role === "assistant");
  const mends = [
    ...(dropped.length > 0 ? [`${counted(dropped.length, "earlier step")} had been dropped from the history`] : []),
    ...(truncated > 0 ? [`${counted(truncated, "result")} had been cut short`] : []),
  ];
  const at = firstReply < 0 ? messages.length : firstReply;
  return {
    input: { ...turn.input, messages: [...messages.slice(0, at), ...dropped.reverse().flat(), ...messages.slice(at)] },
    mends,
  };
}

/** Each reply with what answered it: its results, or for a reply with no calls, the message after it. */
function exchangesIn(messages: Message[]): Message[][] {
  const exchanges: Message[][] = [];
  for (const message of messages) {
    const last = exchanges.at(-1);
    if (message.role === "assistant") exchanges.push([message]);
    else if (message.role === "tool" || (last?.length === 1 && !last[0]?.toolCalls?.length)) last?.push(message);
  }
  return exchanges.filter((exchange) => exchange.length > 1);
}

const keys = new WeakMap<Message, string>();

/** Without call ids, so that a step which was taken twice is restored once. */
function keyOf(exchange: Message[]): string {
  const keyOfMessage = (message: Message) => {
    const key =
      keys.get(message) ??
      String(digestOf(canonical(message.toolCalls?.map(({ name, args }) => [name, args]) ?? message.text)));
    keys.set(message, key);
    return key;
  };
  return exchange.map(keyOfMessage).join();
}
