/**
 * OpenAI's Responses API can hold a conversation on the server, so that a request carries only what is new.
 * The model still sees all of it, so the turn gets the history back from the calls that were recorded before.
 */
import { LRUCache } from "lru-cache";
import type { TurnDraft } from "../trace/draft.ts";
import type { Message } from "../trace/message.ts";
import { replyAsMessage } from "../wire/decode.ts";

/** What ties a call to the server's copy of its conversation. */
export type ServerLink = {
  previous?: string;
  conversation?: string;
  response?: string;
  /** The input opens with the `instructions` field, the one thing that the server does not carry over. */
  hasInstructions: boolean;
};

export type ServerHistory = {
  /** The draft with its whole input, when its history is known. */
  restore(draft: TurnDraft, link: ServerLink): TurnDraft;
  /** Takes a draft that was restored and stored as `turn`. */
  remember(draft: TurnDraft, link: ServerLink, turn: number): void;
};

// Enough for this many conversations at once.
const REMEMBERED = 128;

export function createServerHistory(): ServerHistory {
  const held = new LRUCache<string, { turn: number; messages: Message[] }>({ max: REMEMBERED });
  return {
    restore(draft, { previous, conversation, hasInstructions }) {
      const earlier = held.get(previous ?? conversation ?? "");
      if (!earlier) return draft;
      const messages = [...draft.input.messages];
      messages.splice(hasInstructions ? 1 : 0, 0, ...earlier.messages);
      return { ...draft, previous: earlier.turn, input: { ...draft.input, messages } };
    },
    remember(draft, { response, conversation, hasInstructions }, turn) {
      if (!draft.reply || draft.input.params?.other?.store === false) return;
      const messages = [...draft.input.messages.slice(hasInstructions ? 1 : 0), replyAsMessage(draft.reply)];
      for (const id of [response, conversation]) if (id !== undefined) held.set(id, { turn, messages });
    },
  };
}
