/** The main conversation of a Claude Code session, or a sub-agent's, line by line. */
import type { Attempt, BilledCall } from "../../../trace/events.ts";
import type { Message } from "../../../trace/message.ts";
import { DECODERS, replyAsMessage } from "../../../wire/decode.ts";
import { nonEmpty } from "../../../wire/json.ts";
import { joinAssistantItems } from "../../../wire/responses.ts";
import { createConversation } from "../../shared/conversation.ts";
import { readError } from "../../shared/errors.ts";
import { readMessage, said, textOf } from "../../shared/messages.ts";
import type { ImportedRun } from "../../shared/run.ts";
import type { Answered, Attached, Compacted, Line, Told } from "./lines.ts";

export type Thread = {
  /** The id of the latest reply, to which further lines may add. */
  replyId(): string | undefined;
  answered(line: Line, body: Answered): void;
  told(line: Line, body: Told): void;
  attached(line: Line, body: Attached): void;
  compacted(line: Line, body: Compacted): void;
  cleared(line: Line, callIds: unknown[]): void;
  /** A failed request is not a turn here; it counts as an attempt at the next one. */
  failed(line: Line, error: unknown, status?: number): void;
  /** For a line that says nothing to the model. A later one may still hang from it. */
  passed(line: Line): void;
  billed(call: BilledCall): void;
  settle(): void;
  close(): void;
};

/** What a line added to the history, and how long the history then was. */
type Made = { messages: Message[]; length: number };

const CLEARED = "[Old tool result content cleared]";

export function createThread(run: ImportedRun): Thread {
  const conversation = createConversation(run, { remembers: true });
  const failures: Attempt[] = [];
  /** The lines since the latest compaction. */
  const lines = new Map<string | undefined, Made>();
  let preserved: { anchor?: string; messages: Message[] } | undefined;
  let replyId: string | undefined;
  let isSummaryDue = false;
  let hasTools = false;

  function enter({ uuid }: Line, messages: Message[] = []): void {
    if (!uuid) return;
    if (uuid === preserved?.anchor) conversation.tell(preserved.messages);
    lines.set(uuid, { messages, length: conversation.length() });
  }

  function tell(line: Line, messages: Message[]): void {
    conversation.tell(messages);
    enter(line, messages);
  }

  function failed(line: Line, error: unknown, status?: number): void {
    failures.push({ provider: "anthropic", model: "", error: readError(error, status) });
    enter(line);
  }

  function answered(line: Line, { message, timestamp, requestId, costUSD: dollars, isApiErrorMessage }: Answered) {
    if (message.model === "<synthetic>") return isApiErrorMessage ? failed(line, textOf(message.content)) : enter(line);
    const { modelVersion: model, reply, usage: counts, responseId = requestId } = DECODERS.anthropic.reply(message);
    const usage = dollars === undefined ? counts : { ...counts, dollars };
    const isMore = responseId !== undefined && responseId === replyId;
    if (!isMore || !conversation.extend({ reply, usage })) {
      const tries = nonEmpty(failures.splice(0))?.concat({ provider: "anthropic", model: "" });
      const attempts = tries?.map((one) => ({ ...one, model: model ?? "" }));
      conversation.reply({ timestamp, provider: "anthropic", model, responseId, reply, usage, attempts });
    }
    [replyId, isSummaryDue] = [responseId, false];
    enter(line, reply && [replyAsMessage(reply)]);
  }

  function told(line: Line, { message, isMeta, isCompactSummary }: Told): void {
    const messages = readMessage({ ...message, role: "user" });
    const isPrompt = !isMeta && messages.every(({ role }) => role === "user");
    const { length = Number.POSITIVE_INFINITY } = lines.get(line.parentUuid) ?? {};
    // Before `compact_boundary` existed, only the summary itself marked a compaction.
    if (isCompactSummary && !isSummaryDue) restart();
    // A prompt that hangs from an earlier line is the user going back to edit. Parallel results branch too, harmlessly.
    else if (isPrompt && length < conversation.length() && !conversation.awaitsTools()) conversation.rewind(length);
    tell(line, messages);
  }

  function attached(line: Line, { attachment: { type, systemPrompt, tools, prompt }, rendered }: Attached): void {
    if (type === "prompt_snapshot") {
      // The first snapshot has no tools. One after the first reply adds them.
      if (tools) conversation.offer(tools, { isLate: !hasTools });
      hasTools ||= tools !== undefined;
      if (systemPrompt.length > 0) conversation.instruct(systemPrompt.join("\n\n"));
    }
    const words = nonEmpty(rendered)?.map(({ content }) => content) ?? (type === "queued_command" ? prompt : "");
    tell(line, said("user", words));
  }

  function compacted(line: Line, { compactMetadata, compact_metadata }: Compacted): void {
    const { preservedMessages: listed, preservedSegment: span } = compactMetadata;
    const { preserved_messages: streamed } = compact_metadata;
    const all = [...lines.keys()];
    const first = all.indexOf(span.headUuid);
    const spanned = first < 0 ? [] : all.slice(first, all.indexOf(span.tailUuid) + 1);
    const kept = (nonEmpty(listed.uuids) ?? nonEmpty(streamed.uuids) ?? spanned).map((uuid) => ({
      uuid,
      messages: lines.get(uuid)?.messages ?? [],
    }));
    restart();
    // They may outlive the next compaction too, but are no place to go back to.
    for (const { uuid, messages } of kept) lines.set(uuid, { messages, length: Number.POSITIVE_INFINITY });
    const anchor = listed.anchorUuid ?? streamed.anchor_uuid ?? span.anchorUuid;
    preserved = { anchor, messages: joinAssistantItems(kept.flatMap(({ messages }) => messages)) };
    isSummaryDue = true;
    enter(line);
  }

  function restart(): void {
    conversation.rewind(0);
    lines.clear();
  }

  function cleared(line: Line, callIds: unknown[]): void {
    const isCleared = ({ callId }: Message) => callIds.includes(callId);
    const history = conversation.history();
    const first = history.findIndex(isCleared);
    if (first >= 0) {
      conversation.rewind(first);
      const rest = history.slice(first);
      conversation.tell(rest.map((one) => (isCleared(one) ? { ...one, text: CLEARED, images: undefined } : one)));
    }
    enter(line);
  }

  return {
    replyId: () => replyId,
    answered,
    told,
    attached,
    compacted,
    cleared,
    failed,
    passed: (line) => enter(line),
    billed: (call) => void conversation.extend({ alsoBilled: [call] }),
    settle: conversation.settle,
    close: conversation.close,
  };
}
