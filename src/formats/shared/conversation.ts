/** Rebuilds each call's input from a log that holds every message once, doing work only for what is new. */

import type { TurnDraft } from "../../trace/draft.ts";
import type { ToolResult } from "../../trace/events.ts";
import { type Message, type Reply, STAND_INS, type Tool, type ToolCall } from "../../trace/message.ts";
import { replyAsMessage } from "../../wire/decode.ts";
import { defined } from "../../wire/json.ts";
import type { ReadContext } from "../format.ts";
import { joinReplies } from "./messages.ts";
import { type Ending, type Header, type ImportedRun, importRun } from "./run.ts";

/** What a log says of one model call, its input aside. */
export type Call = Omit<TurnDraft, "type" | "input" | "keep" | "previous">;

export type Conversation = {
  /** Adds to what the model will be sent next. */
  tell(messages: Message[]): void;
  /** Set `isLate` when the log names the tools only after the call that was first offered them. */
  offer(tools: Tool[] | undefined, options?: { isLate: boolean }): void;
  /** The system prompt from the next call on. It stands before the history, and no length counts it. Needs `remembers`. */
  instruct(text: string): void;
  reply(call: Call, options?: ReplyOptions): void;
  /** More of the latest call, for logs that spread one over several records. False if it is too late. */
  extend(call: Call): boolean;
  /** Writes the latest call now, where it would otherwise wait to be extended. */
  settle(): void;
  /** Drops all but the first `length` messages, as compaction or an undo does. */
  rewind(length: number): void;
  length(): number;
  /** Needs `remembers`. It writes the latest call. */
  history(): Message[];
  /** Whether the latest call asked for tools, so that the model has yet to see their results. */
  awaitsTools(): boolean;
  close(): void;
};

type ReplyOptions = {
  /** Its tool calls were read out of its text, and so are answered by the user. */
  inText: boolean;
  /** The harness kept the reply out of the history. */
  isDropped?: boolean;
};

type Options = {
  /** The log is the very history that was sent, and a gap in it is a fault to be found. */
  verbatim?: boolean;
  /** Holds the whole history in memory, and not only what is new. */
  remembers?: boolean;
};

type Latest = ReplyOptions & { call: Call; answers: Message[]; turn?: number };

/** A harness answers every call before it asks again, whether or not it logs that, so a stand-in fills each gap. */
export function createConversation(run: ImportedRun, { verbatim, remembers }: Options = {}): Conversation {
  // The history is the first `kept` messages of turn `previous`, then `added`.
  let kept = 0;
  let added: Message[] = [];
  const remembered: Message[] = [];
  let system: Message[] = [];
  let systemSent = system;
  let previous: number | null = null;
  let tools: Tool[] | undefined;
  let latest: Latest | undefined;
  /** The messages that the latest call added to its input, while the call is not written. */
  let unwritten: Message[] | undefined;

  function settle(): void {
    if (!latest || !unwritten) return;
    const { call, inText, isDropped } = latest;
    const continues = previous !== null && system === systemSent;
    const input = { messages: continues ? unwritten : [...system, ...remembered, ...unwritten], tools };
    previous = run.turn({ ...call, input, previous, keep: continues ? system.length + kept : undefined });
    latest.turn = previous;
    kept += unwritten.length;
    if (remembers) for (const message of unwritten) remembered.push(message);
    [unwritten, systemSent] = [undefined, system];
    if (call.reply && !isDropped) added.unshift(replyAsMessage(inText ? { ...call.reply, toolCalls: [] } : call.reply));
  }

  function fillGaps(asked: Latest): void {
    const end = asked.answers.findLastIndex(({ role }) => role === "tool") + 1;
    added.splice(added.length - asked.answers.length + end, 0, ...standIns(asked));
  }

  /** An outcome is written only where the next input will not show the results as such. */
  function conclude(isShownNext: boolean): void {
    settle();
    if (latest && (latest.inText || !isShownNext)) {
      const results = resultsOf(latest);
      if (results.length > 0) run.outcome({ turn: latest.turn, results });
    }
    latest = undefined;
  }

  return {
    tell(messages) {
      for (const message of messages) {
        added.push(message);
        latest?.answers.push(message);
      }
    },
    offer(offered, options) {
      if (!options?.isLate) settle();
      tools = offered;
    },
    instruct(text) {
      if (text === system[0]?.text) return;
      settle();
      system = [{ role: "system", text }];
    },
    reply(call, options = { inText: false }) {
      if (latest && !verbatim) fillGaps(latest);
      conclude(true);
      latest = { ...options, call, answers: [] };
      [unwritten, added] = [added, []];
    },
    extend({ reply, ...call }) {
      if (!latest || !unwritten) return false;
      const { call: before } = latest;
      latest.call = { ...before, ...defined(call), reply: reply ? joinReplies(before.reply, reply) : before.reply };
      if (before.alsoBilled && call.alsoBilled) latest.call.alsoBilled = [...before.alsoBilled, ...call.alsoBilled];
      return true;
    },
    settle,
    rewind(length) {
      conclude(false);
      added = added.slice(0, Math.max(0, length - kept));
      kept = Math.min(kept, length);
      remembered.splice(kept);
    },
    length: () =>
      kept + added.length + (unwritten ? unwritten.length + (latest?.call.reply && !latest.isDropped ? 1 : 0) : 0),
    history() {
      settle();
      return [...remembered, ...added];
    },
    awaitsTools: () => Boolean(latest?.call.reply?.toolCalls.length),
    close: () => conclude(false),
  };
}

/** A run of one conversation, which ends with it. `header.fidelityNote` says what its inputs lack. */
export function rebuildRun(
  context: ReadContext,
  header: Partial<Header> & { fidelityNote: string },
  options?: Options,
): Conversation & { close(ending?: Ending): void } {
  const run = importRun(context, { fidelity: "reconstructed", ...header });
  const conversation = createConversation(run, options);
  return {
    ...conversation,
    close(ending?: Ending) {
      conversation.close();
      run.close(ending);
    },
  };
}

function standIns({ call, inText, isDropped, answers }: Latest): Message[] {
  const answered = new Set(answers.map(({ callId }) => callId));
  const open = inText || isDropped ? [] : (call.reply?.toolCalls ?? []).filter(({ id }) => !answered.has(id));
  // A result that names no call answers the first that is open.
  const unnamed = answers.filter(({ role, callId }) => role === "tool" && callId === undefined).length;
  return open
    .slice(unnamed)
    .map(({ id, name }) => defined({ role: "tool", text: STAND_INS.result, callId: id, toolName: name }));
}

function resultsOf({ call, inText, answers }: Latest): ToolResult[] {
  const calls: Reply["toolCalls"] = call.reply?.toolCalls ?? [];
  const given = inText ? answers.slice(0, calls.length) : answers.filter(({ role }) => role === "tool");
  const rank = (result: Message) => calls.findIndex(({ id }) => id === result.callId);
  return given
    .toSorted((a, b) => rank(a) - rank(b))
    .map((result, at) => toResult(result, calls[rank(result)] ?? calls[at]));
}

function toResult({ callId, toolName, text, isError }: Message, call?: ToolCall): ToolResult {
  return defined({ callId, name: toolName ?? call?.name, text, isError });
}
