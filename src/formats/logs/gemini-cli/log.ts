/** Gemini CLI sessions: one document of `messages`, or lines that append, rewrite (`$set`, `$patch`) and rewind them. */
import * as z from "zod";
import type { Message, Reply } from "../../../trace/message.ts";
import { readCall } from "../../../wire/content.ts";
import { DECODERS, replyAsMessage } from "../../../wire/decode.ts";
import { asText, defined, nonEmpty, sumOf } from "../../../wire/json.ts";
import { anyRecord, type Format, type LogReader, type ReadContext } from "../../format.ts";
import { type Call, rebuildRun } from "../../shared/conversation.ts";
import * as maybe from "../../shared/maybe.ts";
import { replyOfMessages, usageOf } from "../../shared/messages.ts";
import { readStreamEvents, StreamStart } from "./stream.ts";

const ToolUse = z.looseObject({ id: maybe.string, name: maybe.string, status: maybe.string });

const Tokens = z
  .object({
    input: maybe.number,
    tool: maybe.number,
    output: maybe.number,
    thoughts: maybe.number,
    cached: maybe.number,
  })
  .transform(({ input, tool, output, thoughts, cached }) =>
    usageOf({ input: sumOf(input, tool), output: sumOf(output, thoughts), cached, reasoning: thoughts }),
  );

const Entry = z.object({
  id: maybe.id,
  type: z.enum(["user", "gemini", "info", "warning", "error"]),
  timestamp: maybe.time,
  model: maybe.string,
  content: maybe.anything,
  thoughts: maybe.of(z.array(maybe.object({ subject: maybe.text, description: maybe.text }))),
  toolCalls: maybe.list(ToolUse).optional(),
  tokens: maybe.of(Tokens),
});
type Entry = z.infer<typeof Entry>;

const Update = Entry.pick({ id: true, content: true, toolCalls: true });
const Patch = Update.extend({ updates: maybe.list(Update), removeIds: maybe.items });

const Line = z.object({
  sessionId: maybe.string,
  messages: maybe.of(z.array(z.unknown())),
  $set: maybe.object({ messages: maybe.of(z.array(z.unknown())) }),
  $rewindTo: maybe.id,
  $patch: maybe.of(Patch),
});

export const geminiCli: Format = {
  name: "gemini-cli",
  title: "Gemini CLI",
  recognises: anyRecord(
    z.union([
      StreamStart,
      z.object({ sessionId: z.string(), projectHash: z.string() }),
      z.object({
        messages: z.array(z.object({ type: z.string() })).refine((all) => all.some(({ type }) => type === "gemini")),
      }),
      z.object({ type: z.literal("gemini"), id: z.string() }),
    ]),
  ),
  open: (context) => (anyRecord(StreamStart)(context.sample) ? readStreamEvents(context) : open(context)),
};

/** A message joins the history, or the history is cut back to its first `length` entries. */
type Change = { entry: Entry; isRewrite: boolean } | { length: number };

function open(context: ReadContext): LogReader {
  // A message is written again each time it changes, so nothing is final before the end of the file.
  const entries = new Map<string | undefined, Entry>();
  const changes: Change[] = [];
  const history: Entry[] = [];

  function upsert(message: Entry): Entry {
    const entry = Object.assign(entries.get(message.id) ?? message, defined(message));
    if (message.id) entries.set(message.id, entry);
    return entry;
  }

  function append(entry: Entry, isRewrite: boolean): void {
    history.push(entry);
    changes.push({ entry, isRewrite });
  }

  function replaceHistory(next: Entry[]): void {
    const length = next.findIndex((entry, at) => entry !== history[at]);
    const shared = length < 0 ? next.length : length;
    if (shared < history.length) changes.push({ length: shared });
    history.length = shared;
    for (const entry of next.slice(shared)) append(entry, true);
  }

  function patch({ updates, removeIds, ...update }: z.infer<typeof Patch>): void {
    for (const { id, content, toolCalls = [] } of [update, ...updates]) {
      const entry = entries.get(id);
      if (!entry) continue;
      entry.content = content ?? entry.content;
      for (const call of toolCalls)
        Object.assign(entry.toolCalls?.find(({ id }) => id === call.id) ?? {}, defined(call));
    }
    if (removeIds.length > 0) replaceHistory(history.filter(({ id }) => !removeIds.includes(id)));
  }

  function finish(): void {
    play(context, changes.splice(0));
    entries.clear();
    history.length = 0;
  }

  return {
    add(record) {
      const { sessionId, messages, $set, $rewindTo, $patch } = Line.parse(record);
      if (sessionId && messages) finish();
      const all = messages ?? $set.messages;
      const rewindTo = $rewindTo ? history.findIndex(({ id }) => id === $rewindTo) : -1;
      if (all) replaceHistory(context.parseEach(Entry, all, "message").map(upsert));
      else if (rewindTo >= 0) replaceHistory(history.slice(0, rewindTo));
      else if ($patch) patch($patch);
      else if (record.id || record.type) {
        const entry = context.parse(Entry, record);
        if (entry && entries.has(entry.id)) upsert(entry);
        else if (entry) append(upsert(entry), false);
      } else context.passOver(record);
    },
    finish,
  };
}

function play(context: ReadContext, changes: Change[]): void {
  const conversation = rebuildRun(context, {
    fidelityNote: "The system prompt, the tool schemas and, in older versions, the start-up context are absent.",
  });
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
}

function callOf({ timestamp, model, content, thoughts = [], toolCalls = [], tokens }: Entry): Call & { reply: Reply } {
  const written = replyOfMessages(DECODERS.gemini.message({ role: "model", parts: content }));
  const reply = defined({
    ...written,
    reasoning: thoughts.map(({ subject, description }) => `${subject}: ${description}`).join("\n") || written.reasoning,
    toolCalls: nonEmpty(toolCalls.map(readCall)) ?? written.toolCalls,
  });
  return { timestamp, provider: "gemini", model, reply, usage: tokens };
}

/** `info`, `warning` and `error` entries are for the user's eyes only. */
function toldBy({ type, content, toolCalls = [] }: Entry): Message[] {
  if (type === "user") return DECODERS.gemini.message({ role: "user", parts: content });
  return toolCalls.flatMap(({ id: callId, name: toolName, result, resultDisplay, status }) => {
    const isOver = status === "error" || status === "cancelled";
    if (!result && !isOver) return [];
    const all = DECODERS.gemini.message({ role: "user", parts: result ?? asText(resultDisplay ?? status) });
    // Once a session is resumed, each call of a reply holds the results of them all.
    const told = all.find((one) => callId !== undefined && one.callId === callId) ?? all[0];
    const isError = isOver || told?.isError;
    return defined<Message>({ ...told, role: "tool", text: told?.text ?? "", callId, toolName, isError });
  });
}
