/** A finished list of messages as turns: each assistant message is a call, and what stands before it the input. */
import * as z from "zod";
import { DECODERS } from "../../wire/decode.ts";
import type { JsonObject } from "../../wire/json.ts";
import type { Call, Conversation } from "./conversation.ts";
import * as maybe from "./maybe.ts";
import { isResponsesItem, readMessage, replyOfMessages } from "./messages.ts";

const Details = z
  .object({
    timestamp: maybe.time,
    created_at: maybe.time,
    createdAt: maybe.time,
    model: maybe.string,
    usage: maybe.anything,
    usage_metadata: maybe.anything,
  })
  .transform(
    (its): Call => ({
      timestamp: its.timestamp ?? its.created_at ?? its.createdAt,
      model: its.model,
      usage: DECODERS.chat.usage(its.usage ?? its.usage_metadata),
    }),
  );

/** Gives a function that adds the next message of the list. */
export function followMessages(conversation: Conversation): (raw: JsonObject) => void {
  let before: "reply" | "item" | "other" = "other";
  return (raw) => {
    const messages = readMessage(raw);
    if (messages.length === 0) return;
    const isReply = messages[0]?.role === "assistant";
    const isItem = isResponsesItem(raw);
    // The Responses API spreads one reply over several items.
    if (isReply && (before === "item" || (before === "reply" && isItem)))
      conversation.extend({ reply: replyOfMessages(messages) });
    else if (isReply) conversation.reply({ ...Details.parse(raw), reply: replyOfMessages(messages) });
    conversation.tell(messages.filter(({ role }) => role !== "assistant"));
    before = !isReply ? "other" : isItem ? "item" : "reply";
  };
}
