/** One of opencode's sessions: messages that each have their `info` and `parts`. */
import * as z from "zod";
import type { CallError } from "../../../trace/events.ts";
import type { Message } from "../../../trace/message.ts";
import { readContent, toMessages, toReply } from "../../../wire/content.ts";
import { replyAsMessage } from "../../../wire/decode.ts";
import { asObject, asText, defined, nonEmpty, sumOf } from "../../../wire/json.ts";
import type { ReadContext } from "../../format.ts";
import { type Call, rebuildRun } from "../../shared/conversation.ts";
import { readError } from "../../shared/errors.ts";
import * as maybe from "../../shared/maybe.ts";
import { usageOf } from "../../shared/messages.ts";
import type { Header } from "../../shared/run.ts";
import { readTime } from "../../shared/time.ts";
import { loggedCall } from "../logged-call.ts";
import { inCurrentShape } from "./versions.ts";

const Tokens = maybe.object({
  total: maybe.number,
  input: maybe.number,
  output: maybe.number,
  reasoning: maybe.number,
  cache: maybe.object({ read: maybe.number, write: maybe.number }),
});

const File = z.object({ mime: maybe.string, url: maybe.string });

const Part = File.extend({
  type: z.string(),
  text: maybe.text,
  ignored: maybe.boolean,
  tool: maybe.string,
  callID: maybe.string,
  state: maybe.object({
    status: maybe.string,
    input: maybe.anything,
    output: maybe.text,
    error: maybe.text,
    attachments: maybe.list(File),
    time: maybe.object({ compacted: maybe.number }),
  }),
  reason: maybe.string,
  tokens: Tokens,
  cost: maybe.number,
  tail_start_id: maybe.string,
});
type Part = z.infer<typeof Part>;

const Info = z.object({
  id: maybe.string,
  role: z.enum(["user", "assistant"]),
  time: maybe.object({ created: maybe.number }),
  modelID: maybe.string,
  providerID: maybe.string,
  finish: maybe.string,
  tokens: Tokens,
  cost: maybe.number,
  summary: maybe.boolean,
  error: maybe.object({ name: maybe.string, data: maybe.object({ message: maybe.string, statusCode: maybe.number }) }),
});
type Info = z.infer<typeof Info>;

const Entry = z.object({ info: Info, parts: z.array(z.unknown()) });

const KNOWN_PARTS = /^(?:text|reasoning|tool|file|step-start|step-finish|compaction)$/;

const CLEARED = "[Old tool result content cleared]";
const NO_SYSTEM = "Rebuilt from the session, which holds neither the system prompt nor the tool schemas.";

/** A message of the history, the entry that it came from, and when a result was cleared from it. */
type Held = { message: Message; entry?: string; clearedAt?: number };

/** `header` is for a form of the session that holds less than an export does. */
export function readSession(context: ReadContext, messages: unknown[], header?: Partial<Header>): void {
  const conversation = rebuildRun(context, { fidelityNote: NO_SYSTEM, ...header });
  let history: Held[] = [];
  let compaction: { at: number; tail?: string } | undefined;

  function tell(held: Held[]): void {
    history.push(...held);
    conversation.tell(held.map(({ message }) => message));
  }

  function restate(held: Held[]): void {
    history = [];
    conversation.rewind(0);
    tell(held);
  }

  function addReply(info: Info, parts: Part[]): void {
    const isCleared = ({ clearedAt = Number.POSITIVE_INFINITY }: Held) => clearedAt <= (info.time.created ?? 0);
    if (history.some(isCleared)) restate(history.map((held) => (isCleared(held) ? cleared(held) : held)));
    const call = callOf(info, parts);
    // A reply that failed is not sent again, unless it was the user who broke it off.
    const isDropped = call.error !== undefined && call.error.kind !== "cancelled";
    conversation.reply(call, { inText: false, isDropped });
    if (isDropped) return;
    if (call.reply) history.push({ message: replyAsMessage(call.reply), entry: info.id });
    tell(parts.flatMap(resultOf));
  }

  for (const [number, raw] of messages.entries()) {
    const where = `message ${number + 1}`;
    const entry = context.parse(Entry, inCurrentShape(raw), where);
    if (!entry) continue;
    const { info } = entry;
    const parts = context.parseEach(Part, entry.parts, `${where}, part`);
    context.passOver(
      entry.parts.filter((part) => !KNOWN_PARTS.test(asText(asObject(part).type))),
      where,
    );
    if (info.role === "user") {
      const asks = parts.find(({ type }) => type === "compaction");
      if (info.summary) restate([]);
      if (asks) compaction = { at: history.length, tail: asks.tail_start_id };
      tell(promptOf(parts).map((message) => ({ message, entry: info.id })));
      continue;
    }
    const calls = splitCalls(parts);
    for (const [at, own] of calls.entries()) addReply(at === calls.length - 1 ? info : { ...info, ...UNENDED }, own);
    if (!info.summary || info.error.name) continue;
    const { at = history.length - 1, tail } = compaction ?? {};
    const from = history.findIndex(({ entry }) => tail !== undefined && entry === tail);
    restate([...history.slice(at), ...(from < 0 ? [] : history.slice(from, at))]);
  }
  conversation.close();
}

/** What a message says of its end and its cost belongs to its last call. */
const UNENDED = { error: Info.shape.error.parse({}), tokens: Tokens.parse({}) };

/** Older versions put every model call of a turn in one message, each opened by a `step-start`. */
function splitCalls(parts: Part[]): Part[][] {
  const calls: Part[][] = [[]];
  for (const part of parts) {
    if (part.type === "step-start" && calls.at(-1)?.some(({ type, tool }) => tool || type === "step-finish"))
      calls.push([]);
    calls.at(-1)?.push(part);
  }
  return calls;
}

function cleared({ message, entry }: Held): Held {
  return { message: defined({ ...message, text: CLEARED, images: undefined }), entry };
}

const textsOf = (parts: Part[], kind: string) =>
  parts.filter(({ type, ignored }) => type === kind && !ignored).map(({ text }) => text);

function picturesOf(files: z.infer<typeof File>[]) {
  const pictures = files.filter(({ mime }) => mime?.startsWith("image/"));
  return readContent(pictures.map(({ url }) => ({ type: "image", url }))).images;
}

function promptOf(parts: Part[]): Message[] {
  const asked = parts.some(({ type }) => type === "compaction") ? ["What did we do so far?"] : [];
  const content = readContent([...textsOf(parts, "text"), ...asked]);
  const images = picturesOf(parts);
  return content.texts.length + images.length > 0 ? toMessages("user", { ...content, images }) : [];
}

function resultOf({ tool, callID, state }: Part): Held[] {
  const isError = state.status === "error" || undefined;
  const [text, images] = [state.error || state.output, nonEmpty(picturesOf(state.attachments))];
  if (!tool || !(text || isError || state.status === "completed")) return [];
  const message = defined<Message>({ role: "tool", text, images, callId: callID, toolName: tool, isError });
  return [{ message, clearedAt: state.time.compacted }];
}

function callOf(info: Info, parts: Part[]): Call {
  const finish = parts.findLast(({ type }) => type === "step-finish");
  const calls = parts.flatMap(({ tool, callID, state }) => (tool ? [loggedCall(callID, tool, state.input)] : []));
  const reason = (finish?.reason ?? info.finish)?.replace("-", "_");
  const reply = toReply({ texts: textsOf(parts, "text"), thoughts: textsOf(parts, "reasoning"), calls }, reason);
  const isSilent = reply.text === "" && calls.length === 0;
  const error = errorOf(info);
  return {
    timestamp: readTime(info.time.created),
    model: info.modelID,
    provider: info.providerID,
    reply: isSilent && (error || !reason) ? undefined : reply,
    error,
    usage: usageIn(finish ?? info),
  };
}

function errorOf({ error: { name, data } }: Info): CallError | undefined {
  if (name === "MessageAbortedError") return { kind: "cancelled", message: data.message ?? "Aborted." };
  return name === undefined ? undefined : readError(data.message ?? name, data.statusCode);
}

/** opencode writes zeros for what it does not know. */
function usageIn({ tokens, cost }: Pick<Part, "tokens" | "cost">): Call["usage"] {
  const { total, reasoning, cache } = tokens;
  const input = sumOf(tokens.input, cache.read, cache.write);
  if (!input) return undefined;
  // Newer versions leave the reasoning out of `output`, and only they state a total.
  const output = total ? total - input : tokens.output;
  return usageOf({ input, output, reasoning, cached: cache.read, cacheWrite: cache.write, dollars: cost || undefined });
}
