/** A finished list of messages as turns: each assistant message is a call, and what stands before it the input. */
import * as z from "zod";
import type { Message } from "../../trace/message.ts";
import { excerpt } from "../../trace/text.ts";
import type { JsonObject } from "../../wire/json.ts";
import type { Ledger } from "../ledger.ts";
import type { Call, Conversation } from "./conversation.ts";
import { roleNamed } from "./frameworks.ts";
import * as maybe from "./maybe.ts";
import { isMessage, isResponsesItem, readMessage, readUsage, replyOfMessages } from "./messages.ts";

const Details = z
  .object({
    timestamp: maybe.time,
    created_at: maybe.time,
    createdAt: maybe.time,
    model: maybe.string,
    response_metadata: maybe.object({ model_name: maybe.string }),
    usage: maybe.via(readUsage),
    usage_metadata: maybe.via(readUsage),
    cost: maybe.number,
  })
  .transform(
    ({ cost: dollars, usage_metadata, usage = usage_metadata, ...its }): Call => ({
      timestamp: its.timestamp ?? its.created_at ?? its.createdAt,
      model: its.model ?? its.response_metadata.model_name,
      usage: dollars ? { ...usage, dollars } : usage,
    }),
  );

/** `where` is the message's place in the record. `isMore`: it is part of the reply before it. */
export type AddMessage = (raw: JsonObject, where?: string, isMore?: boolean) => void;

/** Gives a function that adds the next message of the list. */
export function followMessages(conversation: Conversation, ledger?: Ledger): AddMessage {
  let before: "reply" | "item" | "other" = "other";
  let hasCalled = false;
  let replyId: unknown;
  return (raw, where, isMore) => {
    const read = ledger ? readAccountably(raw, ledger, where) : readMessage(raw);
    const messages = hasCalled ? read : read.map(asAnswerToText);
    if (messages.length === 0) return;
    const isReply = messages[0]?.role === "assistant";
    const isItem = isResponsesItem(raw);
    // The Responses API spreads one reply over several items, and some logs over several messages with one id.
    const isSame = before === "reply" && (isItem || (raw.id !== undefined && raw.id === replyId));
    replyId = maybe.string.parse(raw.id);
    if (isReply && (isMore || before === "item" || isSame)) conversation.extend({ reply: replyOfMessages(messages) });
    else if (isReply)
      conversation.reply({ ...Details.parse(raw.kwargs ?? raw.data ?? raw), reply: replyOfMessages(messages) });
    conversation.tell(messages.filter(({ role }) => role !== "assistant"));
    hasCalled ||= messages.some(({ toolCalls }) => toolCalls);
    before = !isReply ? "other" : isItem ? "item" : "reply";
  };
}

/** An agent with no tool calling may save the output of a command in its reply's text under the role `tool`. */
function asAnswerToText(message: Message): Message {
  return message.role === "tool" && !message.callId && !message.toolName ? { ...message, role: "user" } : message;
}

// Not a provider's roles, but plainly not the model's words either.
const BYSTANDERS = /^(?:function|ipython|observation|environment|(?:tool|function)[ _-]?(?:result|response|output))$/i;

/** In a list, the role alone makes a turn, so a role that we do not know may be a turn that we lose. */
function readAccountably(raw: JsonObject, ledger: Ledger, where?: string): Message[] {
  const word = typeof raw.role === "string" ? raw.role : undefined;
  const isStrange = word !== undefined && !roleNamed(word) && !BYSTANDERS.test(word);
  const meant = isStrange ? roleNamed(word.replace(/\W/g, "")) : undefined;
  if (meant) ledger.note(`Read the role ${excerpt(JSON.stringify(word), 24)} as ${meant}`, where);

  const messages = isMessage(raw) ? readMessage(meant ? { ...raw, role: meant } : raw) : [];
  const [first] = messages;
  const isBlank = first?.role === "assistant" && !first.text && !first.toolCalls && !first.reasoning;
  if ((isStrange && !meant) || !isMessage(raw)) ledger.miss("stranger", where);
  else if (isBlank && holdsProse(raw)) ledger.miss("reply", where);
  else ledger.reconcile(raw, () => messages, where);
  return messages;
}

/** An empty reply is common, but then no field of it has words. */
function holdsProse(raw: JsonObject): boolean {
  return !("content" in raw) && /\p{L}[ ,]+\p{L}/u.test(JSON.stringify(raw));
}
