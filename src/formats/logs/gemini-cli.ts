/** Gemini CLI sessions: one document of `messages`, or lines that append, rewrite (`$set`, `$patch`) and rewind them. */

import * as z from "zod";
import type { Message, Reply } from "../../trace/message.ts";
import { readCall } from "../../wire/content.ts";
import { DECODERS, replyAsMessage } from "../../wire/decode.ts";
import {
  asList,
  asNumber,
  asObject,
  asObjects,
  asString,
  asText,
  defined,
  type JsonObject,
  nonEmpty,
  sumOf,
} from "../../wire/json.ts";
import { anyRecord, type Format, type LogReader, type ReadContext } from "../format.ts";
import { type Call, createConversation } from "../shared/conversation.ts";
import { replyOfMessages } from "../shared/messages.ts";
import { importRun } from "../shared/run.ts";
import { readTime } from "../shared/time.ts";

export const geminiCli: Format = {
  name: "gemini-cli",
  title: "Gemini CLI",
  recognises: anyRecord(
    z.union([
      z.object({ sessionId: z.string(), projectHash: z.string() }),
      z.object({
        messages: z.array(z.object({ type: z.string() })).refine((all) => all.some(({ type }) => type === "gemini")),
      }),
      z.object({ type: z.literal("gemini"), id: z.string() }),
    ]),
  ),
  open,
};

/** A message joins the history, or the history is cut back to its first `length` entries. */
type Change = { entry: JsonObject; isRewrite: boolean } | { length: number };

function open(context: ReadContext): LogReader {
  // A message is written again each time it changes, so nothing is final before the end of the file.
  const entries = new Map<unknown, JsonObject>();
  const changes: Change[] = [];
  const history: JsonObject[] = [];

  function upsert(message: JsonObject): JsonObject {
    const entry = Object.assign(entries.get(message.id) ?? {}, message);
    if (message.id) entries.set(message.id, entry);
    return entry;
  }

  function append(entry: JsonObject, isRewrite: boolean): void {
    history.push(entry);
    changes.push({ entry, isRewrite });
  }

  function replaceHistory(next: JsonObject[]): void {
    const length = next.findIndex((entry, at) => entry !== history[at]);
    const shared = length < 0 ? next.length : length;
    if (shared < history.length) changes.push({ length: shared });
    history.length = shared;
    for (const entry of next.slice(shared)) append(entry, true);
  }

  function patch({ updates, removeIds, ...update }: JsonObject): void {
    for (const { id, content, toolCalls } of [update, ...asObjects(updates)]) {
      const entry = entries.get(id) ?? {};
      entry.content = content ?? entry.content;
      for (const call of asObjects(toolCalls))
        Object.assign(asObjects(entry.toolCalls).find((held) => held.id === call.id) ?? {}, call);
    }
    if (removeIds) replaceHistory(history.filter(({ id }) => !asList(removeIds).includes(id)));
  }

  function finish(): void {
    play(context, changes.splice(0));
    entries.clear();
    history.length = 0;
  }

  return {
    add(record) {
      if (record.sessionId && record.messages) finish();
      const all = record.messages ?? asObject(record.$set).messages;
      const rewindTo = record.$rewindTo ? history.findIndex(({ id }) => id === record.$rewindTo) : -1;
      if (all) replaceHistory(asObjects(all).map(upsert));
      else if (rewindTo >= 0) replaceHistory(history.slice(0, rewindTo));
      else if (record.$patch) patch(asObject(record.$patch));
      else if (entries.has(record.id)) upsert(record);
      else if (record.type) append(upsert(record), false);
    },
    finish,
  };
}

function play(context: ReadContext, changes: Change[]): void {
  const run = importRun(context, {
    fidelity: "reconstructed",
    fidelityNote: "The system prompt, the tool schemas and the start-up context are absent.",
  });
  const conversation = createConversation(run);
  const lengths: number[] = [];
  const answered = new Set<unknown>();
  const made = new Set<string>();
  let rewritten = new Set<string>();

  for (const change of changes) {
    if ("length" in change) {
      conversation.rewind(lengths[change.length] ?? conversation.length());
      lengths.length = change.length;
      answered.clear();
      rewritten = new Set(made);
      continue;
    }
    const { entry } = change;
    lengths.push(conversation.length());
    if (entry.type === "gemini") {
      const call = callOf(entry);
      // A rewritten history holds the earlier replies again, under new ids. They are not new calls.
      const key = JSON.stringify([call.reply.text, call.reply.toolCalls]);
      if (change.isRewrite && rewritten.has(key)) conversation.tell([replyAsMessage(call.reply)]);
      else conversation.reply(call);
      made.add(key);
    }
    // A result can be both inside its call and in the user message after it.
    const told = toldBy(entry).filter(
      ({ callId }) => callId === undefined || entry.type === "gemini" || !answered.has(callId),
    );
    for (const { callId } of told) answered.add(callId);
    conversation.tell(told);
  }
  conversation.close();
  run.close();
}

function callOf(entry: JsonObject): Call & { reply: Reply } {
  const reply = replyOfMessages(DECODERS.gemini.message({ role: "model", parts: entry.content }));
  const thoughts = asObjects(entry.thoughts).map(
    ({ subject, description }) => `${asText(subject)}: ${asText(description)}`,
  );
  const { input, tool, output, thoughts: reasoning, cached } = asObject(entry.tokens);
  return {
    timestamp: readTime(entry.timestamp),
    provider: "gemini",
    model: asString(entry.model),
    reply: defined({
      ...reply,
      reasoning: asString(thoughts.join("\n")) ?? reply.reasoning,
      toolCalls: nonEmpty(asObjects(entry.toolCalls).map(readCall)) ?? reply.toolCalls,
    }),
    usage: nonEmpty(
      defined({
        input: sumOf(input, tool),
        output: sumOf(output, reasoning),
        cached: asNumber(cached),
        reasoning: asNumber(reasoning),
      }),
    ),
  };
}

/** `info`, `warning` and `error` entries are for the user's eyes only. */
function toldBy(entry: JsonObject): Message[] {
  if (entry.type === "user") return DECODERS.gemini.message({ role: "user", parts: entry.content });
  return asObjects(entry.toolCalls).flatMap(({ id, name, result, resultDisplay, status }) => {
    const isOver = status === "error" || status === "cancelled";
    if (!result && !isOver) return [];
    const [told] = DECODERS.gemini.message({ role: "user", parts: result ?? asText(resultDisplay ?? status) });
    const isError = isOver || told?.isError;
    return [
      defined<Message>({
        ...told,
        role: "tool",
        text: told?.text ?? "",
        callId: asString(id),
        toolName: asString(name),
        isError,
      }),
    ];
  });
}
