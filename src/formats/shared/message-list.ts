/** A finished list of messages as turns: each assistant message is a call, and what stands before it the input. */
import { DECODERS } from "../../wire/decode.ts";
import { asString, type JsonObject } from "../../wire/json.ts";
import type { Call, Conversation } from "./conversation.ts";
import { isResponsesItem, readMessage, replyOfMessages } from "./messages.ts";
import { readTime } from "./time.ts";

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
    else if (isReply) conversation.reply({ ...detailsOf(raw), reply: replyOfMessages(messages) });
    conversation.tell(messages.filter(({ role }) => role !== "assistant"));
    before = !isReply ? "other" : isItem ? "item" : "reply";
  };
}

function detailsOf(raw: JsonObject): Call {
  return {
    timestamp: readTime(raw.timestamp ?? raw.created_at ?? raw.createdAt),
    model: asString(raw.model),
    usage: DECODERS.chat.usage(raw.usage ?? raw.usage_metadata),
  };
}
